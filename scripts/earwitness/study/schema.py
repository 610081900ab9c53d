"""The top-level keys of a study."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, model_validator

from earwitness.rows import NormalizerName
from earwitness.study.keys import (
    Column,
    ExistingPath,
    Name,
    OneOrMore,
    Section,
    Settings,
    StudyPath,
    distinct,
    folder_of,
)
from earwitness.study.policies import Audits, Bundling, Check, ListOfOne, Next, Readiness


class Budget(Settings, frozen=True):
    requests: Annotated[int, Field(ge=0)] | None = None
    audio_minutes: Annotated[float, Field(ge=0)] | None = None
    usd: Annotated[float, Field(ge=0)] | None = None


class Repeats(Settings, frozen=True):
    """Extra runs of a seeded subset, to see how stable each system's output is."""

    times: Annotated[int, Field(ge=1, le=20)] = 3
    clips: Annotated[int, Field(ge=1)] = 20


class Study(Settings, frozen=True):
    id: Name
    corpora: Annotated[dict[Name, Section], Field(min_length=1)]
    systems: Annotated[dict[Name, Section], Field(min_length=1)]
    candidate: Name | None = None
    baseline: str | None = None
    show_holdout: bool = False
    selection: Annotated[list[ExistingPath], OneOrMore] = Field(default_factory=list)
    modes: Annotated[
        list[Literal["explicit", "auto"]], OneOrMore, Field(min_length=1), AfterValidator(distinct)
    ] = Field(default=["explicit"])
    budget: Budget = Budget()
    evidence: StudyPath = Field(default_factory=lambda: Path("evidence").absolute())
    concurrency: Annotated[int, Field(ge=1, le=256)] = 1
    cut_at_pauses_s: Annotated[float, Field(ge=2)] | None = None
    repeats: (
        Annotated[Repeats, BeforeValidator(lambda v: v if isinstance(v, dict) else {"times": v})]
        | None
    ) = None
    show_requests: bool = False
    normalizer: NormalizerName = "standard"
    merge_compounds: bool = False
    equivalents: list[Annotated[list[str], Field(min_length=2)]] = Field(default_factory=list)
    slices: Annotated[list[Column], OneOrMore, AfterValidator(distinct)] = Field(
        default_factory=list
    )
    cluster_by: Column | None = None
    resamples: Annotated[int, Field(ge=1000, le=1_000_000)] = 10_000
    seed: Annotated[int, Field(ge=0)] = 1
    audits: Audits = Audits()
    readiness: Readiness = Readiness()
    next: Next = Next()
    gate: Annotated[list[Check], ListOfOne] = Field(default_factory=list)
    bundle: Bundling = Bundling()

    @model_validator(mode="after")
    def _keep_inputs_out_of_results(self, info: ValidationInfo) -> Self:
        for key, path in [("evidence", self.evidence), *(("selection", p) for p in self.selection)]:
            if folder_of(info) and path.resolve().is_relative_to(Path("results").resolve()):
                raise ValueError(
                    f"`{key}` cannot lie in results/, which is meant to be deleted. Move it out."
                )
        return self

    @model_validator(mode="after")
    def _refuse_names_that_differ_only_in_case(self) -> Self:
        for names in (self.corpora, self.systems):
            if len({name.casefold() for name in names}) < len(names):
                raise ValueError(
                    f"two of {', '.join(names)} differ only in letter case, and would share a "
                    "file on some disks. Rename one."
                )
        return self
