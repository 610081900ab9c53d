"""A reference and a transcript side by side."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

import regex
from wcwidth import wcswidth

from earwitness.scoring.align import align

# Of a long stretch without errors, only this much is shown at each end.
CONTEXT_TOKENS = 12
_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_MARKS = {"replace": "S", "delete": "D", "insert": "I"}


class Column(NamedTuple):
    operation: str  # an alignment's, or `skip` for a stretch that is left out
    reference: str
    hypothesis: str


def columns(reference: str, hypothesis: str, unit: str) -> Iterator[Column]:
    # By grapheme, since a vowel sign cannot be drawn apart from its consonant.
    pattern = r"\X" if unit == "char" else r"\S+"
    for step in align(regex.findall(pattern, reference), regex.findall(pattern, hypothesis)):
        pairs = zip_longest(step.reference, step.hypothesis, fillvalue="")
        run = [Column(step.operation, *pair) for pair in pairs]
        if step.operation == "equal" and len(run) > 3 * CONTEXT_TOKENS:
            run[CONTEXT_TOKENS:-CONTEXT_TOKENS] = [Column("skip", "…", "…")]
        # Characters that match read best as they were written, a few at a time so that lines wrap.
        if step.operation == "equal" and unit == "char":
            texts = ("".join(c.reference for c in run[i : i + 8]) for i in range(0, len(run), 8))
            run = [Column("equal", text, text) for text in texts]
        yield from run


def direction(text: str) -> str:
    """By most of the letters, where a browser would go by the first."""
    backwards = len(_RIGHT_TO_LEFT.findall(text))
    return "rtl" if backwards > len(regex.findall(r"\p{Bidi_Class=L}", text)) else "ltr"


def aligned_text(reference: str, hypothesis: str, unit: str, width: int) -> str:
    """Three lines, wrapped together: the reference, the transcript and S, D or I under each edit."""
    blocks: list[list[list[str]]] = []
    used = width
    for operation, *texts in columns(reference, hypothesis, unit):
        cells = [text.replace(" ", "␣") or "*" for text in texts] + [_MARKS.get(operation, "")]
        size = max(map(_width, cells))
        if used + size >= width:
            blocks.append([])
            used = len("REF ")
        blocks[-1].append([isolated(cell) + " " * (size - _width(cell)) for cell in cells])
        used += size + 1
    lines = (
        f"{label} {' '.join(column[row] for column in block)}".rstrip()
        for block in blocks
        for row, label in enumerate(["REF", "HYP", "   "])
    )
    return "\n".join(lines)


def isolated(text: str) -> str:
    """Keep a terminal from reordering neighbouring right-to-left words, and with them the columns."""
    return f"\u2067{text}\u2069" if _RIGHT_TO_LEFT.search(text) else text


def _width(text: str) -> int:
    return len(text) if (width := wcswidth(text)) < 0 else width
