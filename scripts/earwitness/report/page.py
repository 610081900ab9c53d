"""report.html: one page that opens from disk, with no script and no network."""

import os
import re
from pathlib import Path
from urllib.parse import quote

import jinja2
import pyarrow as pa
from markupsafe import Markup, escape

from earwitness.errors import counted
from earwitness.evidence import Evidence
from earwitness.progress import span
from earwitness.report import ranking
from earwitness.report.summary import Report
from earwitness.report.worst import direction, worst_clips
from earwitness.scoring.cells import groups


def render(report: Report, scores: pa.Table, evidence: Evidence, page: Path) -> str:
    rows = {tuple(keys.values()): rows for keys, rows in groups(scores, ranking.GROUP_KEYS)}
    rankings = ranking.rankings(report["cells"])

    def audio_link(pcm_sha256: str) -> str:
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
        "heading": ranking.heading,
        "percent": ranking.percent,
        "primary_value": ranking.primary_value,
        "shown": ranking.shown,
        "span": span,
    }
    return templates.get_template("report.html").render(
        report=report,
        sections=[(r, worst_clips(r, rows[tuple(r.keys.values())])) for r in rankings],
        unsupported=ranking.unsupported_lines(report["unsupported"]),
    )


def _with_code(message: str) -> Markup:
    """Messages mark keys and flags with backticks."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(message)))
