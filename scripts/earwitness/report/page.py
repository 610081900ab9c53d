"""report.html: one page that opens from disk, with no script and no network."""

import os
import re
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2
import pyarrow as pa
from markupsafe import Markup, escape

from earwitness.errors import counted, some
from earwitness.evidence import Evidence
from earwitness.progress import span
from earwitness.report import audits as audited
from earwitness.report import (
    circumstances,
    conditions,
    coverage,
    judge,
    measures,
    ranking,
    readiness,
    verdicts,
)
from earwitness.report.diff import Column, columns, direction
from earwitness.report.lost_terms import failures
from earwitness.report.mistakes import error_label, mistakes
from earwitness.report.results import Report
from earwitness.rows import CLEAN, About

MAX_DIFF_COLUMNS = 600


def render(
    report: Report,
    scores: pa.Table,
    audits: About,
    inventory: About,
    judgements: About | None,
    evidence: Evidence,
    page: Path,
) -> str:
    def audio_link(pcm_sha256: str) -> str | None:
        if not evidence.audio(pcm_sha256).exists():
            return None
        return quote(os.path.relpath(evidence.audio(pcm_sha256).resolve(), page.parent.resolve()))

    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "audio_link": audio_link,
        "counted": counted,
        "direction": direction,
        "with_code": _with_code,
        "coverage": ranking.coverage,
        "error_label": error_label,
        "primary_interval": ranking.primary_interval,
        "label": ranking.label,
        "heading": ranking.heading,
        "percent": ranking.percent,
        "primary_value": ranking.primary_value,
        "shown": ranking.shown,
        "some": some,
        "span": span,
    }
    every = mistakes(report, scores)
    return templates.get_template("report.html").render(
        report=report,
        audits=audits,
        audited=audited,
        inventory=inventory,
        readiness=readiness,
        sections=[found for found in every if found.ranking.condition == CLEAN],
        found_for=lambda ranking: next(f for f in every if f.ranking.keys == ranking.keys),
        trials=list(conditions.trials(report)),
        conditions=conditions,
        measures=measures,
        failures=failures,
        judgements=judgements,
        judge=judge,
        diff=_diff,
        verdicts=verdicts,
        coverage=coverage,
        circumstances=circumstances,
        unsupported=ranking.unsupported_lines(report["unsupported"]),
    )


def _diff(task: dict[str, Any], unit: str) -> list[Column]:
    """Abridged, so that the page stays small with hour-long recordings."""
    every = columns(task["reference_scored"], task["hypothesis_scored"], unit)
    shown = list(islice(every, MAX_DIFF_COLUMNS))
    return [*shown, Column("skip", "…", "…")] if next(every, None) else shown


def _with_code(message: str) -> Markup:
    """Messages mark keys and flags with backticks."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(message))))
