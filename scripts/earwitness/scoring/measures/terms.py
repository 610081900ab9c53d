"""Whether each key term survived, as written and as a value."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Literal

import pyarrow as pa

from earwitness.annotations import Term
from earwitness.scoring.measures.base import Counts, Measure, Pair
from earwitness.scoring.measures.places import Texts, is_negation
from earwitness.scoring.rate import Rate, share_of_clips
from earwitness.text.items import Item
from earwitness.text.normalizers import normalizer
from earwitness.text.terms import has_values, occurrences, without_article

Verdict = Literal["strict", "canonical", "wrong_value", "missing"]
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


def findings(texts: Texts, reference: str, terms: Sequence[Term]) -> Iterator[Finding]:
    """One for each time that the reference has a term, in its order."""
    places: dict[range, Term] = {}
    for term in sorted(terms, key=lambda term: not term.category):
        for place in occurrences(term.text, reference, texts.language):
            places.setdefault(place, term)
    # Where the last hit ends on each side. A later term must come after it, unless the two overlap.
    said_to = heard_to = 0
    for place, term in sorted(places.items(), key=lambda entry: (entry[0].start, entry[0].stop)):
        unused = (
            m
            for m in texts.matches(place, term.category in _SYMBOLS)
            if m.start >= heard_to or place.start < said_to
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
    for is_kind in (is_negation, lambda item: item.digits):
        if any(map(is_kind, wanted)):
            return "wrong_value" if any(map(is_kind, instead)) else "missing"
    return "wrong_value" if instead else "missing"


def _count(pair: Pair) -> Counts:
    if not pair.annotations.terms:
        return {}
    texts = Texts(pair.reference, pair.hypothesis, pair.language)
    found = list(findings(texts, pair.reference, pair.annotations.terms))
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
