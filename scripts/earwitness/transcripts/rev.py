"""Rev's `.nlp`, one token a line, and its `.norm.json` of accepted spoken forms."""

import json
import re
from itertools import groupby
from pathlib import Path

from earwitness.errors import InputError
from earwitness.formats.cells import seconds
from earwitness.formats.columns import column_name
from earwitness.formats.plain import numbered_lines, read_text
from earwitness.rows import Choices, Word
from earwitness.transcripts.saved import Reading, Transcripts, whole

_TAG_ID = re.compile(r"(\d+):")


def read_nlp(path: Path, reading: Reading) -> Transcripts:
    lines = list(numbered_lines(read_text(path)))
    header = [column_name(name) for name in lines[0][1].split("|")] if lines else []
    if "token" not in header:
        raise InputError(f"{path} must start with a header such as token|speaker|ts|endTs|tags.")
    rows = [line.split("|") for _, line in lines[1:]]
    for (number, _), row in zip(lines[1:], rows, strict=True):
        if any(row[len(header) :]):
            raise InputError(
                f"{path}, line {number} has more fields than the header. Remove a `|`."
            )

    def column(name: str) -> list[str]:
        at = header.index(name) if name in header else len(header)
        return [row[at].strip() if at < len(row) else "" for row in rows]

    tokens = column("token")
    entry = whole(path, " ".join(tokens))
    starts, ends = column("ts"), column("endts")
    if rows and all(starts) and all(ends):
        try:
            entry.words = [
                Word(token, round(seconds(start) * 1000), round(seconds(end) * 1000))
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
