"""A verdict for each pair of systems, on the clips that they share."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from earwitness.scoring.bootstrap import ALPHA, Estimate, Z
from earwitness.scoring.panel import Mask, Panel, Resampling

Comparison = dict[str, Any]
MIN_CLIPS = 15
# The normal quantile for finding a true difference four times in five.
POWER = 0.8416


def compare(panel: Panel, metric: str, pair: tuple[str, str], is_slice: bool) -> Comparison | None:
    """Everything but `p_adjusted`. Until `decide` has run, a win is only the direction."""
    series = [(system, metric) for system in pair]
    if not all(one in panel.terms for one in series):
        return None
    shared, values = panel.on_shared_clips(metric, pair)
    rates = [value for value in values if value is not None]
    clips = int(shared.sum())
    result: Comparison = {
        "systems": list(pair),
        "clips": clips,
        "difference": rates[0] - rates[1] if len(rates) == 2 else None,
        **dict.fromkeys(["interval", "p", "p_adjusted"]),
        "verdict": "too_few_clips",
        **dict.fromkeys(["reason", "clips_needed", "resampling", "by_clip"]),
    }
    if clips < MIN_CLIPS:
        return result | {"reason": f"fewer than {MIN_CLIPS} shared clips"}
    resampling = panel.resampling(shared)
    if is_slice and resampling.too_few:
        return result | {"reason": f"only {resampling.too_few} in this slice"}
    if not (difference := _difference(panel, series, shared, resampling)):
        return result | {"reason": "too little reference text"}

    result |= _tested(difference) | {"resampling": resampling.described()}
    result["verdict"] = "first" if difference.value * panel.rates[metric].better > 0 else "second"
    result["clips_needed"] = _clips_needed(difference, clips)
    if resampling.by != "clip":
        by_clip = _difference(panel, series, shared, Resampling("clip", np.arange(clips)))
        result["by_clip"] = _tested(by_clip) if by_clip else None
    return result


def _difference(
    panel: Panel, series: Sequence[tuple[str, str]], shared: Mask, resampling: Resampling
) -> Estimate | None:
    first, second = (panel.estimate(one, shared, resampling) for one in series)
    return first - second if first and second else None


def _tested(difference: Estimate) -> dict[str, Any]:
    return {"interval": list(difference.interval()), "p": difference.p()}


def _clips_needed(difference: Estimate, clips: int) -> int | None:
    """In all, of the same kind and with speakers in proportion."""
    if abs(difference.value) < 1e-12:
        return None
    needed = clips * ((Z + POWER) * difference.standard_error / difference.value) ** 2
    # The test has just failed at this size, whatever the normal approximation says.
    return rounded_up(max(needed, 1.5 * clips))


def rounded_up(clips: float) -> int:
    """To two significant digits."""
    step = 10 ** max(0, int(math.log10(clips)) - 1)
    return int(math.ceil(clips / step) * step)


def decide(comparisons: Sequence[Comparison]) -> None:
    """Adjust by Benjamini-Hochberg within each language and metric, and keep the wins that stand."""
    families = defaultdict(list)
    for comparison in comparisons:
        if comparison["p"] is not None:
            families[comparison["language"], comparison["metric"]].append(comparison)
    for family in families.values():
        adjusted = 1.0
        for rank, comparison in reversed(list(enumerate(sorted(family, key=lambda c: c["p"]), 1))):
            adjusted = comparison["p_adjusted"] = min(
                adjusted, comparison["p"] * len(family) / rank
            )
            low, high = comparison["interval"]
            if adjusted > ALPHA or low <= 0 <= high:
                comparison["verdict"] = "no_detectable_difference"
            else:
                comparison["clips_needed"] = None


def winner(comparison: Comparison) -> str | None:
    by_verdict: dict[str, str] = dict(zip(("first", "second"), comparison["systems"], strict=True))
    return by_verdict.get(comparison["verdict"])
