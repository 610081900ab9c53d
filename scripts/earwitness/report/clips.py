"""Everything about each clip, gathered for the page's browser and for the exports."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from earwitness import tables
from earwitness.rows import About, Clip, Outcome, lane_of
from earwitness.scoring.cells import groups
from earwitness.scoring.metrics import metric_name, rates_in

Row = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Attempt:
    system: str
    outcome: Outcome
    # The columns of its row of the scores that were asked for.
    scores: Row
    # Each measured rate's numerator and denominator.
    rates: dict[str, tuple[float, float]]
    judgement: Row | None


@dataclass(frozen=True, slots=True)
class Heard:
    clip: Clip
    attempts: list[Attempt]
    # The kinds of the audits' findings.
    flags: list[str]
    is_hidden: bool


@dataclass(frozen=True)
class Archive:
    """A study's results. The paths are by lane, and then by system."""

    clips: Mapping[str, Path]
    transcripts: Mapping[str, Mapping[str, Path]]
    scores: pa.Table
    audits: About
    judgements: About | None
    show_holdout: bool

    def heard(self, columns: Sequence[str]) -> Iterator[Heard]:
        """A lane at a time, in the corpus's order."""
        flags = flags_of(self.audits)
        judged = {
            (lane_of(p["corpus"], p["condition"]), p["clip"], p["system"], p["mode"]): p
            for p in (self.judgements or {}).get("pairs", ())
        }
        first_runs = self.scores.filter(pc.field("repeat") == 0)
        for keys, lane_rows in groups(first_runs, ["corpus", "condition"]):
            lane, attempts = lane_of(**keys), defaultdict(list)
            for own, rows in groups(lane_rows, ["system"]):
                system = own["system"]
                outcomes = tables.read_rows(self.transcripts[lane][system], Outcome)
                by_task = {(o.clip, o.mode): o for o in outcomes if not o.repeat}
                selected = rows.select(list(dict.fromkeys(["clip", "mode", *columns]))).to_pylist()
                for row, rates in zip(selected, _rates(rows), strict=True):
                    task = row["clip"], row["mode"]
                    judgement = judged.get((lane, row["clip"], system, row["mode"]))
                    attempts[row["clip"]].append(
                        Attempt(system, by_task[task], row, rates, judgement)
                    )
            for clip in tables.read_rows(self.clips[lane], Clip):
                if clip.id in attempts:
                    is_hidden = clip.is_hidden(self.show_holdout)
                    yield Heard(clip, attempts[clip.id], flags.get((lane, clip.id), []), is_hidden)


def flags_of(audits: About) -> dict[tuple[str, str], list[str]]:
    """By lane and clip."""
    found: defaultdict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for finding in audits["findings"]:
        for clip in finding["clips"]:
            found[lane_of(finding["corpus"], finding["condition"]), clip][finding["kind"]] = None
    return {key: list(kinds) for key, kinds in found.items()}


def doubted(audits: About) -> dict[tuple[str, str], list[str]]:
    """The same, of the findings about references."""
    return flags_of({"findings": [f for f in audits["findings"] if f["audit"] == "references"]})


def _rates(rows: pa.Table) -> list[dict[str, tuple[float, float]]]:
    found: list[dict[str, tuple[float, float]]] = [{} for _ in range(len(rows))]
    kinds = rows["reference_kind"].to_pylist()
    for name, rate in rates_in(rows).items():
        if terms := rate.terms(rows):
            names = {kind: metric_name(name, kind) for kind in set(kinds)}
            above, below = (side.tolist() for side in terms)
            for index in np.flatnonzero(~np.isnan(terms[0])).tolist():
                found[index][names[kinds[index]]] = above[index], below[index]
    return found
