"""One transcription job: one system on one corpus."""

from collections.abc import Iterator, Mapping, Sequence

from earwitness.corpus import plans
from earwitness.corpus.source import NARROWING
from earwitness.errors import counted, some
from earwitness.evidence import Evidence
from earwitness.providers import runner, system_of
from earwitness.providers.base import Engine
from earwitness.providers.budget import enforce
from earwitness.providers.bundled import BundledSystem
from earwitness.providers.hosted.base import Hosted
from earwitness.providers.journal import Circumstances, Journal
from earwitness.providers.outcomes import outcome, without_set_up_faults
from earwitness.providers.plan import Plan, plan_system, totals
from earwitness.providers.recorded import Recorded
from earwitness.rows import About, Clip, Outcome
from earwitness.study.schema import Budget, Study
from earwitness.watch import Watch


def plan_study(study: Study, clips: Sequence[Clip]) -> dict[str, Plan]:
    return {
        name: plan_system(system_of(section), clips, study, Watch())
        for name, section in study.systems.items()
    }


def transcribe(
    study: Study,
    name: str,
    corpus: str,
    corpora: Mapping[str, Sequence[Clip]],
    watch: Watch,
    circumstances: Circumstances,
) -> tuple[list[Outcome], About]:
    """The outcomes, and what the job says of itself. That has `retry` if another run could add to them."""
    evidence = Evidence(study.evidence)
    everything = [clip for clips in corpora.values() for clip in clips]
    system = system_of(study.systems[name])
    plan = plan_system(system, corpora[corpus], study, watch)

    undeleted = None
    if isinstance(system, Recorded):
        narrowed = bool(study.selection) or any(
            NARROWING & section.keys() for section in study.corpora.values()
        )
        outcomes, warnings = system.outcomes(plan.tasks, everything, narrowed, watch)
    elif isinstance(system, BundledSystem):
        watch(system.path)
        outcomes, warnings = system.outcomes(plan.tasks, evidence, system_of), []
    else:
        assert isinstance(system, Engine)
        # Tasks that wait for `confirmed` are not run, and so bring about another try anyway.
        if system.at_most_once:
            watch(evidence.root / "marks" / "allowed")
        if plan.model:
            journal = Journal(study, name, plan, circumstances)
            _ask(f"{name} on {corpus}", plan, journal, everything)
            undeleted = _delete_remote_copies(journal)
        outcomes = [outcome(plan, task, evidence) for task in plan.tasks]
        if system.at_most_once:
            outcomes = without_set_up_faults(plan.tasks, outcomes)
        warnings = list(system.doubts([outcome.text for outcome in outcomes if outcome.text]))

    warnings += [*_gaps(plan, outcomes, evidence), *filter(None, [undeleted])]
    states = {outcome.state for outcome in outcomes}
    findable = "interrupted" in states and isinstance(system, Hosted) and system.has_jobs
    facts: About = {
        "settings": study.systems[name],
        "model": plan.model.name if plan.model else None,
        "identity": plan.terms or None,
        "hints": system.hints() if isinstance(system, Engine) else [],
    }
    is_bundled = isinstance(system, BundledSystem)
    return outcomes, (system.packed.about if isinstance(system, BundledSystem) else facts) | {
        "unsupported": plan.unsupported(name),
        "warnings": [f"System {name} on {corpus}: {warning}" for warning in warnings],
        "retry": not is_bundled
        and bool("not_run" in states or plan.stopped or findable or undeleted),
    }


def _ask(label: str, plan: Plan, journal: Journal, everything: Sequence[Clip]) -> None:
    study, unfinished = journal.study, plan.unfinished(journal.evidence)
    # The whole study is totalled here rather than in a rule of its own, whose output would make
    # every system's job stale whenever one system changed.
    if any(last.may_send(journal.engine) for last in unfinished.values()):
        if study.budget != Budget():
            every_plan = plan_study(study, everything).values()
            enforce(study.budget, *totals(every_plan, journal.evidence, journal.ledger))
        plans.remember(journal.evidence, study.id, everything)
    plan.stopped = runner.ask(label, journal, unfinished)


def _delete_remote_copies(journal: Journal) -> str | None:
    if not (isinstance(journal.engine, Hosted) and journal.engine.delete_remote):
        return None
    from earwitness.providers.hosted.cleanup import delete_copies

    return delete_copies(journal, journal.engine)


def _gaps(plan: Plan, outcomes: Sequence[Outcome], evidence: Evidence) -> Iterator[str]:
    def listed(state: str) -> tuple[str, Outcome | None]:
        found = [outcome for outcome in outcomes if outcome.state == state]
        clips = some(list(dict.fromkeys(outcome.clip for outcome in found)), 3)
        return f"{counted(len(found), 'task')} {state} ({clips})", found[0] if found else None

    tasks, first = listed("failed")
    if first:
        advice = ""
        if isinstance(plan.system, Engine) and first.receipt_key:
            again = (
                "`earwitness reconcile`" if plan.system.at_most_once else "`-R transcribe_clips`"
            )
            receipt = evidence.path("receipts", f"{first.receipt_key}.1")
            advice = f" The first one's receipt is {receipt}, and {again} can try them again."
        yield f"{tasks}: {first.error}. A failure scores as deletions.{advice}"
    tasks, first = listed("interrupted")
    if first:
        yield (
            f"{tasks}: {first.error}. They may have been billed, so they are not sent again "
            "unless you allow it with `earwitness reconcile`."
        )
    if not_run := [outcome for outcome in outcomes if outcome.state == "not_run"]:
        yield f"{counted(len(not_run), 'task')} not run: {not_run[0].error}."
