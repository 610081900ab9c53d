"""Decode any media file to blocks of float samples, without holding it in memory."""

from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np
import soundfile
from numpy.typing import NDArray

from earwitness.errors import InputError

BLOCK_FRAMES = 65_536
# The sample rate, and samples shaped (channels, frames). A stream may change either midway.
Block = tuple[int, NDArray[np.float32]]
# These name other files, whose bytes the source hash would not cover.
_PLAYLISTS = {"concat", "dash", "hls", "imf"}


class Decoder:
    """Iterate over it for the blocks; `name` and `flags` are complete afterwards.

    PyAV comes first because libsndfile silently stops early in VBR MP3 without a length header,
    in chained Ogg and in WAV whose header says zero bytes.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.name = ""
        self.flags: set[str] = set()

    def __iter__(self) -> Iterator[Block]:
        for read in (self._with_pyav, self._with_soundfile):
            empty = True
            try:
                for block in read():
                    empty = False
                    yield block
            except (av.FFmpegError, soundfile.SoundFileError, TypeError):
                if not empty:
                    self.flags.add("damaged")
            if not empty:
                return
            self.flags.clear()
        raise InputError(
            "no audio could be decoded from it. Check that it plays, or convert it to WAV or FLAC."
        )

    def _with_pyav(self) -> Iterator[Block]:
        self.name = f"av {av.__version__} (FFmpeg {av.ffmpeg_version_info})"
        with av.open(
            f"file:{self.path.absolute()}",
            options={"protocol_whitelist": "file"},
            metadata_errors="ignore",
        ) as container:
            if container.format.name in _PLAYLISTS:
                raise InputError("it is a playlist. Name the audio file itself.")
            if len(container.streams.audio) > 1:
                self.flags.add("several_tracks")
            layout, converter = None, None
            for frame in self._frames(container):
                if layout != (new := (frame.format.name, frame.layout.name, frame.sample_rate)):
                    yield from _converted(converter, None)
                    layout, converter = new, av.AudioResampler("flt", frame_size=BLOCK_FRAMES)
                frame.pts = None
                yield from _converted(converter, frame)
            yield from _converted(converter, None)

    def _frames(self, container: av.container.InputContainer) -> Iterator[av.AudioFrame]:
        for stream in container.streams.audio[:1]:
            try:
                for packet in container.demux(stream):
                    try:
                        yield from stream.decode(packet)
                    except av.FFmpegError:
                        self.flags.add("damaged")
            except av.FFmpegError:
                self.flags.add("damaged")

    def _with_soundfile(self) -> Iterator[Block]:
        self.name = (
            f"soundfile {soundfile.__version__} (libsndfile {soundfile.__libsndfile_version__})"
        )
        with soundfile.SoundFile(self.path) as file:
            while len(block := file.read(BLOCK_FRAMES, dtype="float32", always_2d=True)):
                yield file.samplerate, block.T


def _converted(converter: av.AudioResampler | None, frame: av.AudioFrame | None) -> Iterator[Block]:
    for block in converter.resample(frame) if converter else ():
        samples = np.asarray(block.to_ndarray(), dtype=np.float32)
        yield block.sample_rate, samples.reshape(-1, block.layout.nb_channels).T
