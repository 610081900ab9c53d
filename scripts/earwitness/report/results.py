"""The part of a result that a study and `earwitness score` have in common."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import pyarrow as pa

from earwitness import files, languages
from earwitness.errors import some
from earwitness.report.circumstances import unevenness
from earwitness.report.ranking import Ranking, heading, rankings
from earwitness.rows import CLEAN
from earwitness.scoring.cells import pool
from earwitness.scoring.rate import has
from earwitness.scoring.rules import Counting, Pooling
from earwitness.scoring.views import has_japanese_extra
from earwitness.text import terms

FORMAT_VERSION = 1
Report = dict[str, Any]


def results(scores: pa.Table, counting: Counting, pooling: Pooling) -> Report:
    pooled = pool(scores, pooling)
    report: Report = {
        "format_version": FORMAT_VERSION,
        "normalizer": counting.described(),
        "statistics": {"confidence": 0.95, "resamples": pooling.resamples, "seed": pooling.seed},
        "terms": _terms(scores),
        "cells": pooled.cells,
        "comparisons": pooled.comparisons,
    }
    warnings = [
        warning
        for ranking in rankings(report)
        for warning in (*unevenness(ranking), *_reorderings(ranking))
    ]
    spoken = sorted({languages.base(cell["language"]) for cell in pooled.cells})
    foreign = [tag for tag in spoken if tag not in ("en", languages.UNKNOWN)]
    if foreign and counting.normalizer == "whisper-english":
        warnings.append(
            f"The whisper-english normaliser drops marks and rewrites words by English rules, so "
            f"its figures for {some(foreign)} are wrong. Use `standard`."
        )
    if "ja" in spoken and not has_japanese_extra():
        warnings.append(
            "Japanese is not also scored by its reading, which needs the `japanese` extra: "
            "`pip install '.[japanese]'` in a checkout."
        )
    return report | {"warnings": warnings}


def _terms(scores: pa.Table) -> dict[str, Any] | None:
    """Which terms were scored, and by which rule."""
    if not has(scores, "terms_sha256"):
        return None
    declared = scores.select(["clip", "terms_sha256"]).drop_null().to_pylist()
    pairs = sorted({tuple(row.values()) for row in declared})
    return {"version": terms.VERSION, "sha256": files.hash_json(pairs)}


def _reorderings(ranking: Ranking) -> Iterator[str]:
    """So that formatting never picks the winner unnoticed."""
    ranked = [cell for cell in ranking.cells if ranking.rank(cell) and ranking.condition == CLEAN]
    for metric in ranking.secondary:
        for pair in combinations(ranked, 2):
            before, after = (
                [c["metrics"][m]["value"] for c in pair] for m in (ranking.primary, metric)
            )
            if None not in after and before[0] < before[1] and after[0] >= after[1]:
                yield (
                    f"{ranking.title}: formatting changes the ranking. {pair[0]['system']} is ahead "
                    f"of {pair[1]['system']} on {heading(ranking.primary or '')}, but "
                    f"{'level with' if after[0] == after[1] else 'behind'} it on {heading(metric)}."
                )
                break
