"""Saved transcripts."""

from dataclasses import dataclass, replace
from pathlib import Path

from earwitness import files, languages
from earwitness.errors import InputError, refuse_if_any
from earwitness.formats import cells, columns
from earwitness.formats.delimited import tab_separated
from earwitness.formats.plain import keyed_lines, read_text
from earwitness.formats.read import read_table
from earwitness.formats.segments import Segment, cell, clean_id, default_ids, segment_of
from earwitness.formats.table import NoHeader, Table, from_rows
from earwitness.rows import Word


@dataclass(frozen=True, slots=True)
class Saved:
    id: str
    place: str
    # None if the row is there but holds no transcript, as after an error.
    text: str | None
    # Set if the row names its audio and has no id of its own.
    segment: Segment | None = None
    words: list[Word] | None = None
    detected_language: str | None = None


def read_transcripts(path: Path, column: str | None = None) -> list[Saved]:
    entries = _entries(path, column)
    by_id: dict[str, Saved] = {}
    problems = [
        f"{saved.place}: the id `{saved.id}` is also at {first.place}. Keep one."
        for saved in entries
        if (first := by_id.setdefault(saved.id, saved)) is not saved
    ]
    refuse_if_any(path, problems)
    return entries


def _entries(path: Path, column: str | None) -> list[Saved]:
    if path.is_dir():
        texts = [file for file in files.below(path) if file.suffix.lower() == ".txt"]
        ids = default_ids([Segment(str(file.relative_to(path))) for file in texts])
        return [Saved(i, f.name, read_text(f).strip()) for i, f in zip(ids, texts, strict=True)]
    if path.suffix in ("", ".text"):
        return [Saved(clean_id(key), f"line {n}", text) for n, key, text in keyed_lines(path)]
    names = (columns.column_name(column),) if column else columns.HYPOTHESIS + columns.TEXT
    try:
        return _rows(read_table(path, names), names)
    except NoHeader:
        if column or path.suffix.lower() not in (".tsv", ".txt"):
            raise
        rows = tab_separated(path, read_text(path), 0)
        if max((len(cells) for _, cells in rows), default=0) != 2:
            raise
        return _rows(from_rows(path, ["id", "text"], rows), names)


def _rows(table: Table, names: tuple[str, ...]) -> list[Saved]:
    if not table.present(columns.ID + columns.AUDIO):
        raise InputError(f"{table.path} needs an `id` or `audio` column to tell the clips apart.")
    found = table.present(names)
    if len(found) > 1 and found[0] not in columns.HYPOTHESIS:
        raise InputError(
            f"{table.path}: any of {', '.join(found)} could hold the transcripts. "
            "Name one with `column`."
        )
    ids = table.column(columns.ID)
    by_audio = bool(table.present(columns.AUDIO)) and not all(ids)
    saved, problems = [], []
    for index, text in enumerate(table.column(names)):
        try:
            if not (by_audio or ids[index]):
                raise InputError("the id is blank. Give one, or remove the row.")
            entry = Saved(
                clean_id(ids[index] or ""),
                table.place(index),
                text if table.has_nulls else text or "",
                segment_of(table, index, columns.AUDIO) if by_audio else None,
                cell(table, index, ["pred_words"], cells.words),
                cell(table, index, ["detected_language"], languages.canonical),
            )
            saved.append(entry)
        except InputError as error:
            problems.append(f"{table.place(index)}: {error}")
    refuse_if_any(table.path, problems)
    if not by_audio:
        return saved
    defaults = default_ids([entry.segment for entry in saved if entry.segment])
    return [replace(entry, id=name) for entry, name in zip(saved, defaults, strict=True)]
