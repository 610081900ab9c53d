"""Write the report for people: a page, and the table that the terminal shows."""

from pathlib import Path

from earwitness import files, tables
from earwitness.evidence import Evidence
from earwitness.graph.job import Snakemake, running
from earwitness.report.page import render
from earwitness.report.printouts import in_brief
from earwitness.report.terminal import summary_text

snakemake: Snakemake

with running(snakemake) as job:
    given = snakemake.input
    report, audits, inventory = (
        files.read_json(Path(p)) for p in (given.report, given.audits, given.inventory)
    )
    judgements = files.read_json(Path(given.judgements)) if given.judgements else None
    scores = tables.read(Path(given.scores))
    page = Path(snakemake.output.page)
    files.write_text(
        page,
        render(report, scores, audits, inventory, judgements, Evidence(job.study.evidence), page),
    )
    files.write_text(
        Path(snakemake.output.summary),
        summary_text(report, in_brief(audits, inventory, judgements)),
    )
