"""Metrics. A rate is columns of the scores, each summed before they are divided."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from earwitness.scoring.bootstrap import Estimate, Values, Z, wilson
from earwitness.scoring.counts import COUNTS
from earwitness.scoring.views import SECONDARY

Metric = dict[str, Any]
# Stands for a column of ones.
ROWS = "rows"


@dataclass(frozen=True)
class Rate:
    numerator: str
    denominator: tuple[str, ...]
    # The sums to show beside the value, by the name to show them under.
    counts: Mapping[str, str]
    # -1 if lower is better. 0 if systems are not compared on it.
    better: int = -1
    # A share cannot pass 1. An error rate can, through insertions.
    share: bool = False

    def terms(self, rows: pa.Table) -> tuple[Values, Values] | None:
        """Each row's numerator and denominator, NaN where it was not measured."""
        if self.numerator not in rows.column_names or rows[self.numerator].null_count == len(rows):
            return None
        return column(rows, self.numerator), np.sum([column(rows, n) for n in self.denominator], 0)

    def metric(self, rows: pa.Table, estimate: Estimate | None) -> Metric:
        measured = ~np.isnan(column(rows, self.numerator))

        def total(name: str) -> float:
            exact = float(column(rows, name)[measured].sum())
            return exact if name != ROWS and pa.types.is_floating(rows[name].type) else int(exact)

        above, below = total(self.numerator), sum(map(total, self.denominator))
        interval = None
        if estimate:
            low, high = estimate.rate_interval()
            # A bootstrap of no errors finds none, and would claim certainty.
            if isinstance(above, int) and above <= below:
                floor = wilson(above, below)
                low, high = min(low, floor[0]), max(high, floor[1])
            interval = [low, min(high, 1.0) if self.share else high]
        counts = {name: total(source) for name, source in self.counts.items()}
        return {"value": above / below if below else None, "interval": interval} | counts


def column(rows: pa.Table, name: str) -> Values:
    """A column as floats, with NaN for what was not measured."""
    if name == ROWS:
        return np.ones(len(rows))
    return np.asarray(rows[name].cast(pa.float64()).to_numpy(), dtype=np.float64)


def _error_rate(prefix: str, counts: tuple[str, ...]) -> Rate:
    shown = {name: f"{prefix}_{name}" for name in counts}
    return Rate(f"{prefix}_errors", (f"{prefix}_reference_length",), shown)


def _share(name: str, count: str, better: int) -> Rate:
    return Rate(name, (ROWS,), {count: name, "total": ROWS}, better, share=True)


_WER = _error_rate("word", COUNTS)
RATES = {
    "wer": _WER,
    "cer": _error_rate("char", COUNTS),
    "mer": Rate("word_errors", ("word_errors", "word_hits"), _WER.counts, share=True),
    **{name: _error_rate(name, COUNTS[-2:]) for name in SECONDARY},
    "language_accuracy": _share("language_correct", "hits", better=1),
    "false_speech": _share("false_speech", "clips", better=-1),
    "instability": Rate(
        "repeat_edits",
        ("repeat_length",),
        {"edits": "repeat_edits", "length": "repeat_length"},
        share=True,
    ),
    # Receipts come from different days and machines, so a verdict would claim too much.
    "real_time_factor": Rate(
        "latency_s",
        ("duration_s",),
        {"processing_s": "latency_s", "audio_s": "duration_s"},
        better=0,
    ),
}
# Another recogniser's output is no ground truth, so distance from it is not called error.
_DISAGREEMENT = {
    "wer": "word_disagreement",
    "cer": "char_disagreement",
    "mer": "match_disagreement",
    "mixed_error_rate": "mixed_disagreement",
}


def metric_name(name: str, reference_kind: str | None) -> str:
    for error, disagreement in _DISAGREEMENT.items() if reference_kind == "provider" else ():
        if name.startswith(error):
            return disagreement + name.removeprefix(error)
    return name


def rate_named(metric: str) -> tuple[str, Rate] | None:
    """A rate and its own name, by any name that a cell may give it."""
    names = (n for n in RATES if metric in (n, metric_name(n, "provider")))
    return next(((name, RATES[name]) for name in names), None)


def is_fraction(metric: str) -> bool:
    return bool(rate_named(metric)) and metric != "real_time_factor"


METRICS = [
    *{metric_name(n, kind) for kind in (None, "provider") for n in RATES},
    "latency_s",
    "usd_per_hour",
]


def list_price(rows: pa.Table) -> Metric | None:
    """Per hour of audio, whether or not this study was the one that paid."""
    if "list_usd" not in rows.column_names:
        return None
    usd = column(rows, "list_usd")
    if not np.nansum(usd):
        return None
    seconds = float(column(rows, "duration_s")[~np.isnan(usd)].sum())
    total = float(np.nansum(usd))
    return {"value": total / seconds * 3600, "interval": None, "usd": total, "audio_s": seconds}


def latency(rows: pa.Table) -> Metric | None:
    if "latency_s" not in rows.column_names:
        return None
    seconds = column(rows, "latency_s")
    seconds = np.sort(seconds[~np.isnan(seconds)])
    if not (total := len(seconds)):
        return None
    median, p95 = map(float, np.percentile(seconds, [50, 95]))
    # The ranks between which a median lies. Under six values, not even the extremes will do.
    rank = max(0, int((total - Z * total**0.5) / 2) - 1)
    interval = [float(seconds[rank]), float(seconds[-1 - rank])] if total > 5 else None
    return {"value": median, "interval": interval, "p95": p95, "total": total}
