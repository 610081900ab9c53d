"""`source: bundle`: a corpus as another study collected it."""

from dataclasses import replace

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

    def unpack(self, name: str, evidence: Evidence, watch: Watch) -> tuple[list[Clip], About]:
        packed = read_record(watch(self.path), PackedCorpus)
        for clip in packed.clips:
            for audio in clip.audio_files:
                watch(evidence.audio(audio))
        return [replace(clip, corpus=name) for clip in packed.clips], dict(packed.about)
