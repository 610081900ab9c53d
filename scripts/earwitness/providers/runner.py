"""The one runner: ask an engine for what has no receipt yet, then read every outcome from receipts."""

import platform
from collections.abc import Callable, Iterator
from importlib import metadata

from earwitness import files
from earwitness.audio.wav import verified
from earwitness.evidence import Evidence, now
from earwitness.progress import Progress
from earwitness.providers import receipts
from earwitness.providers.base import (
    FAILURES_THAT_STOP,
    Answer,
    Engine,
    Model,
    Request,
    RequestFailed,
    SystemStopped,
)
from earwitness.providers.budget import Ledger
from earwitness.providers.plan import Plan, Task
from earwitness.rows import Outcome


def ask(
    label: str,
    plan: Plan,
    pending: dict[str, Task],
    evidence: Evidence,
    ledger: Ledger,
    threads: int,
) -> None:
    """Make the pending requests. If the system cannot go on, `plan.stopped` says why."""
    assert isinstance(plan.system, Engine) and plan.model
    file = _filer(plan.system, plan.model, plan, pending, evidence)
    progress = Progress(label, len(pending), sum(t.clip.duration_s for t in pending.values()))
    earlier = {key: filed.receipt for key in pending if (filed := receipts.find(evidence, key))}
    # Until the system has answered once in this run, a failure may be its set-up's fault.
    working = False
    doubtful: list[Answer] = []

    def requests() -> Iterator[Request]:
        # Untried clips first, so that a few hard ones cannot stop every run at the same place.
        for key in sorted(pending, key=earlier.__contains__):
            if len(doubtful) >= FAILURES_THAT_STOP:
                return
            clip = pending[key].clip
            audio = verified(evidence, clip.audio_sha256)
            ledger.charge(key, clip.duration_s)
            yield Request(key, audio, clip.duration_s, pending[key].language_sent)

    try:
        for answer in plan.system.answer(plan.model, requests(), threads):
            progress.advance(answer.request.duration_s)
            working = working or not answer.error
            failed_before = (last := earlier.get(answer.request.key)) and not last.stopped
            if working or failed_before:
                file(answer, False)
            else:
                doubtful.append(answer)
            while working and doubtful:
                file(doubtful.pop(), False)
    except SystemStopped as stop:
        plan.stopped = str(stop)

    has_receipts = len(pending) < len({task.key for task in plan.tasks})
    broken = len(doubtful) >= FAILURES_THAT_STOP or not has_receipts
    for answer in doubtful:
        receipt = evidence.path("receipts", file(answer, broken).name)
        if broken:
            plan.stopped = (
                f"it failed on every clip that it tried ({answer.error}). "
                f"Its own output is in {receipt}"
            )


def _filer(
    engine: Engine, model: Model, plan: Plan, pending: dict[str, Task], evidence: Evidence
) -> Callable[[Answer, bool], receipts.Filed]:
    software = {name: metadata.version(name) for name in ("earwitness", *engine.libraries)}
    software |= {"python": platform.python_version(), "machine": platform.machine()}

    def file(answer: Answer, stopped: bool) -> receipts.Filed:
        task = pending[answer.request.key]
        receipt = receipts.Receipt(
            request=receipts.request_terms(plan.terms, task.clip.audio_sha256, task.language_sent),
            reply=answer.reply,
            error=answer.error,
            stopped=stopped,
            model=model.name,
            latency_s=answer.latency_s,
            created=now(),
            software=software,
        )
        return receipts.add(evidence, answer.request.key, receipt)

    return file


def outcomes(plan: Plan, evidence: Evidence) -> list[Outcome]:
    return [_outcome(plan, task, evidence) for task in plan.tasks]


def _outcome(plan: Plan, task: Task, evidence: Evidence) -> Outcome:
    assert isinstance(plan.system, Engine)
    filed = receipts.find(evidence, task.key) if task.key else None
    if filed is None or filed.receipt.stopped:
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
