"""Show what was collected. Fail if a language did."""

from pathlib import Path

from earwitness import tables
from earwitness.errors import refuse_if_any
from earwitness.graph.job import Snakemake, running
from earwitness.report import coverage
from earwitness.report.terminal import corpora_text

snakemake: Snakemake

with running(snakemake) as job:
    corpora = [tables.read_about(Path(path)) for path in snakemake.input.clips]
    print(f"\n{corpora_text(dict(zip(job.study.corpora, corpora, strict=True)))}\n", flush=True)
    coverage.refuse_if_empty(corpora)
    failed = [row for row in coverage.rows_of(corpora) if row["state"] == "failed"]
    refuse_if_any("The next run tries again. This one", coverage.gaps(failed))
