"""The plan: clips × systems × modes, less what a system cannot do."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from earwitness.evidence import Evidence
from earwitness.providers import receipts
from earwitness.providers.base import Engine, Model, System, SystemStopped
from earwitness.rows import About, Clip, Mode
from earwitness.watch import Watch


@dataclass(frozen=True, slots=True)
class Task:
    clip: Clip
    mode: Mode
    language_sent: str | None
    # None for saved transcripts, and while the model cannot be identified.
    key: str | None


@dataclass
class Plan:
    """One system's tasks."""

    system: System
    model: Model | None = None
    terms: receipts.Terms = field(default_factory=dict)
    stopped: str | None = None
    tasks: list[Task] = field(default_factory=list)
    left_out: Counter[tuple[str, str, Mode, str]] = field(default_factory=Counter)

    def unanswered(self, evidence: Evidence) -> dict[str, Task]:
        """One task for each request that is still to be made. Tasks can share a request."""
        by_key = {task.key: task for task in self.tasks if task.key}
        return {
            key: task
            for key, task in by_key.items()
            if not (filed := receipts.find(evidence, key)) or filed.receipt.error
        }

    def unsupported(self, name: str) -> list[About]:
        fields = ("corpus", "language", "mode", "reason")
        return [
            {"system": name, **dict(zip(fields, key, strict=True)), "clips": clips}
            for key, clips in self.left_out.items()
        ]


def plan_system(
    system: System, clips: Sequence[Clip], modes: Sequence[Mode], evidence: Evidence, watch: Watch
) -> Plan:
    plan = Plan(system)
    if isinstance(system, Engine):
        try:
            plan.model = system.identify(evidence, watch)
            plan.terms = receipts.system_terms(system, plan.model, watch)
        except SystemStopped as stop:
            plan.stopped = str(stop)
    for mode in modes:
        for clip in clips:
            if reason := system.cannot(clip, mode, plan.model):
                plan.left_out[clip.corpus, clip.language, mode, reason] += 1
            elif isinstance(system, Engine) and plan.model:
                sent = system.dialect(clip.language) if mode == "explicit" else None
                terms = receipts.request_terms(plan.terms, clip.audio_sha256, sent)
                plan.tasks.append(Task(clip, mode, sent, receipts.receipt_key(terms)))
            else:
                plan.tasks.append(Task(clip, mode, None, None))
    return plan
