"""Accept a word that the other side wrote as several: `tonight` and `to night`."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from earwitness.scoring.align import Tokens

# A cell of the table holds its cost, and below it the number of the last compound on its path.
_EDIT = 1 << 32


class _Compound(NamedTuple):
    reference_start: int
    reference_end: int
    hypothesis_start: int
    hypothesis_end: int


def with_compounds_accepted(reference: Tokens, hypothesis: Tokens) -> Tokens:
    """The hypothesis, with the reference's spacing wherever that gives the fewest edits."""
    compounds = [_Compound(i, j, at, at + 1) for i, j, at in _runs(reference, hypothesis)]
    compounds += [_Compound(at, at + 1, i, j) for i, j, at in _runs(hypothesis, reference)]
    if not compounds:
        return hypothesis
    words = list(hypothesis)
    for used in _on_best_path(reference, hypothesis, compounds):
        spelling = reference[used.reference_start : used.reference_end]
        words[used.hypothesis_start : used.hypothesis_end] = spelling
    return words


def _runs(parts: Tokens, wholes: Tokens) -> Iterator[tuple[int, int, int]]:
    """Each run of two or more parts that spells one of the wholes, and where that whole is."""
    places = defaultdict(list)
    for at, word in enumerate(wholes):
        places[word].append(at)
    longest = max(map(len, wholes), default=0)
    for start, joined in enumerate(parts):
        for end in range(start + 1, len(parts)):
            if len(joined := joined + parts[end]) > longest:
                break
            yield from ((start, end + 1, at) for at in places.get(joined, ()))


def _on_best_path(
    reference: Tokens, hypothesis: Tokens, compounds: list[_Compound]
) -> Iterator[_Compound]:
    """Last first. Only one row of the table is kept."""
    leaving, arriving = defaultdict(list), defaultdict(list)
    for number, compound in enumerate(compounds, 1):
        leaving[compound.reference_start].append((number, compound.hypothesis_start))
        arriving[compound.reference_end].append((number, compound.hypothesis_end))
    numbers = {word: number for number, word in enumerate(hypothesis)}
    heard = np.array([numbers[word] for word in hypothesis])
    ramp = np.arange(len(hypothesis) + 1) * _EDIT
    row, left_from = ramp, dict[int, int]()
    for index, word in enumerate(reference):
        left_from.update((number, int(row[start])) for number, start in leaving[index])
        below = row + _EDIT
        np.minimum(below[1:], row[:-1] + _EDIT * (heard != numbers.get(word, -1)), out=below[1:])
        for number, end in arriving[index + 1]:
            below[end] = min(below[end], left_from[number] // _EDIT * _EDIT + number)
        row = np.minimum.accumulate(below - ramp) + ramp
    number = int(row[-1]) % _EDIT
    while number:
        yield compounds[number - 1]
        number = left_from[number] % _EDIT
