"""Measures beyond the error rate. A new one is one module and one line here."""

from collections.abc import Iterable

import pyarrow as pa

from earwitness.scoring.measures.base import Counts, Pair
from earwitness.scoring.measures.captions import CAPTIONS
from earwitness.scoring.measures.drift import DRIFT
from earwitness.scoring.measures.non_speech import NON_SPEECH
from earwitness.scoring.measures.punctuation import PUNCTUATION
from earwitness.scoring.measures.speakers import SPEAKERS
from earwitness.scoring.measures.streaming import STREAMS
from earwitness.scoring.measures.tags import TAGS
from earwitness.scoring.measures.terms import TERMS
from earwitness.scoring.rate import BREAKDOWN

MEASURES = (TERMS, TAGS, NON_SPEECH, DRIFT, PUNCTUATION, SPEAKERS, CAPTIONS, STREAMS)
SCHEMA = pa.schema(
    {name: kind for measure in MEASURES for name, kind in measure.columns.items()}
    | {BREAKDOWN: pa.map_(pa.string(), pa.int64())}
)


def measured(pairs: Iterable[Pair | None]) -> pa.Table:
    """A row for each pair, null where a measure's input is absent."""
    rows, places = list[Counts](), list[int | None]()
    for pair in pairs:
        counts = {k: v for one in MEASURES for k, v in one.count(pair).items()} if pair else {}
        places.append(len(rows) if counts else None)
        if counts:
            rows.append(counts | {BREAKDOWN: [item for item in counts.items() if "/" in item[0]]})
    return pa.Table.from_pylist(rows, SCHEMA).take(pa.array(places, pa.int64()))
