"""scores.parquet: a row for every planned task."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import pyarrow as pa

from earwitness import languages
from earwitness.rows import Clip, Outcome
from earwitness.scoring.align import Counts, count_edits
from earwitness.text.standard import standard

CELL_KEYS = (
    "corpus",
    "language",
    "split",
    "reference_kind",
    "system",
    "mode",
    "condition",
    "delivery",
)
COUNTS = (*Counts._fields, "errors", "reference_length")
SCHEMA = pa.schema(
    {
        **dict.fromkeys(CELL_KEYS, pa.string()),
        "clip": pa.string(),
        "repeat": pa.int64(),
        "state": pa.string(),
        "error": pa.string(),
        "speaker": pa.string(),
        "speech_expected": pa.bool_(),
        "duration_s": pa.float64(),
        "reference": pa.string(),
        "hypothesis": pa.string(),
        **{f"{unit}_{name}": pa.int64() for unit in ("word", "char") for name in COUNTS},
        "detected_language": pa.string(),
        "language_correct": pa.bool_(),
        "false_speech": pa.bool_(),
        "latency_s": pa.float64(),
        "model": pa.string(),
        "transcribed_at": pa.string(),
        "audio_sha256": pa.string(),
        "reference_sha256": pa.string(),
        "receipt_key": pa.string(),
        "receipt_sha256": pa.string(),
    }
)


def score_tasks(system: str, clips: Sequence[Clip], outcomes: Sequence[Outcome]) -> pa.Table:
    by_id = {clip.id: clip for clip in clips}
    normalizer = cache(standard)
    detects = any(outcome.detected_language for outcome in outcomes)
    rows = []
    for outcome in outcomes:
        clip = by_id[outcome.clip]
        row = _facts(system, clip, outcome)
        rows.append(row)
        if outcome.state not in ("completed", "failed"):
            continue
        normalize = normalizer(clip.language)
        hypothesis = normalize(outcome.text or "")
        if clip.reference is not None:
            reference = normalize(clip.reference)
            row |= _counts("word", count_edits(reference.split(), hypothesis.split()))
            row |= _counts("char", count_edits(reference, hypothesis))
        if not clip.speech_expected:
            row["false_speech"] = bool(hypothesis) if outcome.state == "completed" else None
        # No answer is a wrong answer, unless the system never names a language.
        elif detects and outcome.mode == "auto" and clip.language != languages.UNKNOWN:
            detected = languages.base(outcome.detected_language or "")
            row["language_correct"] = detected == languages.base(clip.language)
    return pa.Table.from_pylist(rows, SCHEMA)


def _facts(system: str, clip: Clip, outcome: Outcome) -> dict[str, Any]:
    facts = {"system": system, "condition": "clean", "delivery": "batch", "repeat": 0}
    for source in (clip, outcome):
        facts |= {name: getattr(source, name) for name in SCHEMA.names if hasattr(source, name)}
    return facts | {"hypothesis": outcome.text}


def _counts(unit: str, counts: Counts) -> dict[str, int]:
    errors = counts.substitutions + counts.deletions + counts.insertions
    values = (*counts, errors, sum(counts) - counts.insertions)
    return {f"{unit}_{name}": value for name, value in zip(COUNTS, values, strict=True)}
