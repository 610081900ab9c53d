"""Metrics. A rate is two columns of the scores, each summed before they are divided."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from earwitness.scoring.tasks import COUNTS

Metric = dict[str, Any]
Values = NDArray[np.float64]


@dataclass(frozen=True)
class Rate:
    numerator: str
    # None counts rows.
    denominator: str | None
    # The sums to show beside the value, by the name to show them under.
    counts: Mapping[str, str | None]

    def measure(self, rows: pa.Table) -> Metric | None:
        measured = ~np.isnan(column(rows, self.numerator))
        if not measured.any():
            return None

        def total(name: str | None) -> float:
            exact = float(column(rows, name)[measured].sum())
            return exact if name and pa.types.is_floating(rows[name].type) else int(exact)

        below = total(self.denominator)
        value = total(self.numerator) / below if below else None
        return {"value": value, "interval": None} | {k: total(v) for k, v in self.counts.items()}


def column(rows: pa.Table, name: str | None) -> Values:
    """A column as floats, with NaN for what was not measured."""
    if name is None:
        return np.ones(len(rows))
    return np.asarray(rows[name].cast(pa.float64()).to_numpy(), dtype=np.float64)


def _error_rate(unit: str) -> Rate:
    counts = {name: f"{unit}_{name}" for name in COUNTS}
    return Rate(f"{unit}_errors", f"{unit}_reference_length", counts)


RATES = {
    "wer": _error_rate("word"),
    "cer": _error_rate("char"),
    "language_accuracy": Rate(
        "language_correct", None, {"hits": "language_correct", "total": None}
    ),
    "false_speech": Rate("false_speech", None, {"clips": "false_speech", "total": None}),
    "real_time_factor": Rate(
        "latency_s", "duration_s", {"processing_s": "latency_s", "audio_s": "duration_s"}
    ),
}
# Another recogniser's output is no ground truth, so distance from it is not called error.
_DISAGREEMENT = {"wer": "word_disagreement", "cer": "char_disagreement"}


def metric_name(name: str, reference_kind: str | None) -> str:
    return _DISAGREEMENT.get(name, name) if reference_kind == "provider" else name


def measure(rows: pa.Table, reference_kind: str | None) -> dict[str, Metric]:
    metrics = {metric_name(name, reference_kind): r.measure(rows) for name, r in RATES.items()}
    metrics["latency_s"] = _latency(column(rows, "latency_s"))
    return {name: metric for name, metric in metrics.items() if metric}


def _latency(seconds: Values) -> Metric | None:
    seconds = seconds[~np.isnan(seconds)]
    if not len(seconds):
        return None
    median, p95 = map(float, np.percentile(seconds, [50, 95]))
    return {"value": median, "interval": None, "p95": p95, "total": len(seconds)}
