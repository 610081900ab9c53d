"""One transcription job: one system on one corpus."""

from collections.abc import Mapping, Sequence

from earwitness.corpus.source import NARROWING
from earwitness.errors import counted, some
from earwitness.evidence import Evidence
from earwitness.providers import runner, system_of
from earwitness.providers.base import Engine
from earwitness.providers.budget import Ledger, enforce
from earwitness.providers.plan import Plan, plan_system
from earwitness.providers.recorded import Recorded
from earwitness.rows import About, Clip, Outcome
from earwitness.study.schema import Budget, Study
from earwitness.watch import Watch


def plan_study(study: Study, clips: Sequence[Clip]) -> dict[str, Plan]:
    evidence = Evidence(study.evidence)
    return {
        name: plan_system(system_of(section), clips, study.modes, evidence, Watch())
        for name, section in study.systems.items()
    }


def transcribe(
    study: Study,
    name: str,
    corpus: str,
    corpora: Mapping[str, Sequence[Clip]],
    watch: Watch,
    threads: int = 1,
) -> tuple[list[Outcome], About]:
    evidence = Evidence(study.evidence)
    everything = [clip for clips in corpora.values() for clip in clips]
    system = system_of(study.systems[name])
    plan = plan_system(system, corpora[corpus], study.modes, evidence, watch)

    if isinstance(system, Recorded):
        narrowed = any(NARROWING & section.keys() for section in study.corpora.values())
        outcomes, warnings = system.outcomes(plan.tasks, everything, narrowed, watch)
    else:
        assert isinstance(system, Engine)
        if pending := plan.unanswered(evidence):
            ledger = Ledger(evidence, study.id)
            # The whole study is totalled here rather than in a rule of its own, whose output would
            # make every system's job stale whenever one system changed.
            if study.budget != Budget():
                enforce(study.budget, *ledger.totals(plan_study(study, everything).values()))
            runner.ask(f"{name} on {corpus}", plan, pending, evidence, ledger, threads)
        outcomes = runner.outcomes(plan, evidence)
        warnings = list(system.doubts([outcome.text for outcome in outcomes if outcome.text]))

    if failed := [outcome for outcome in outcomes if outcome.state == "failed"]:
        warnings.append(
            f"{counted(len(failed), 'task')} failed ({some([o.clip for o in failed], 3)}): "
            f"{failed[0].error}. A failure scores as deletions."
        )
        if key := failed[0].receipt_key:
            warnings[-1] += (
                f" The first one's receipt is {evidence.path('receipts', f'{key}.1')}, and "
                "`-R transcribe_clips` tries them again."
            )
    if not_run := sum(outcome.state == "not_run" for outcome in outcomes):
        warnings.append(f"{counted(not_run, 'task')} not run: {plan.stopped}.")
    return outcomes, {
        "settings": study.systems[name],
        "model": plan.model.name if plan.model else None,
        "identity": plan.terms or None,
        "unsupported": plan.unsupported(name),
        "warnings": [f"System {name} on {corpus}: {warning}" for warning in warnings],
    }
