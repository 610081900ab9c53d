"""What a source provides. All else is done for it by the collector."""

from abc import abstractmethod
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field

from earwitness.formats.segments import clean_id
from earwitness.rows import Choices, ReferenceKind, TimingKind, Word
from earwitness.study.schema import LanguageTags, OneOrMore, Settings
from earwitness.watch import Watch

NARROWING = {"languages", "clips", "clips_per_language"}


def split_name(text: str) -> str:
    return "development" if text.casefold() == "dev" else text.casefold()


@dataclass(frozen=True, slots=True)
class Candidate:
    """A clip as its source describes it, before any audio is read."""

    id: str
    origin: str
    audio: Path
    language: str
    split: str
    reference: str | None
    reference_kind: ReferenceKind
    choices: Choices | None = None
    speaker: str | None = None
    speech_expected: bool = True
    channel: int | None = None
    start_s: float | None = None
    end_s: float | None = None
    words: list[Word] | None = None
    timing_kind: TimingKind | None = None
    licence: str | None = None
    terms: list[str] = field(default_factory=list)
    columns: dict[str, str] = field(default_factory=dict)


@dataclass
class Listing:
    """What a source found. Problems are gathered, not raised, so that all are shown at once."""

    candidates: list[Candidate] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


class Source(Settings, frozen=True):
    """A corpus in the study file."""

    source: str
    languages: LanguageTags | None = None
    clips: (
        Annotated[list[Annotated[str, AfterValidator(clean_id)]], OneOrMore, Field(min_length=1)]
        | None
    ) = None
    clips_per_language: Annotated[int, Field(ge=1)] | None = None

    @abstractmethod
    def listing(self, watch: Watch) -> Listing: ...
