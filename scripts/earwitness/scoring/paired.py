"""One system's clips under two circumstances, or two systems from different studies, compared."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from earwitness.scoring.comparisons import compare, decide
from earwitness.scoring.panel import Panel
from earwitness.scoring.rules import Pooling

Change = dict[str, Any]


def paired(first: pa.Table, second: pa.Table, metric: str, pooling: Pooling) -> Change | None:
    """A comparison on the clips that both scored, with both `values`. None if there are none."""
    return paired_on(first, second, [metric], pooling).get(metric)


def paired_on(
    first: pa.Table, second: pa.Table, metrics: Sequence[str], pooling: Pooling
) -> dict[str, Change]:
    if not (len(first) and len(second)):
        return {}
    sides = {
        name: with_column(side, "system", pa.repeat(name, len(side)))
        for name, side in (("first", first), ("second", second))
    }
    panel, found = Panel(pa.concat_tables(sides.values()), sides, pooling), {}
    for metric in metrics:
        if (one := compare(panel, metric, ("first", "second"), is_slice=False)) and one["clips"]:
            decide([one := one | {"language": None, "metric": metric}])
            kept = {key: one[key] for key in ("clips", "difference", "interval", "p", "verdict")}
            found[metric] = {"values": panel.on_shared_clips(metric, ("first", "second"))[1]} | kept
    return found


def with_column(rows: pa.Table, name: str, values: pa.Array | pa.ChunkedArray) -> pa.Table:
    return rows.set_column(rows.column_names.index(name), name, values)
