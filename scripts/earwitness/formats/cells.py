"""The values inside cells, as people type them."""

import json
import math
import re
import unicodedata
from collections.abc import Collection
from contextlib import suppress
from typing import TypeVar, cast

from earwitness.errors import InputError, suggestion
from earwitness.formats.columns import column_name
from earwitness.timeline import Word

T = TypeVar("T", bound=str)
_TRUTH = {"true": True, "yes": True, "y": True, "1": True, "1.0": True}
_TRUTH |= {"false": False, "no": False, "n": False, "0": False, "0.0": False}
_PLAIN_SECONDS = re.compile(r"\d{1,8}(\.\d*)?")
_SIDES = {"left": 0, "l": 0, "a": 0, "right": 1, "r": 1, "b": 1}


def seconds(cell: str) -> float:
    """`62.5`, `62,5`, `1:02.5` or `0:01:02,500`."""
    if _PLAIN_SECONDS.fullmatch(cell):
        return float(cell)
    text = unicodedata.normalize("NFKC", cell).removesuffix("s").strip()
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise InputError(
            f"`{cell}` could be {text.replace(',', '')} or {text.replace(',', '.')} seconds. "
            "Write it one of those ways."
        )
    try:
        parts = [float(part) for part in text.replace(",", ".").split(":")]
    except ValueError:
        parts = [math.nan]
    if len(parts) > 3 or not all(0 <= part < 1e9 for part in parts):
        raise InputError(f"`{cell}` is not a time. Give seconds from the start, such as 62.5.")
    return float(sum(part * 60**place for place, part in enumerate(reversed(parts))))


def truth(cell: str) -> bool:
    if cell.casefold() not in _TRUTH:
        raise InputError(f"`{cell}` is neither true nor false. Write one of those.")
    return _TRUTH[cell.casefold()]


def choice(cell: str, valid: Collection[T]) -> T:
    if (name := column_name(cell)) not in valid:
        raise InputError(f"`{cell}` is not allowed. {suggestion(name, valid)}")
    return cast(T, name)


def channel(cell: str) -> int:
    # Lhotse lists even a single channel.
    cell = cell.strip('["]')
    if cell.casefold() in _SIDES:
        return _SIDES[cell.casefold()]
    if not re.fullmatch(r"\d{1,3}(\.0+)?", cell):
        raise InputError(
            f"`{cell}` is not an audio channel. Write left, right or a number from 0; "
            "if the column means something else, rename it."
        )
    return int(float(cell))


def label(column: str, cell: str) -> str:
    """A cell as a slice names it: an audio channel goes by its number, however it was written."""
    if column == "channel":
        with suppress(InputError):
            return str(channel(cell))
    return cell


def words(cell: str) -> list[Word]:
    try:
        parsed = [
            Word(
                str(item["word"] if "word" in item else item["text"]),
                round(seconds(str(item["start"])) * 1000),
                round(seconds(str(item["end"])) * 1000),
                speaker=None if item.get("speaker") is None else str(item["speaker"]),
            )
            for item in json.loads(cell)
        ]
    except (json.JSONDecodeError, KeyError, TypeError):
        raise InputError(
            'word times look like [{"word": "yes", "start": 0.2, "end": 0.5}], in seconds from '
            "the clip's start. If the column means something else, rename it."
        ) from None
    if any((word.end_ms or 0) < (word.start_ms or 0) for word in parsed):
        raise InputError("a word ends before it starts. `end` is a time, not a duration.")
    return parsed
