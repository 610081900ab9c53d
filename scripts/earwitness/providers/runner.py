"""The one runner: ask an engine for what has no receipt yet, then read every outcome from receipts."""

import platform
from collections.abc import Iterator
from importlib import metadata

from earwitness import files
from earwitness.audio.wav import verified
from earwitness.evidence import Evidence, now
from earwitness.progress import Progress
from earwitness.providers import receipts
from earwitness.providers.base import Engine, Request, RequestFailed, SystemStopped
from earwitness.providers.budget import Ledger
from earwitness.providers.plan import Plan, Task
from earwitness.rows import Outcome

# A system that has failed this often, and never worked, is set up wrongly rather than bad.
FAILURES_THAT_STOP = 5


def ask(
    label: str,
    plan: Plan,
    pending: dict[str, Task],
    evidence: Evidence,
    ledger: Ledger,
    threads: int,
) -> None:
    """Make the pending requests. If the system cannot go on, `plan.stopped` says why."""
    engine, model = plan.system, plan.model
    assert isinstance(engine, Engine) and model
    software = {name: metadata.version(name) for name in ("earwitness", *engine.libraries)}
    software |= {"python": platform.python_version(), "machine": platform.machine()}
    has_worked = len(pending) < len({task.key for task in plan.tasks})
    progress = Progress(label, len(pending), sum(t.clip.duration_s for t in pending.values()))

    def requests() -> Iterator[Request]:
        for key, task in pending.items():
            audio = verified(evidence, task.clip.audio_sha256)
            ledger.charge(key, task.clip.duration_s)
            yield Request(key, audio, task.clip.duration_s, task.language_sent)

    failures: list[receipts.Filed] = []
    try:
        for answer in engine.answer(model, requests(), threads):
            request = answer.request
            audio_sha256 = pending[request.key].clip.audio_sha256
            receipt = receipts.Receipt(
                request=receipts.request_terms(plan.terms, audio_sha256, request.language),
                reply=answer.reply,
                error=answer.error,
                model=model.name,
                latency_s=answer.latency_s,
                created=now(),
                software=software,
            )
            filed = receipts.add(evidence, request.key, receipt)
            progress.advance(request.duration_s)
            if answer.error:
                failures.append(filed)
            else:
                has_worked = True
            if not has_worked and len(failures) >= min(FAILURES_THAT_STOP, len(pending)):
                raise SystemStopped(
                    f"it failed on every clip that it was given ({answer.error}). "
                    f"Its own output is in {evidence.path('receipts', filed.name)}"
                )
    except SystemStopped as stop:
        plan.stopped = str(stop)


def outcomes(plan: Plan, evidence: Evidence) -> list[Outcome]:
    return [_outcome(plan, task, evidence) for task in plan.tasks]


def _outcome(plan: Plan, task: Task, evidence: Evidence) -> Outcome:
    assert isinstance(plan.system, Engine)
    filed = receipts.find(evidence, task.key) if task.key else None
    if filed is None or (filed.receipt.error and plan.stopped):
        return Outcome(task.clip.id, task.mode, "not_run", plan.stopped)
    receipt, transcript = filed.receipt, None
    error = receipt.error
    if error is None:
        try:
            transcript = plan.system.parse(receipt.reply)
        except RequestFailed as failure:
            error = str(failure)
    return Outcome(
        clip=task.clip.id,
        mode=task.mode,
        state="completed" if transcript else "failed",
        error=error,
        text=transcript.text if transcript else None,
        words=transcript.words if transcript else None,
        # A language that was sent and then echoed is no detection.
        detected_language=(
            transcript.detected_language if transcript and task.mode == "auto" else None
        ),
        model=receipt.model,
        latency_s=receipt.latency_s,
        receipt_key=task.key,
        receipt_sha256=files.hash_file(evidence.path("receipts", filed.name)),
        transcribed_at=receipt.created,
    )
