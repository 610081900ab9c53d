"""Text files: Kaldi's `id words`, a transcript a line, or one transcript in all."""

import re
from pathlib import Path

from earwitness.formats.plain import keyed_lines, read_text
from earwitness.formats.segments import clean_id
from earwitness.transcripts.saved import Reading, Saved, Transcripts, whole


def read_kaldi(path: Path, reading: Reading) -> Transcripts:
    beside = path.with_name("utt2spk")
    speakers = {key: value for _, key, value in keyed_lines(beside)} if beside.exists() else {}
    name = path.name
    entries = [
        Saved(clean_id(key), f"{name}, line {number}", text, speaker=speakers.get(key))
        for number, key, text in keyed_lines(path)
    ]
    return Transcripts(path, "kaldi", entries)


def read_lines(path: Path, reading: Reading) -> Transcripts:
    """A blank line is an empty transcript, so none is skipped."""
    lines, name = read_text(path).removesuffix("\n").split("\n"), path.name
    entries = [Saved(str(n), f"{name}, line {n}", line.strip()) for n, line in enumerate(lines, 1)]
    return Transcripts(path, "lines", entries, "row")


def read_whole(path: Path, reading: Reading) -> Transcripts:
    return Transcripts(path, "whole", [whole(path, read_text(path).strip())], "file")


def start_with_ids(lines: list[str]) -> bool:
    """Whether every line starts with something that nobody would say, such as `utt_01`."""
    if all(re.match(r"\S+ *\t", line) or len(line.split()) == 1 for line in lines):
        return any("\t" in line for line in lines) or all(map(_looks_like_id, lines))
    firsts = [line.split()[0] for line in lines]
    numbered = len(lines) > 1 and all(first.isdigit() for first in firsts)
    return numbered or all(map(_looks_like_id, firsts))


def _looks_like_id(word: str) -> bool:
    return bool(
        re.fullmatch(r"[\w./#@:-]+", word, re.ASCII) and re.search(r"_|[a-zA-Z.-]\d|\.wav", word)
    )
