"""The exact best path through a reference that accepts several forms.

A row of the edit-distance table is held as two integers: the bits where it rises, and those where
it falls (Myers 1999). One reference token advances a whole row in a few big-integer operations, and
an hour's row takes 2 kB. A pass from the end stores a row after each choice. A pass from the start
then takes, at each choice, the first form that still allows the fewest edits.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from earwitness.scoring.align import Tokens

Slots = Sequence[Sequence[Tokens]]


class _Row(NamedTuple):
    first: int
    rises: int
    falls: int


class _Table:
    """Edit distances to each prefix of a hypothesis."""

    def __init__(self, hypothesis: Iterable[str]) -> None:
        self.places: defaultdict[str, int] = defaultdict(int)
        self.width = 0
        for token in hypothesis:
            self.places[token] |= 1 << self.width
            self.width += 1
        self.ones = (1 << self.width) - 1
        self.top = _Row(0, self.ones, 0)

    def advance(self, row: _Row, tokens: Iterable[str]) -> _Row:
        first, rises, falls = row
        ones, places = self.ones, self.places
        for token in tokens:
            same = places.get(token, 0) | falls
            unchanged = (((same & rises) + rises) ^ rises) | same
            grew = (falls | ((unchanged | rises) ^ ones)) << 1 | 1
            shrank = (rises & unchanged) << 1
            rises = (shrank | ((unchanged | grew) ^ ones)) & ones
            falls = grew & unchanged & ones
            first += 1
        return _Row(first, rises, falls)

    def values(self, row: _Row) -> NDArray[np.int32]:
        size = self.width // 8 + 1
        rises, falls = (
            np.unpackbits(
                np.frombuffer((bits << 1).to_bytes(size, "little"), np.uint8),
                count=self.width + 1,
                bitorder="little",
            ).view(np.int8)
            for bits in row[1:]
        )
        steps = (rises - falls).astype(np.int32)
        steps[0] = row.first
        return steps.cumsum(out=steps)

    def lowest(self, rows: Iterable[_Row]) -> _Row:
        values = np.minimum.reduce([self.values(row) for row in rows])
        rises, falls = (
            int.from_bytes(np.packbits(bits, bitorder="little").tobytes(), "little")
            for bits in (values[1:] > values[:-1], values[1:] < values[:-1])
        )
        return _Row(int(values[0]), rises, falls)


def best_path(slots: Slots, hypothesis: Tokens) -> list[str]:
    """The reading of the reference with the fewest edits. Ties go to the forms listed first."""
    backward = _Table(reversed(hypothesis))
    row, after = backward.top, []
    for forms in reversed(slots):
        after.append(row)
        rows = [backward.advance(row, reversed(form)) for form in forms]
        row = backward.lowest(rows) if len(rows) > 1 else rows[0]
    fewest = row.first + row.rises.bit_count() - row.falls.bit_count()

    forward = _Table(hypothesis)
    row, path = forward.top, list[str]()
    for forms in slots:
        rest = after.pop()
        remaining = backward.values(rest)[::-1] if len(forms) > 1 else None
        for form in forms:
            tried = forward.advance(row, form)
            if (
                remaining is None
                or form is forms[-1]
                or (forward.values(tried) + remaining).min() == fewest
            ):
                break
        row = tried
        path += form
    return path
