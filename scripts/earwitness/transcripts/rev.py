"""Rev's `.nlp`, one token a line, and its `.norm.json` of accepted spoken forms."""

import json
import re
from collections.abc import Callable
from itertools import groupby
from pathlib import Path

from earwitness.errors import InputError
from earwitness.formats.cells import seconds
from earwitness.formats.columns import column_name
from earwitness.formats.plain import read_text
from earwitness.rows import Choices, Word
from earwitness.transcripts.saved import Reading, Transcripts, whole

_TAG_ID = re.compile(r"(\d+):")


def _columns(path: Path) -> Callable[[str], list[str]]:
    text = read_text(path)
    heading, *lines = [line for line in text.split("\n") if line.strip("| \t")] or [""]
    header = [column_name(name) for name in heading.rstrip("| ").split("|")]
    if "token" not in header:
        raise InputError(f"{path} must start with a header such as token|speaker|ts|endTs|tags.")
    width = len(header)
    for index, line in enumerate(lines):
        if line.count("|") != width - 1:
            if any(map(str.strip, (fields := line.split("|"))[width:])):
                number = text.split("\n").index(line) + 1
                raise InputError(
                    f"{path}, line {number} has more fields than the header. Remove a `|`."
                )
            lines[index] = "|".join((fields + [""] * width)[:width])
    # One flat list, since a list for each of 100,000 tokens takes longer than scoring them.
    cells = "|".join(lines).split("|") if lines else []
    return lambda name: cells[header.index(name) :: width] if name in header else [""] * len(lines)


def read_nlp(path: Path, reading: Reading) -> Transcripts:
    column = _columns(path)
    tokens = column("token")
    entry = whole(path, " ".join(tokens))
    starts, ends = column("ts"), column("endts")
    if reading.word_times and tokens and all(map(str.strip, starts + ends)):
        try:
            entry.words = [
                Word(token.strip(), round(seconds(start) * 1000), round(seconds(end) * 1000))
                for token, start, end in zip(tokens, starts, ends, strict=True)
            ]
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
    result = Transcripts(path, "nlp", [entry], "file")
    if reading.reference and (forms := reading.alternatives):
        forms = forms / f"{path.stem}.norm.json" if forms.is_dir() else forms
        if forms.exists():
            entry.choices = _choices(tokens, column("tags"), _spoken_forms(forms))
        else:
            result.warnings.append(f"There is no {forms}, so {path.name} is scored as written.")
    return result


def _spoken_forms(path: Path) -> dict[str, list[str]]:
    try:
        return {
            tag: [" ".join(candidate["verbalization"]) for candidate in span["candidates"]]
            for tag, span in json.loads(read_text(path)).items()
        }
    except (json.JSONDecodeError, KeyError, TypeError, AttributeError):
        raise InputError(
            f"{path} is not a Rev normalisation file, which looks like "
            '{"0": {"candidates": [{"verbalization": ["twenty", "twenty"]}]}}.'
        ) from None


def _choices(tokens: list[str], tags: list[str], forms: dict[str, list[str]]) -> Choices:
    ids = [match[1] if (match := _TAG_ID.search(tag)) and match[1] in forms else "" for tag in tags]
    return [
        [" ".join(token for token, _ in span), *forms.get(tag, ())]
        for tag, span in groupby(zip(tokens, ids, strict=True), key=lambda pair: pair[1])
    ]
