"""Which saved transcript belongs to which clip."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path, PurePosixPath

from earwitness.errors import InputError, some
from earwitness.formats.segments import Segment, clean_id
from earwitness.formats.transcripts import Saved

# A clip's id, and its audio.
Target = tuple[str, Segment]
# Times are written with two decimals or more.
_SAME_TIME_S = 0.011


def match(path: Path, saved: Sequence[Saved], clips: Sequence[Target]) -> list[Saved | None]:
    """Each clip's transcript. Rows that name audio go by that, and others by their name."""
    by_audio = any(entry.segment for entry in saved)
    found = _by_audio(saved, clips) if by_audio else _by_name(path, saved, clips)
    uses = Counter(entry.id for entry in found if entry)
    if shared := [name for name, count in uses.items() if count > 1]:
        raise InputError(
            f"{path}: {some(shared, 3)} could each mean several clips. Name clips by their ids; "
            "if corpora share ids, keep a file for each and put {corpus} in `path`."
        )
    if not uses:
        raise InputError(
            f"{path} names no clip of the study. Its ids look like "
            f"{some([entry.id for entry in saved], 2) or 'nothing'}; the clips' look like "
            f"{some([name for name, _ in clips], 2)}."
        )
    return found


def _file(segment: Segment) -> PurePosixPath:
    return PurePosixPath(clean_id(segment.file).replace("\\", "/"))


def _by_name(path: Path, saved: Sequence[Saved], clips: Sequence[Target]) -> list[Saved | None]:
    """By id, or by the audio file's stem or name if more of the rows are known that way."""
    entries = {entry.id: entry for entry in saved}
    audio = [_file(segment) for _, segment in clips]
    readings = [
        [entries.get(name) for name, _ in clips],
        [entries.get(file.stem) for file in audio],
        [entries.get(file.name) for file in audio],
    ]
    known = [len({entry.id for entry in reading if entry}) for reading in readings]
    if path.is_dir() and known[0] == known[1] and readings[0] != readings[1]:
        raise InputError(
            f"{path}: its files could be named after the clips' ids or after their audio, which "
            "differ. Save the transcripts as one table with an `id` or an `audio` column."
        )
    return readings[known.index(max(known))]


def _by_audio(saved: Sequence[Saved], clips: Sequence[Target]) -> list[Saved | None]:
    """The same span of a file with the same stem, since the files may have been moved or converted."""
    index = defaultdict(list)
    for entry in saved:
        if entry.segment:
            key = _file(entry.segment).stem, entry.segment.channel, int(entry.segment.start_s or 0)
            index[key].append((entry.segment, entry))

    def find(clip: Segment) -> Saved | None:
        file, start = _file(clip), clip.start_s or 0
        rows = [
            (_folders_shared(file, _file(segment)), entry)
            for second in {int(start - _SAME_TIME_S), int(start + _SAME_TIME_S)}
            for segment, entry in index.get((file.stem, clip.channel, second), ())
            if abs((segment.start_s or 0) - start) < _SAME_TIME_S
            and not (
                segment.end_s and clip.end_s and abs(segment.end_s - clip.end_s) > _SAME_TIME_S
            )
        ]
        nearest = [entry for shared, entry in rows if shared == max(n for n, _ in rows)]
        return nearest[0] if len(nearest) == 1 else None

    return [find(segment) for _, segment in clips]


def _folders_shared(a: PurePosixPath, b: PurePosixPath) -> int:
    pairs = zip(reversed(a.parent.parts), reversed(b.parent.parts), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
