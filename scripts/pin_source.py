"""Settle which revision of a published corpus is meant, and what its files are."""

from pathlib import Path

from earwitness import files
from earwitness.corpus.coverage import pin_source
from earwitness.evidence import Evidence
from earwitness.graph.job import Snakemake, running
from earwitness.sources import published

snakemake: Snakemake

with running(snakemake) as job:
    source = published(job.study.corpora[snakemake.wildcards.corpus])
    pinned = pin_source(source, Evidence(job.study.evidence), job.watch)
    job.retry = pinned.pin is None
    files.write_text(Path(snakemake.output.pin), pinned.model_dump_json())
