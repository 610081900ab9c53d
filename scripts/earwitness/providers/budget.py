"""The budget, which is cumulative per study id, and the ledger that it is checked against."""

from collections.abc import Iterable
from dataclasses import dataclass

from earwitness.errors import InputError
from earwitness.evidence import Evidence, Record, now
from earwitness.providers.plan import Plan
from earwitness.study.schema import Budget


class Charge(Record, frozen=True):
    """One request that a study made, named like its receipt and written before it is sent."""

    audio_s: float
    usd: float
    created: str


@dataclass(frozen=True)
class Amount:
    requests: int = 0
    audio_minutes: float = 0
    usd: float = 0

    @classmethod
    def of(cls, charges: Iterable[Charge]) -> "Amount":
        listed = list(charges)
        return cls(len(listed), sum(c.audio_s for c in listed) / 60, sum(c.usd for c in listed))


class Ledger:
    def __init__(self, evidence: Evidence, study_id: str) -> None:
        self.evidence, self.kind = evidence, f"ledger/{study_id}"

    def charge(self, key: str, audio_s: float) -> None:
        """Count a request once, however often a local engine has to try it."""
        self.evidence.put(self.kind, f"{key}.1", _local(audio_s))

    def totals(self, plans: Iterable[Plan]) -> tuple[Amount, Amount]:
        """What the study has spent so far, and what these plans would add."""
        spent = dict(self.evidence.all(self.kind, Charge))
        new: dict[object, Charge] = {}
        for plan in plans:
            for key, task in plan.unanswered(self.evidence).items():
                if f"{key}.1" not in spent:
                    new[key] = _local(task.clip.duration_s)
            # A model that cannot be identified has no keys yet, so assume the worst.
            if plan.stopped:
                new |= {object(): _local(task.clip.duration_s) for task in plan.tasks}
        return Amount.of(spent.values()), Amount.of(new.values())


def _local(audio_s: float) -> Charge:
    return Charge(audio_s=audio_s, usd=0, created=now())


def enforce(budget: Budget, spent: Amount, new: Amount) -> None:
    excesses = []
    for unit, cap in budget.model_dump(exclude_none=True).items():
        before, more = getattr(spent, unit), getattr(new, unit)
        if more and before + more > cap:
            excesses.append(
                f"`budget.{unit}` is {cap:.10g}, but the plan adds {round(more, 3):.10g} to the "
                f"{round(before, 3):.10g} that this study has used."
            )
    if excesses:
        raise InputError(
            f"The plan is over budget, so no request was made. {' '.join(excesses)} "
            "Raise the budget, or narrow a corpus with `clips_per_language`, `languages` or `clips`."
        )
