"""Results for saved transcripts: join, count and pool them, and say what did not fit."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import pyarrow as pa
import regex

from earwitness import languages
from earwitness.errors import InputError, counted, some
from earwitness.report.results import Report, results
from earwitness.scoring.batches import count_systems
from earwitness.scoring.rules import Counting, Pooling
from earwitness.scoring.tasks import COLUMNS
from earwitness.text.labels import DOUBTS
from earwitness.text.standard import UNSPACED
from earwitness.transcripts.join import Joined, join
from earwitness.transcripts.saved import Saved, Transcripts


def score_saved(
    reference: Transcripts,
    systems: Mapping[str, Transcripts],
    language: str,
    counting: Counting,
    pooling: Pooling,
    processes: int = 1,
) -> tuple[Report, pa.Table]:
    """`language` is for the references that name none."""
    if all(entry.ignored for entry in reference.entries):
        raise InputError(f"{reference} holds no references.")
    joined = join(reference, systems)
    by_language = defaultdict(list)
    for index, entry in enumerate(joined.references):
        by_language[entry.language or language].append(index)
    parts = [
        part for item in by_language.items() for part in _scores(joined, *item, counting, processes)
    ]
    scores = pa.concat_tables(parts)

    report = results(scores, counting, pooling)
    missing = {
        name: [
            entry.id for entry, text in zip(joined.references, texts, strict=True) if text is None
        ]
        for name, texts in joined.hypotheses.items()
    }
    report["inputs"] = {
        "reference": _described(reference),
        "systems": {
            name: {
                **_described(system),
                "missing": missing[name],
                "unknown": joined.unknown.get(name, []),
            }
            for name, system in systems.items()
        },
    }
    unlabelled = [joined.references[index] for index in by_language.get(languages.UNKNOWN, ())]
    report["warnings"][:0] = [
        *joined.warnings,
        *_gaps(missing, joined),
        *_transcript_doubts(joined, systems),
        *_doubts(joined.references, unlabelled),
    ]
    return report, scores


def _described(source: Transcripts) -> dict[str, str | None]:
    return {"path": str(source.path) if source.format else None, "format": source.format or None}


def _scores(
    joined: Joined, language: str, indices: list[int], counting: Counting, processes: int
) -> Iterator[pa.Table]:
    entries = [joined.references[index] for index in indices]
    shared = {
        "language": pa.repeat(language, len(entries)),
        "clip": pa.array([entry.id for entry in entries], pa.string()),
        "speaker": pa.array([entry.speaker for entry in entries], pa.string()),
        "channel": pa.array(map(_channel, entries), pa.string()),
        "columns": pa.array([entry.columns for entry in entries], COLUMNS),
    }
    heard = [[texts[index] for index in indices] for texts in joined.hypotheses.values()]
    counted_rows = count_systems(
        [entry.text or "" for entry in entries],
        [entry.choices for entry in entries],
        [[text or "" for text in texts] for texts in heard],
        language,
        counting,
        processes,
    )
    for system, texts, counts in zip(joined.hypotheses, heard, counted_rows, strict=True):
        own = {
            "system": pa.repeat(system, len(entries)),
            "state": pa.array(["failed" if text is None else "completed" for text in texts]),
        }
        yield pa.table(shared | own | dict(zip(counts.column_names, counts.columns, strict=True)))


def _channel(entry: Saved) -> str | None:
    """One side of one recording, or a name such as a broadcaster's."""
    if entry.recording:
        return f"{entry.recording}#{entry.channel or 'A'}"
    return entry.channel if entry.channel and len(entry.channel) > 1 else None


def _gaps(missing: Mapping[str, list[str]], joined: Joined) -> Iterator[str]:
    for name, ids in missing.items():
        if ids:
            yield f"{name} lacks {counted(len(ids), 'transcript')} ({some(ids, 3)}), scored as deletions."
    for name, ids in joined.unknown.items():
        if ids:
            yield f"{name} has {counted(len(ids), 'id')} with no reference ({some(ids, 3)}), not scored."


def _transcript_doubts(joined: Joined, systems: Mapping[str, Transcripts]) -> Iterator[str]:
    references = joined.references
    for name, texts in joined.hypotheses.items():
        if systems[name].format == "table" and texts == [entry.text for entry in references]:
            yield (
                f"Every transcript of {name} is its reference, letter for letter. "
                "If its output is in another column, name that with `column`."
            )
        for what, holds in DOUBTS.items():
            if ids := [
                e.id for e, text in zip(references, texts, strict=True) if text and holds(text)
            ]:
                where = f"{counted(len(ids), 'transcript')} of {name} ({some(ids, 3)})"
                yield f"There seem to be {what} in {where}. They count as words."


def _doubts(references: Sequence[Saved], unlabelled: Sequence[Saved]) -> Iterator[str]:
    if empty := [entry.id for entry in references if not entry.text]:
        yield (
            f"{counted(len(empty), 'empty reference')} ({some(empty, 3)}), taken for silence: "
            "every word written there is an insertion."
        )
    for what, holds in DOUBTS.items():
        if ids := [entry.id for entry in references if entry.text and holds(entry.text)]:
            where = f"{counted(len(ids), 'reference')} ({some(ids, 3)})"
            yield f"There seem to be {what} in {where}. They count as words."
    sample = "".join((entry.text or "")[:200] for entry in unlabelled[:200])
    if len(regex.findall(UNSPACED, sample)) > len(sample) / 3:
        yield "This script has no spaces, so WER misleads. Give the `language`, and CER will lead."
