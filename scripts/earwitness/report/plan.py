"""The plan as plain text."""

from collections.abc import Mapping

from earwitness.errors import counted
from earwitness.evidence import Evidence
from earwitness.providers.base import Engine
from earwitness.providers.budget import Amount, Ledger
from earwitness.providers.plan import Plan
from earwitness.report.ranking import unsupported_lines
from earwitness.report.terminal import listed, table
from earwitness.study.schema import Study


def plan_text(study: Study, plans: Mapping[str, Plan]) -> str:
    evidence = Evidence(study.evidence)
    ledger = Ledger(evidence, study.id)
    rows = [_row(name, plan, evidence, ledger) for name, plan in plans.items()]
    spent, new = ledger.totals(plans.values())
    caps = study.budget.model_dump(exclude_none=True)
    totals = [
        f"To add:      {_amount(new)}",
        f"Used so far: {_amount(spent)}",
        f"Budget:      {', '.join(f'{k} {v:.10g}' for k, v in caps.items()) or 'none set'}",
    ]
    unsupported = [entry for name, plan in plans.items() for entry in plan.unsupported(name)]
    stopped = [f"{name}: {plan.stopped}." for name, plan in plans.items() if plan.stopped]
    return "\n\n".join(
        [
            f"Plan for {study.id}\n{table(rows, labels=1)}",
            *listed("Unsupported, so not planned", unsupported_lines(unsupported)),
            *listed("Cannot run now", stopped),
            "\n".join(totals),
        ]
    )


def _row(name: str, plan: Plan, evidence: Evidence, ledger: Ledger) -> dict[str, str]:
    pending = plan.unanswered(evidence)
    waiting = len(plan.tasks) if plan.stopped else sum(t.key in pending for t in plan.tasks)
    new = ledger.totals([plan])[1]
    return {
        "System": name,
        "Tasks": f"{len(plan.tasks):,}",
        "Cached": f"{len(plan.tasks) - waiting:,}" if isinstance(plan.system, Engine) else "saved",
        "New": f"{waiting:,}",
        "New audio": f"{new.audio_minutes:,.1f} min",
        "Cost": f"${new.usd:,.2f}",
    }


def _amount(amount: Amount) -> str:
    return (
        f"{counted(amount.requests, 'request')}, {amount.audio_minutes:,.1f} minutes of audio, "
        f"${amount.usd:,.2f}"
    )
