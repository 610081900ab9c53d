"""Key terms: where one stands in its reference."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

import regex

from earwitness import languages
from earwitness.annotations import CATEGORIES, Term
from earwitness.errors import suggestion
from earwitness.text.items import Item, places_of, plain_items
from earwitness.text.normalizers import normalizer
from earwitness.text.values import english_items

# Raise it when some transcript would get another verdict on some term.
VERSION = 1
MAX_CHARACTERS = 500
_APOSTROPHE_IS_A_LETTER = {"be", "ha", "haw", "he", "so", "sw", "uk", "uz", "yi"}


def has_values(language: str) -> bool:
    return languages.base(language) == "en"


# A reference is read once for all its terms and systems.
@lru_cache(maxsize=64)
def items_of(text: str, language: str) -> list[Item]:
    if has_values(language):
        return english_items(text)
    cuts = languages.base(language) not in _APOSTROPHE_IS_A_LETTER
    return plain_items(text, normalizer("standard", language), cuts)


def without_article(term: str) -> str:
    """A capital A may be a code's, and `a hundred` is a number."""
    return regex.sub(r"^(?:[Tt]he|an?) (?!hundred|thousand|.{1,2}illion)(?=\w\w)", "", term)


def occurrences(term: str, reference: str, language: str) -> list[range]:
    """Among the reference's items."""
    items = items_of(reference, language)
    wanted = items_of(without_article(term) if has_values(language) else term, language)
    found: list[range] = []
    for place in places_of(wanted, items, range(len(items))):
        if not found or place.start >= found[-1].stop:
            found.append(place)
    return found or list(_by_its_letters(term, reference, items))


def _by_its_letters(term: str, reference: str, items: Sequence[Item]) -> Iterator[range]:
    """`fifteen mg` in `two fifteen mg tablets`, where it stands for all of the doubtful number."""
    pattern = r"\s+".join(map(re.escape, term.split()))
    for match in re.finditer(pattern, reference, re.IGNORECASE):
        inside = [n for n, i in enumerate(items) if i.start < match.end() and match.start() < i.end]
        edges = {edge for n in inside for edge in (items[n].start, items[n].end, *items[n].joints)}
        place = range(inside[0], inside[-1] + 1) if inside else range(0)
        is_cut = any(items[n].glued for n in (place.start, place.stop) if n < len(items))
        if edges.issuperset(match.span()) and not is_cut:
            yield place


def problems(terms: Sequence[Term], reference: str | None, language: str) -> Iterator[str]:
    for term in terms:
        if len(term.text) > MAX_CHARACTERS:
            yield f"a term is longer than {MAX_CHARACTERS} characters. Separate terms with `|`."
        elif not occurrences(term.text, reference or "", language):
            yield f"the term `{term.text}` is not in the reference. {_remedy(term, language)}"


def _remedy(term: Term, language: str) -> str:
    if not term.category and (prefix := regex.match(r"([\p{L}_ -]+):", term.text)):
        return f"`{prefix[1]}` is no category. {suggestion(prefix[1], CATEGORIES)}"
    if regex.search(r"[,;]\s", term.text):
        return "If these are several terms, separate them with `|`."
    if not has_values(language):
        return "Copy it from there, in whole words. Only English (`en`) has other forms of a value."
    return "Copy it from there, whole: part of a longer number or word does not count."
