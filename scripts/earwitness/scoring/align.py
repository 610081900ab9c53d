"""Minimum-edit alignment at unit cost."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from typing import Literal, NamedTuple

from rapidfuzz.distance import Levenshtein

Operation = Literal["equal", "replace", "delete", "insert"]


class Counts(NamedTuple):
    hits: int
    substitutions: int
    deletions: int
    insertions: int


class Step(NamedTuple):
    operation: Operation
    reference: Sequence[str]
    hypothesis: Sequence[str]


def _numbered(reference: Sequence[str], hypothesis: Sequence[str]) -> tuple[list[int], list[int]]:
    # rapidfuzz would compare words by their hashes, which can collide.
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    return [numbers[token] for token in reference], [numbers[token] for token in hypothesis]


def count_edits(reference: Sequence[str], hypothesis: Sequence[str]) -> Counts:
    """Pass lists for words, and strings for characters."""
    tags = [edit[0] for edit in Levenshtein.editops(*_numbered(reference, hypothesis)).as_list()]
    substitutions, deletions = tags.count("replace"), tags.count("delete")
    hits = len(reference) - substitutions - deletions
    return Counts(hits, substitutions, deletions, tags.count("insert"))


def align(reference: Sequence[str], hypothesis: Sequence[str]) -> list[Step]:
    return [
        Step(tag, reference[i:j], hypothesis[k:m])  # type: ignore[arg-type]
        for tag, i, j, k, m in Levenshtein.opcodes(*_numbered(reference, hypothesis)).as_list()
    ]
