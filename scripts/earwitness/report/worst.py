"""The clips with the most errors, and how each system heard them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import regex

from earwitness.report.ranking import Ranking
from earwitness.scoring.align import align
from earwitness.text.standard import standard

CLIPS_SHOWN = 5
# Long recordings are abridged, so that the page stays small.
CONTEXT_TOKENS = 20
MAX_PIECES = 400


@dataclass(frozen=True)
class Piece:
    kind: str  # same, missed, added or skipped
    text: str


@dataclass(frozen=True)
class Heard:
    system: str
    state: str
    errors: int | None
    length: int | None
    pieces: list[Piece]


@dataclass(frozen=True)
class WorstClip:
    facts: dict[str, Any]
    heard: list[Heard]


def worst_clips(ranking: Ranking, rows: pa.Table) -> list[WorstClip]:
    unit = "char" if ranking.by_character else "word"
    totals = rows.group_by("clip").aggregate([(f"{unit}_errors", "sum")])
    order = [(f"{unit}_errors_sum", "descending"), ("clip", "ascending")]
    top = totals.sort_by(order).slice(0, CLIPS_SHOWN).to_pylist()
    normalize = standard(ranking.keys["language"])
    systems = [cell["system"] for cell in ranking.cells]
    clips = []
    for clip in (entry["clip"] for entry in top if entry[f"{unit}_errors_sum"]):
        tasks = rows.filter(pc.field("clip") == clip).to_pylist()
        tasks.sort(key=lambda task: systems.index(task["system"]))
        clips.append(WorstClip(tasks[0], [_heard(task, unit, normalize) for task in tasks]))
    return clips


def _heard(task: dict[str, Any], unit: str, normalize: Callable[[str], str]) -> Heard:
    pieces = []
    if task["state"] == "completed":
        pieces = list(diff(normalize(task["reference"]), normalize(task["hypothesis"]), unit))
    if len(pieces) > MAX_PIECES:
        pieces[MAX_PIECES:] = [Piece("skipped", "…")]
    errors, length = task[f"{unit}_errors"], task[f"{unit}_reference_length"]
    return Heard(task["system"], task["state"], errors, length, pieces)


def diff(reference: str, hypothesis: str, unit: str) -> Iterator[Piece]:
    # By grapheme, since a vowel sign cannot be drawn apart from its consonant.
    pattern, glue = (r"\X", "") if unit == "char" else (r"\S+", " ")
    steps = align(regex.findall(pattern, reference), regex.findall(pattern, hypothesis))
    # Neighbouring edits read better as one: all that was missed, then all that was added.
    for same, group in groupby(steps, key=lambda step: step.operation == "equal"):
        run = list(group)
        said = [token for step in run for token in step.reference]
        heard = [token for step in run for token in step.hypothesis]
        sides = [("same", said)] if same else [("missed", said), ("added", heard)]
        for kind, tokens in sides:
            if len(tokens) > 3 * CONTEXT_TOKENS:
                yield Piece(kind, glue.join(tokens[:CONTEXT_TOKENS]))
                yield Piece("skipped", f"… {len(tokens) - 2 * CONTEXT_TOKENS:,} more …")
                yield Piece(kind, glue.join(tokens[-CONTEXT_TOKENS:]))
            elif tokens:
                yield Piece(kind, glue.join(tokens))


def direction(text: str) -> str:
    """By most of the letters, where a browser would go by the first."""
    backwards = len(regex.findall(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]", text))
    return "rtl" if backwards > len(regex.findall(r"\p{Bidi_Class=L}", text)) else "ltr"
