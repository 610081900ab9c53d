"""`source: bundle`: a corpus as another study collected it."""

from dataclasses import replace
from pathlib import Path

from earwitness.corpus.source import Whole
from earwitness.evidence import Evidence, Record, read_record
from earwitness.rows import About, Clip
from earwitness.study.keys import ExistingPath
from earwitness.watch import Watch


class PackedCorpus(Record, frozen=True):
    about: About
    clips: list[Clip]


class BundledCorpus(Whole, frozen=True):
    path: ExistingPath


def unpack(
    path: Path, corpus: str, condition: str, evidence: Evidence, watch: Watch
) -> tuple[list[Clip], About]:
    packed = read_record(watch(path), PackedCorpus)
    for clip in packed.clips:
        for audio in clip.audio_files:
            watch(evidence.audio(audio))
    return [replace(c, corpus=corpus, condition=condition) for c in packed.clips], dict(
        packed.about
    )
