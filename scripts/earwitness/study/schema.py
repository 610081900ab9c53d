"""The keys of a study. Each source and provider adds its own to `Settings`."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    JsonValue,
    ValidationInfo,
    model_validator,
)

from earwitness import languages
from earwitness.errors import suggestion
from earwitness.formats.columns import column_name
from earwitness.rows import NormalizerName
from earwitness.study.document import Unquoted, typed


def _name(text: str) -> str:
    # Names become file names and Snakemake wildcards.
    if not re.fullmatch(r"\w[\w.+-]*", text) or len(text.encode()) > 100:
        raise ValueError(
            f"`{text}` cannot be a name. Use up to 100 letters, digits and the signs . _ + -"
        )
    return text


def folder_of(info: ValidationInfo) -> Path | None:
    """The study file's folder while it loads. None in a job, whose paths are absolute already."""
    return Path(info.context["folder"]) if info.context else None


def _beside_study(path: Path, info: ValidationInfo) -> Path:
    folder = folder_of(info)
    return folder / path.expanduser() if folder else path


def _existing(path: Path, info: ValidationInfo) -> Path:
    if folder_of(info) and "{corpus}" not in str(path) and not path.exists():
        raise ValueError(f"{path} does not exist. Paths are relative to the study file.")
    return path


def _distinct(values: list[Any]) -> list[Any]:
    return list(dict.fromkeys(values))


OneOrMore = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
Name = Annotated[str, AfterValidator(_name)]
Column = Annotated[str, AfterValidator(column_name)]
LanguageTag = Annotated[str, AfterValidator(languages.canonical)]
LanguageTags = Annotated[list[LanguageTag], OneOrMore, Field(min_length=1)]
StudyPath = Annotated[Path, AfterValidator(_beside_study)]
ExistingPath = Annotated[StudyPath, AfterValidator(_existing)]
Options = Annotated[dict[str, JsonValue], BeforeValidator(typed)]
# A corpus or a system as plain JSON, which is what a rule's params hold.
Section = dict[str, Any]


_NOTHING = ("", "~", "null")


class Settings(
    BaseModel, frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True
):
    """A mapping in the study file."""

    @model_validator(mode="before")
    @classmethod
    def _prepare(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        # Pydantic's error for an unknown key does not say which keys are valid, so the value
        # carries the hint there. A key with nothing or null after it counts as absent.
        return {
            key: value if key in cls.model_fields else suggestion(key, cls.model_fields)
            for key, value in values.items()
            if not (key in cls.model_fields and isinstance(value, Unquoted) and value in _NOTHING)
        }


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
    show_holdout: bool = False
    modes: Annotated[
        list[Literal["explicit", "auto"]], OneOrMore, Field(min_length=1), AfterValidator(_distinct)
    ] = ["explicit"]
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
    slices: Annotated[list[Column], OneOrMore, AfterValidator(_distinct)] = Field(
        default_factory=list
    )
    cluster_by: Column | None = None
    resamples: Annotated[int, Field(ge=1000, le=1_000_000)] = 10_000
    seed: Annotated[int, Field(ge=0)] = 1

    @model_validator(mode="after")
    def _keep_evidence_out_of_results(self, info: ValidationInfo) -> Self:
        if folder_of(info) and self.evidence.resolve().is_relative_to(Path("results").resolve()):
            raise ValueError("`evidence` cannot lie in results/, which is meant to be deleted.")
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
