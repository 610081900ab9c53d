"""Minimum-edit alignment at unit cost. docs/scoring.md gives the tie-break.

Pass lists for words, and strings for characters.
"""

from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

Tokens = Sequence[str]
# From this length on, it pays to search outwards from the diagonal.
_LONG = 2000


class Step(NamedTuple):
    operation: str  # equal, replace, delete or insert
    reference: Tokens
    hypothesis: Tokens


def _hint(reference: Tokens, expected: int = 0) -> int | None:
    return (expected or len(reference) // 5) if len(reference) > _LONG else None


def distance(reference: Tokens, hypothesis: Tokens) -> int:
    return Levenshtein.distance(reference, hypothesis, score_hint=_hint(reference))


def count_edits(
    reference: Tokens, hypothesis: Tokens, expected: int = 0
) -> tuple[int, int, int, int]:
    """Hits, substitutions, deletions and insertions. A guess at their number only saves time."""
    edits = Levenshtein.editops(
        reference, hypothesis, score_hint=_hint(reference, expected)
    ).as_list()
    substitutions = [edit[0] for edit in edits].count("replace")
    # The two lengths give the difference of deletions and insertions, and the edits their sum.
    deletions = (len(edits) - substitutions + len(reference) - len(hypothesis)) // 2
    insertions = len(edits) - substitutions - deletions
    return len(reference) - substitutions - deletions, substitutions, deletions, insertions


def align(reference: Tokens, hypothesis: Tokens) -> list[Step]:
    codes = Levenshtein.opcodes(reference, hypothesis, score_hint=_hint(reference)).as_list()
    return [Step(tag, reference[i:j], hypothesis[k:m]) for tag, i, j, k, m in codes]


def hits(reference: Tokens, hypothesis: Tokens) -> dict[int, int]:
    """The place in the hypothesis of each reference token that it has, in order."""
    pairs = paired_tokens(reference, hypothesis).items()
    return {i: j for i, j in pairs if reference[i] == hypothesis[j]}


def paired_tokens(reference: Tokens, hypothesis: Tokens) -> dict[int, int]:
    """The same of hits and substitutions."""
    codes = Levenshtein.opcodes(reference, hypothesis, score_hint=_hint(reference)).as_list()
    return {i + n: k + n for _, i, j, k, m in codes for n in range(min(j - i, m - k))}
