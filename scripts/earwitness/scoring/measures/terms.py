"""Whether each key term survived, as written and as a value."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Literal

import pyarrow as pa

from earwitness.annotations import Term
from earwitness.scoring.align import hits
from earwitness.scoring.measures.base import Counts, Measure, Pair
from earwitness.scoring.rate import Rate, share_of_clips
from earwitness.text.items import Item, places_of
from earwitness.text.normalizers import normalizer
from earwitness.text.terms import has_values, items_of, occurrences, without_article
from earwitness.text.values.words import NEGATIONS

Verdict = Literal["strict", "canonical", "wrong_value", "missing"]
# Here 1.10 is not 1.1.
_SYMBOLS = ("code", "digit_sequence", "username", "ssid")
_MAX_WRITTEN = 200


@dataclass(frozen=True, slots=True)
class Finding:
    """What became of one occurrence of a term."""

    term: str
    category: str | None
    verdict: Verdict
    # What stands in its place.
    written: str


class _Texts:
    """A reference and a transcript, tied together wherever they agree."""

    def __init__(self, reference: str, hypothesis: str, language: str) -> None:
        self.hypothesis, self.language = hypothesis, language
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

    def matches(self, term: Term, place: range) -> Iterator[range]:
        # Without punctuation, a number runs into the one that the reference has beside it.
        firsts = [place.start, *([place.start - 1] * self._is_number(place.start - 1))]
        stops = [place.stop, *([place.stop + 1] * self._is_number(place.stop))]
        for wider in (range(first, stop) for first in firsts for stop in stops):
            wanted = self.said[wider.start : wider.stop]
            for found in places_of(wanted, self.heard, self.window(wider, 1)):
                own = self.heard[found.start : found.stop]
                if term.category not in _SYMBOLS or _digits(wanted) == _digits(own):
                    yield found

    def _is_number(self, index: int) -> bool:
        return 0 <= index < len(self.said) and bool(self.said[index].digits)

    def written(self, place: range) -> str:
        items = self.heard[place.start : place.stop]
        if not items:
            return ""
        start = min(edge for item in items for edge in (item.start, *item.joints))
        return self.hypothesis[start : max(item.end for item in items)]

    def invented_negations(self) -> int:
        def negations(items: Sequence[Item]) -> int:
            return sum(item.readings[0] in NEGATIONS for item in items)

        return sum(
            max(0, negations(self.heard[b + 1 : d]) - negations(self.said[a + 1 : c]))
            for (a, b), (c, d) in zip(self.ties, self.ties[1:], strict=False)
        )


def _digits(items: Sequence[Item]) -> str:
    return "".join(item.digits for item in items).replace(".", "")


def findings(
    reference: str, hypothesis: str, terms: Sequence[Term], language: str
) -> list[Finding]:
    """One for each time that the reference has a term, in its order."""
    return list(_findings(_Texts(reference, hypothesis, language), reference, terms))


def _findings(texts: _Texts, reference: str, terms: Sequence[Term]) -> Iterator[Finding]:
    places: dict[range, Term] = {}
    for term in terms:
        for place in occurrences(term.text, reference, texts.language):
            places.setdefault(place, term)
    # Where the last hit ends on each side. A later term must come after it, unless the two overlap.
    said_to = heard_to = 0
    for place, term in sorted(places.items(), key=lambda entry: (entry[0].start, entry[0].stop)):
        unused = (
            m for m in texts.matches(term, place) if m.start >= heard_to or place.start < said_to
        )
        if found := next(unused, None):
            written = texts.written(found)
            verdict: Verdict = (
                "strict" if _has_words(written, term, texts.language) else "canonical"
            )
            has_joined = any(item.joints[2:] for item in texts.heard[found.start : found.stop])
            said_to = max(said_to, place.stop + has_joined)
            heard_to = max(heard_to, found.stop)
        else:
            window = texts.window(place, 0)
            written = texts.written(window)
            verdict = _failure(
                texts.said[place.start : place.stop], texts.heard[window.start : window.stop]
            )
        yield Finding(term.text, term.category, verdict, written[:_MAX_WRITTEN])


def _has_words(written: str, term: Term, language: str) -> bool:
    if not has_values(language):
        return True
    normalize = normalizer("standard", language)
    words, within = (
        normalize(text).replace("'", " ") for text in (without_article(term.text), written)
    )
    return f" {words} " in f" {within} "


def _failure(wanted: Sequence[Item], instead: Sequence[Item]) -> Verdict:
    """A wrong value is another thing of the same kind, which a reader would believe."""
    for is_kind in (lambda item: item.readings[0] in NEGATIONS, lambda item: item.digits):
        if any(map(is_kind, wanted)):
            return "wrong_value" if any(map(is_kind, instead)) else "missing"
    return "wrong_value" if instead else "missing"


def _count(pair: Pair) -> Counts:
    if not pair.annotations.terms:
        return {}
    texts = _Texts(pair.reference, pair.hypothesis, pair.language)
    found = list(_findings(texts, pair.reference, pair.annotations.terms))
    counts: Counts = {"terms": list(map(asdict, found)), **_tally(found, "")}
    for category in {finding.category for finding in found} - {None}:
        counts |= _tally([f for f in found if f.category == category], f"/{category}")
    if has_values(pair.language) and not pair.failed:
        counts["invented_negation"] = texts.invented_negations() > 0
    return counts


def _tally(found: Sequence[Finding], part: str) -> Counts:
    verdicts = Counter(finding.verdict for finding in found)
    return {
        f"terms_total{part}": len(found),
        f"terms_strict{part}": verdicts["strict"],
        f"terms_canonical{part}": verdicts["strict"] + verdicts["canonical"],
        f"terms_wrong_value{part}": verdicts["wrong_value"],
        f"terms_missing{part}": verdicts["missing"],
    }


def _recall(name: str, *more: str) -> Rate:
    counts = {"hits": name, "total": "terms_total"} | {kind: f"terms_{kind}" for kind in more}
    return Rate(name, ("terms_total",), counts, better=1, share=True)


FINDINGS = pa.list_(
    pa.struct(dict.fromkeys(["term", "category", "verdict", "written"], pa.string()))
)
TERMS = Measure(
    _count,
    {
        "terms": FINDINGS,
        **dict.fromkeys(_tally([], ""), pa.int64()),
        "invented_negation": pa.bool_(),
    },
    {
        "terms_canonical": _recall("terms_canonical", "wrong_value", "missing"),
        "terms_strict": _recall("terms_strict"),
        "invented_negations": share_of_clips("invented_negation"),
    },
)
