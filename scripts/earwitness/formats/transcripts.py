"""Saved transcripts by clip id."""

from dataclasses import dataclass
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
    place: str
    text: str
    words: list[Word] | None = None
    detected_language: str | None = None


def read_transcripts(path: Path) -> dict[str, Saved]:
    transcripts: dict[str, Saved] = {}
    problems = []
    for name, saved in _entries(path):
        first = transcripts.setdefault(clean_id(name), saved)
        if first is not saved:
            problems.append(f"{saved.place}: the id `{name}` is also at {first.place}. Keep one.")
    refuse_if_any(path, problems)
    return transcripts


def _entries(path: Path) -> list[tuple[str, Saved]]:
    if path.is_dir():
        texts = [file for file in files.below(path) if file.suffix.lower() == ".txt"]
        ids = default_ids([Segment(str(file.relative_to(path))) for file in texts])
        return [(i, Saved(f.name, read_text(f).strip())) for i, f in zip(ids, texts, strict=True)]
    if not path.suffix:
        return [(key, Saved(f"line {n}", text)) for n, key, text in keyed_lines(path)]
    try:
        return _rows(read_table(path, columns.HYPOTHESIS + columns.REFERENCE))
    except NoHeader:
        if path.suffix.lower() not in (".tsv", ".txt"):
            raise
        rows = tab_separated(path, read_text(path), 0)
        if max((len(cells) for _, cells in rows), default=0) != 2:
            raise
        return _rows(from_rows(path, ["id", "text"], rows))


def _rows(table: Table) -> list[tuple[str, Saved]]:
    if not table.present(columns.ID + columns.AUDIO):
        raise InputError(f"{table.path} needs an `id` or `audio` column to tell the clips apart.")
    texts = table.column(columns.HYPOTHESIS + columns.REFERENCE)
    ids = table.column(columns.ID)
    saved, segments, problems = [], [], []
    for index, text in enumerate(texts):
        try:
            if table.present(columns.AUDIO) and not all(ids):
                segments.append(segment_of(table, index, columns.AUDIO))
            elif not ids[index]:
                raise InputError("the id is blank. Give one, or remove the row.")
            words = cell(table, index, ["pred_words"], cells.words)
            language = cell(table, index, ["detected_language"], languages.canonical)
            saved.append(Saved(table.place(index), text or "", words, language))
        except InputError as error:
            problems.append(f"{table.place(index)}: {error}")
    refuse_if_any(table.path, problems)
    defaults = default_ids(segments)
    return [(ids[index] or defaults[index], entry) for index, entry in enumerate(saved)]
