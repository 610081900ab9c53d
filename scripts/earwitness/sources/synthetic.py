"""`source: synthetic`: sentences, voiced by Piper."""

import wave
from collections.abc import Callable
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, model_validator

from earwitness import files, languages
from earwitness.corpus.source import Listed, Listing, split_name
from earwitness.errors import InputError
from earwitness.evidence import Evidence
from earwitness.formats import columns
from earwitness.formats.plain import numbered_lines, read_text, suffix_of
from earwitness.formats.read import read_table
from earwitness.formats.table import Table, from_rows
from earwitness.progress import Progress
from earwitness.resources import CONFIG
from earwitness.sources.local.manifest import Defaults, Manifest
from earwitness.study.keys import ExistingPath
from earwitness.transcripts.saved import Reading
from earwitness.transfer.weights import from_hub
from earwitness.watch import Watch

SENTENCES = CONFIG / "critical-information.tsv"
# Results on these sentences compare across users and releases only while they stay as they are.
SENTENCES_SHA256 = "d7cbc523eb21f003021869cf9e7c66bf4f3a0d5a452fe31f140671a8b29139f1"
MAX_CHARACTERS = 2000
_VOICES = "rhasspy/piper-voices"
_REVISION = "787e2bde51f316fdd6727dbe37b765f37c766413"


def _voice(name: str) -> str:
    locale, *rest = name.split("-")
    if len(rest) != 2 or "_" not in locale or "/" in name:
        raise ValueError(f"`{name}` is no name of a Piper voice, such as en_US-ljspeech-medium.")
    languages.canonical(locale)
    return name


class Synthetic(Listed, frozen=True):
    path: ExistingPath | None = None
    voice: Annotated[str, AfterValidator(_voice)] = "en_US-ljspeech-medium"
    revision: Annotated[str, Field(pattern=r"^[0-9a-f]{40}$")] = _REVISION
    split: Annotated[str, AfterValidator(split_name)] = "development"

    @model_validator(mode="after")
    def _speak_the_sentences_language(self) -> Self:
        if not (self.path or self.voice.startswith("en_")):
            raise ValueError("the built-in sentences are English. Name your own with `path`.")
        return self

    def listing(self, evidence: Evidence, watch: Watch) -> Listing:
        table, listing = self._sentences(watch), Listing()
        texts = table.column(columns.REFERENCE)
        # Piper reads `$25` as "dollar twenty five", so a row may spell out what is to be said.
        spoken = [a or b or "" for a, b in zip(table.column(["spoken"]), texts, strict=True)]
        for place, text, said in zip(table.places, texts, spoken, strict=True):
            if not (text and any(map(str.isalnum, said)) and len(said) <= MAX_CHARACTERS):
                listing.problems.append(
                    f"{place}: give it a `text` of up to {MAX_CHARACTERS:,} characters."
                )
        if listing.problems:
            return listing
        ids = [name or str(n) for n, name in enumerate(table.column(columns.ID), 1)]
        own: dict[str, Any] = {"id": ids, "audio": list(map(str, self._voiced(spoken, evidence)))}
        kept = {name: cells for name, cells in table.columns.items() if name not in _OF_RECORDINGS}
        language = languages.canonical(self.voice.partition("_")[0])
        defaults = Defaults(language, self.split, "synthetic", None, None)
        Manifest(
            replace(table, columns=kept | own), [evidence.root], defaults, Reading(True), watch
        ).add_to(listing)
        listing.candidates = [replace(clip, speaker=self.voice) for clip in listing.candidates]
        return listing

    def _sentences(self, watch: Watch) -> Table:
        path = watch(self.path or SENTENCES)
        if not self.path and files.hash_file(path) != SENTENCES_SHA256:
            raise InputError(f"{path} was changed. Restore it, and name your own copy with `path`.")
        if suffix_of(path) != ".txt":
            return read_table(path, columns.REFERENCE)
        lines = [(number, [line]) for number, line in numbered_lines(read_text(path))]
        if not lines:
            raise InputError(f"{path} is empty. Write one sentence a line.")
        return from_rows(path, ["text"], lines)

    def _voiced(self, texts: list[str], evidence: Evidence) -> list[Path]:
        """Each is kept as evidence, since another processor would give other samples."""
        keys = (files.hash_json(["piper", self.voice, self.revision, text]) for text in texts)
        paths = [evidence.path("speech", key, ".wav").absolute() for key in keys]
        if due := {
            path: text for path, text in zip(paths, texts, strict=True) if not path.exists()
        }:
            speak, progress = (
                self._loaded(),
                Progress(f"Voicing with {self.voice}", len(due), len(due)),
            )
            for path, text in due.items():
                with files.scratch_beside(path) as scratch:
                    with wave.open(str(scratch), "wb") as wav:
                        speak(text, wav)
                    files.keep(scratch, path)
                progress.advance(1)
        return paths

    def _loaded(self) -> Callable[[str, wave.Wave_write], object]:
        if not find_spec("piper"):
            raise InputError(
                "`source: synthetic` needs the `piper` extra, which is under the GPL: "
                "`pip install '.[piper]'` in a checkout."
            )
        import piper
        from huggingface_hub import hf_hub_download

        locale, name, quality = self.voice.split("-")
        stem = f"{locale.partition('_')[0]}/{locale}/{name}/{quality}/{self.voice}"
        with from_hub(
            f"The voice {self.voice}", "Check `voice`, `revision` and the connection.", InputError
        ):
            model, config = (
                hf_hub_download(_VOICES, stem + suffix, revision=self.revision)
                for suffix in (".onnx", ".onnx.json")
            )
        voice = piper.PiperVoice.load(model, config)
        # With no noise, the same text gives the same speech.
        steady = piper.SynthesisConfig(noise_scale=0, noise_w_scale=0, volume=0.7)
        return lambda text, wav: voice.synthesize_wav(text, wav, steady)


# A manifest of recordings can be voiced too, but these would not be true of the result.
_OF_RECORDINGS = {
    *columns.AUDIO, *columns.ID, *columns.START, *columns.END, *columns.SPEAKER, "channel", "duration",
    "words", "turns", "non_speech", "reference_kind", "speech_expected", "split", "licence", "license",
}  # fmt: skip
