"""report.json."""

import platform
from collections.abc import Mapping
from importlib import metadata
from typing import Any

import pyarrow as pa

from earwitness.errors import refuse_if_any
from earwitness.evidence import now
from earwitness.rows import About
from earwitness.scoring.cells import cells
from earwitness.study.schema import Study
from earwitness.tables import FORMAT_VERSION
from earwitness.text import standard

Report = dict[str, Any]


def summarise(
    study: Study,
    scores: pa.Table,
    corpora: Mapping[str, About],
    jobs: Mapping[tuple[str, str], About],
) -> Report:
    """`jobs` holds what each transcription job said of itself, by corpus and system."""
    unsupported = [entry for about in jobs.values() for entry in about["unsupported"]]
    if not len(scores):
        reasons = {f"{e['system']} on {e['corpus']}: {e['reason']}." for e in unsupported}
        refuse_if_any("No system can run on any clip. The study", sorted(reasons))
    pooled = cells(scores)
    return {
        "format_version": FORMAT_VERSION,
        "study": study.id,
        "normalizer": {"name": "standard", "version": standard.VERSION},
        "complete": not any(cell["interrupted"] or cell["not_run"] for cell in pooled),
        "cells": pooled,
        "comparisons": [],
        "unsupported": unsupported,
        "warnings": [w for about in [*corpora.values(), *jobs.values()] for w in about["warnings"]],
        "provenance": {
            "created": now(),
            "software": {
                "python": platform.python_version(),
                **{name: metadata.version(name) for name in ("earwitness", "rapidfuzz", "regex")},
            },
            "seed": study.seed,
            "modes": study.modes,
            "corpora": {name: _facts(about) for name, about in corpora.items()},
            "systems": {system: _facts(about) for (_, system), about in jobs.items()},
        },
    }


def _facts(about: About) -> About:
    return {key: value for key, value in about.items() if key not in ("warnings", "unsupported")}
