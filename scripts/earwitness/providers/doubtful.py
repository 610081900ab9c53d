"""The requests that wait for the user's decision."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from earwitness.evidence import Evidence
from earwitness.providers import system_of
from earwitness.providers.base import Engine
from earwitness.providers.plan import plan_system
from earwitness.providers.receipts import Attempt, Intent, Job
from earwitness.rows import Clip, Mode
from earwitness.study.schema import Study
from earwitness.watch import Watch


@dataclass(frozen=True)
class Doubtful:
    system: str
    clip: Clip
    mode: Mode
    attempt: Attempt
    # When, so that it can be looked up in the vendor's console.
    sent: str
    why: str
    usd: float


def doubtful(study: Study, clips: Sequence[Clip]) -> Iterator[Doubtful]:
    evidence = Evidence(study.evidence)
    for name, section in study.systems.items():
        engine = system_of(section)
        if not (isinstance(engine, Engine) and engine.at_most_once):
            continue
        plan = plan_system(engine, clips, study, Watch())
        unfinished = plan.unfinished(evidence)
        for task, ask in ((each, one) for each in plan.tasks for one in each.asks):
            if (attempt := unfinished.pop(ask.key, None)) and attempt.state != "not_run":
                record = evidence.get("intents", attempt.name, Intent) or attempt.receipt
                job = evidence.get("jobs", attempt.name, Job)
                why = (
                    f"job {job.id} has not ended; the next run polls it"
                    if job
                    else "no reply was stored"
                )
                yield Doubtful(
                    name,
                    task.clip,
                    task.mode,
                    attempt,
                    record.created if record else "",
                    (attempt.receipt and attempt.receipt.error) or why,
                    engine.price().cost(ask.duration_s),
                )
