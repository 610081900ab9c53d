"""Write the report for people: a page, and the table that the terminal shows."""

import json
from pathlib import Path

from earwitness import files, tables
from earwitness.evidence import Evidence
from earwitness.graph.job import Snakemake, running
from earwitness.report.page import render
from earwitness.report.terminal import summary_text

snakemake: Snakemake

with running(snakemake) as job:
    report = json.loads(Path(snakemake.input.report).read_bytes())
    scores = tables.read(Path(snakemake.input.scores))
    page = Path(snakemake.output.page)
    files.write_text(page, render(report, scores, Evidence(job.study.evidence), page))
    files.write_text(Path(snakemake.output.summary), summary_text(report))
