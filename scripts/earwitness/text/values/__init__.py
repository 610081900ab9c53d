"""English as values: amounts, times, dates, money, units and negation, however they are written."""

from collections.abc import Iterator
from dataclasses import replace

from earwitness.text.items import Item
from earwitness.text.values import words
from earwitness.text.values.dates import with_dates
from earwitness.text.values.quantities import quantity
from earwitness.text.values.tokens import Tokens


def english_items(text: str) -> list[Item]:
    return with_dates(list(_glued(list(_items(Tokens(text))), text)), text)


def _items(tokens: Tokens) -> Iterator[Item]:
    at = 0
    while at < len(tokens):
        if found := quantity(tokens, at):
            items, at = found
            yield from items
        elif tokens[at - 1] in ("per", "/") and tokens[at] in words.UNITS:
            yield Item(*tokens.span(at, at + 1), words.spellings(tokens[at], words.UNITS))
            at += 1
        else:
            yield from (Item(*tokens.span(at, at + 1), r) for r in words.readings(tokens[at]))
            at += 1


def _glued(items: list[Item], text: str) -> Iterator[Item]:
    """Such as `B72`, `dev_user` and `10.0.0.1`. A number is not glued to its unit."""
    for index, item in enumerate(items):
        around = items[max(0, index - 2) : index + 2]
        before = items[index - 1] if index else None
        touches = bool(before and before.end == item.start) and text[item.start].isalnum()
        is_code = touches and text[item.start - 1].isalnum() and not words.is_measure(item)
        is_linked = before and "underscore" in (before.readings[0], item.readings[0])
        is_dotted = any(
            a.digits and dot.readings[0] == "dot" and b.digits and item is not a
            for a, dot, b in zip(around, around[1:], around[2:], strict=False)
        )
        yield replace(item, glued=True) if is_code or is_linked or is_dotted else item
