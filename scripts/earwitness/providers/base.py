"""The provider interface.

A provider says only what is particular to it: which model it is, what it cannot do, how to ask and
how to read the reply. Planning, the budget and receipts are done for it.
"""

import time
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar

from pydantic import Field, JsonValue

from earwitness import languages
from earwitness.evidence import Evidence
from earwitness.rows import Clip, Mode, Word
from earwitness.study.schema import ExistingPath, LanguageTags, OneOrMore, Options, Settings
from earwitness.watch import Watch

# A system that fails this often before it answers once is set up wrongly, rather than bad.
FAILURES_THAT_STOP = 5


class RequestFailed(Exception):
    """The system could not transcribe one clip. The message must hold no transcript."""

    def __init__(self, message: str, reply: JsonValue = None) -> None:
        super().__init__(message)
        self.reply = reply


class SystemStopped(Exception):
    """The system cannot work at all just now. Its tasks are not run, which is not failing them."""


@dataclass(frozen=True)
class Model:
    name: str
    # What tells it from any other model, such as a hash of its weights. Part of the receipt key.
    identity: dict[str, JsonValue]
    # The base languages that it knows. None if it does not say.
    languages: frozenset[str] | None = None
    detects_language: bool = True


@dataclass(frozen=True)
class Request:
    key: str
    audio: Path
    duration_s: float
    # In the provider's dialect. None withholds it.
    language: str | None


@dataclass(frozen=True)
class Answer:
    request: Request
    reply: JsonValue
    latency_s: float | None = None
    error: str | None = None


@dataclass(frozen=True)
class Transcript:
    text: str
    words: list[Word] | None = None
    detected_language: str | None = None


class System(Settings, frozen=True):
    """A system in the study file."""

    provider: str
    version: Annotated[str, Field(min_length=1)] | None = None
    languages: LanguageTags | None = None

    def cannot(self, clip: Clip, mode: Mode, model: Model | None) -> str | None:
        """Why this task is left out of the plan, if it is."""
        if self.languages and not languages.covers(self.languages, clip.language):
            return "not among the system's `languages`"
        return None


class Engine(System, frozen=True):
    """A system that hears audio, and whose answers are kept as receipts."""

    # Raise it only when the adapter asks differently for the same settings: every user's receipts
    # for this provider stop matching.
    request_version: ClassVar[int] = 1
    # The distributions whose versions a receipt records.
    libraries: ClassVar[tuple[str, ...]] = ()
    # The options that tell a system what to expect, which the results must own up to.
    hints: ClassVar[tuple[str, ...]] = ()

    options: Options = Field(default_factory=dict)
    artifacts: Annotated[list[ExistingPath], OneOrMore] = Field(default_factory=list)

    @abstractmethod
    def identify(self, evidence: Evidence, watch: Watch) -> Model:
        """Say which model this is, without loading it."""

    @abstractmethod
    def load(self, model: Model, threads: int) -> Callable[[Request], JsonValue]:
        """Get ready, and return a function from a request to the raw reply."""

    @abstractmethod
    def parse(self, reply: Any) -> Transcript:
        """Read a stored reply. It can improve without any new request."""

    def cannot(self, clip: Clip, mode: Mode, model: Model | None) -> str | None:
        known = clip.language != languages.UNKNOWN
        base = languages.base(clip.language)
        if known and model and model.languages is not None and base not in model.languages:
            return "the model does not know this language"
        if mode == "auto" and model and not model.detects_language:
            return "the model cannot detect a language"
        if mode == "explicit" and not known:
            return "the clips have no language to send; set `language` on the corpus"
        return super().cannot(clip, mode, model)

    def dialect(self, language: str) -> str | None:
        """A language as this provider spells it; None if it cannot be told one."""
        return languages.base(language)

    def doubts(self, transcripts: Sequence[str]) -> Iterator[str]:
        """Warnings for the report."""
        if hints := [name for name in self.hints if self.options.get(name)]:
            yield f"it was given hints ({', '.join(hints)}), so it did not hear the audio alone."

    def answer(self, model: Model, requests: Iterator[Request], threads: int) -> Iterator[Answer]:
        """Answer each request. Taking one from the iterator counts it against the budget."""
        ask = self.load(model, threads)
        for request in requests:
            started = time.perf_counter()
            try:
                reply = ask(request)
            except RequestFailed as failure:
                yield Answer(request, failure.reply, error=str(failure))
            else:
                yield Answer(request, reply, time.perf_counter() - started)


def milliseconds(seconds: float | None) -> int | None:
    return None if seconds is None else round(seconds * 1000)
