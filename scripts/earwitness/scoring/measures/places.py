"""Where a transcript has what its reference has at some place, and nothing that changes it."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise

from earwitness.scoring.align import hits
from earwitness.text.items import Item, places_of, sealed
from earwitness.text.terms import items_of
from earwitness.text.values.words import NEGATIONS

# Between two numbers, these make a range or a time of them.
_LINKS = {"to", "or", "till", "past", "after", "before", "minute", "minutes", "of"}
_FRACTIONS = {"half", "quarter"}
# A dose per one of these is another dose.
_BASES = {"kilogram", "milliliter", "liter", "lb"}
_NOTHING = Item(0, 0, ("",))


def is_negation(item: Item) -> bool:
    return item.readings[0] in NEGATIONS


def _at(items: Sequence[Item], index: int) -> Item:
    return items[index] if 0 <= index < len(items) else _NOTHING


def _digits(items: Sequence[Item]) -> str:
    return "".join(item.digits for item in items).replace(".", "")


def _is_bare(item: Item) -> bool:
    return item.digits.isdigit() and sealed(item.digits) in item.readings


class Texts:
    """A reference and a transcript, tied together wherever they agree."""

    def __init__(self, reference: str, hypothesis: str, language: str) -> None:
        self.reference, self.hypothesis, self.language = reference, hypothesis, language
        self.said, self.heard = (items_of(text, language) for text in (reference, hypothesis))
        ties = hits(*([item.readings[0] for item in side] for side in (self.said, self.heard)))
        self.ties = [(-1, -1), *ties.items(), (len(self.said), len(self.heard))]

    def window(self, place: range, slack: int) -> range:
        """Where the transcript may have these items: between the nearest ties, and in step."""
        before = self.ties[bisect_left(self.ties, (place.start,)) - 1]
        after = self.ties[bisect_left(self.ties, (place.stop,))]
        slack += max(0, (after[0] - before[0]) - (after[1] - before[1]))
        return range(
            before[1] + 1 + max(0, place.start - before[0] - 1 - slack),
            after[1] - max(0, after[0] - place.stop - slack),
        )

    def matches(self, place: range, as_symbols: bool) -> Iterator[range]:
        """In `as_symbols`, 1.10 is not 1.1, and a hyphen or a dot goes on with the name."""
        # Without punctuation, a number runs into the one that the reference has beside it.
        firsts = [place.start] + [place.start - 1] * bool(_at(self.said, place.start - 1).digits)
        stops = [place.stop] + [place.stop + 1] * bool(_at(self.said, place.stop).digits)
        for wider in (range(first, stop) for first in firsts for stop in stops):
            wanted, window = self.said[wider.start : wider.stop], self.window(wider, 1)
            for found in (*places_of(wanted, self.heard, window), *self._regrouped(wanted, window)):
                is_other = as_symbols and (
                    _digits(wanted) != _digits(self.heard[found.start : found.stop])
                    or self._runs_on(wider, found)
                )
                if not (
                    is_other or self._is_moved(wider, found) or self._is_qualified(wider, found)
                ):
                    yield found

    def _regrouped(self, wanted: Sequence[Item], window: range) -> Iterator[range]:
        """The same digits in other groups: `48, 19, 26`, or a telephone number with dots."""
        digits = _digits(wanted)
        for first in window if len(digits) > 3 and all(map(_is_bare, wanted)) else ():
            end = first
            while end < window.stop and (
                _is_bare(item := self.heard[end]) or (len(digits) > 6 and item.readings[0] == "dot")
            ):
                end += 1
                is_whole = not (self.heard[first].glued or _at(self.heard, end).glued)
                if is_whole and _digits(self.heard[first:end]) == digits:
                    yield range(first, end)

    def _is_moved(self, place: range, found: range) -> bool:
        """Whether it has changed places with its neighbour."""
        before, after = (_at(self.said, n).readings[0] for n in (place.start - 1, place.stop))
        ahead, behind = (_at(self.heard, n).readings[0] for n in (found.start - 1, found.stop))
        return bool(
            (after and after == ahead != before and behind != after)
            or (before and before == behind != after and ahead != before)
        )

    def _is_qualified(self, place: range, found: range) -> bool:
        """As in `two to five mg`, `mg/kg`, `can't` and `non-toxic`, unless the reference is too."""
        ours, theirs = _qualifiers(self.said, place), _qualifiers(self.heard, found)
        half = _at(self.heard, found.stop).readings[0]
        own = {r[-2:] for r in self.said[place.stop - 1].readings if r.endswith(("›am", "›pm"))}
        # A negation that is a word of its own is counted as invented, and leaves the term as it is.
        if _at(self.heard, found.stop).start != self.heard[found.stop - 1].start:
            ours.add("not")
        return not theirs <= ours or (half in ("am", "pm") and bool(own - {half}))

    def _runs_on(self, place: range, found: range) -> bool:
        def joins(text: str, items: Sequence[Item], at: range) -> bool:
            start, end = items[at.start].start, items[at.stop - 1].end
            return bool(
                re.match(r"[-.]\w", text[end : end + 2])
                or re.match(r"\w[-.]", text[max(0, start - 2) : start])
            )

        return joins(self.hypothesis, self.heard, found) > joins(self.reference, self.said, place)

    def written(self, place: range) -> str:
        items = self.heard[place.start : place.stop]
        if not items:
            return ""
        start = min(edge for item in items for edge in (item.start, *item.joints))
        return self.hypothesis[start : max(item.end for item in items)]

    def invented_negations(self) -> int:
        return sum(
            max(
                0,
                sum(map(is_negation, self.heard[b + 1 : d]))
                - sum(map(is_negation, self.said[a + 1 : c])),
            )
            for (a, b), (c, d) in pairwise(self.ties)
        )


def _qualifiers(items: Sequence[Item], place: range) -> set[str]:
    def number_from(at: int, step: int) -> bool:
        while _at(items, at).readings[0] in _LINKS and abs(at - place.start) < len(place) + 3:
            at += step
        return bool(_at(items, at).digits) or _at(items, at).readings[0] in _FRACTIONS

    after, further = _at(items, place.stop), _at(items, place.stop + 1)
    found = {
        "before": items[place.start].digits and number_from(place.start - 1, -1),
        "after": items[place.stop - 1].digits and number_from(place.stop, 1),
        "per": "per" in after.readings and not _BASES.isdisjoint(further.readings),
        "not": is_negation(after),
        "opposite": _at(items, place.start - 1).readings[0] == "non",
    }
    return {name for name, holds in found.items() if holds}
