"""One system's clips under two circumstances, or two systems from different studies, compared."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from earwitness.scoring.cells import groups
from earwitness.scoring.comparisons import compare, decide
from earwitness.scoring.metrics import RATES
from earwitness.scoring.panel import Panel
from earwitness.scoring.rules import Pooling

Change = dict[str, Any]


def paired(first: pa.Table, second: pa.Table, metric: str, pooling: Pooling) -> Change | None:
    """A comparison on the clips that both scored, with both `values`. None if there are none."""
    scored = pc.field(RATES[metric].numerator).is_valid()
    first, second = first.filter(scored), second.filter(scored)
    sides = [
        rows.filter(pc.is_in(rows["clip"], other["clip"].combine_chunks()))
        for rows, other in ((first, second), (second, first))
    ]
    if not len(sides[0]):
        return None
    rows = pa.concat_tables(
        with_column(side, "system", pa.repeat(name, len(side)))
        for name, side in zip(("first", "second"), sides, strict=True)
    )
    systems = {keys["system"]: own for keys, own in groups(rows, ["system"])}
    found = compare(Panel(rows, systems, pooling), metric, ("first", "second"), is_slice=False)
    assert found
    decide([found := found | {"language": None, "metric": metric}])
    kept = ("clips", "difference", "interval", "p", "verdict")
    values = [RATES[metric].metric(side, None)["value"] for side in sides]
    return {"values": values} | {key: found[key] for key in kept}


def with_column(rows: pa.Table, name: str, values: pa.Array | pa.ChunkedArray) -> pa.Table:
    return rows.set_column(rows.column_names.index(name), name, values)
