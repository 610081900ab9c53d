"""Cells: the tasks that may be pooled with each other, and their metrics."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from earwitness import languages
from earwitness.rows import STATES
from earwitness.scoring.metrics import measure, metric_name
from earwitness.scoring.tasks import CELL_KEYS

Cell = dict[str, Any]


def groups(scores: pa.Table, keys: Sequence[str]) -> Iterator[tuple[dict[str, Any], pa.Table]]:
    """Each distinct combination of the keys with its rows, in order of first appearance."""
    numbered = scores.select(keys).append_column("row", pa.array(np.arange(len(scores))))
    grouped = numbered.group_by(keys, use_threads=False).aggregate([("row", "list")])
    members = [rows.values for rows in grouped["row_list"]]
    pairs = zip(grouped.select(keys).to_pylist(), members, strict=True)
    for values, rows in sorted(pairs, key=lambda pair: pair[1][0].as_py()):
        yield values, scores.take(rows)


def cells(scores: pa.Table) -> list[Cell]:
    return [_cell(keys, rows) for keys, rows in groups(scores, CELL_KEYS)]


def _cell(keys: dict[str, Any], rows: pa.Table) -> Cell:
    states = Counter(rows["state"].to_pylist())
    kind = keys["reference_kind"]
    primary = metric_name(languages.describe(keys["language"]).primary_metric, kind)
    return {
        **keys,
        "slice": None,
        "planned": len(rows),
        **{state: states[state] for state in STATES},
        "primary": None if kind == "none" else primary,
        "metrics": measure(rows, kind),
    }
