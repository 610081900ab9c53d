"""Have one system transcribe one corpus, asking only for what has no receipt."""

from pathlib import Path

from earwitness import files, tables
from earwitness.graph.job import Snakemake, running
from earwitness.graph.listening import circumstances_of, corpora_of
from earwitness.providers.transcribe import transcribe
from earwitness.rows import Outcome

snakemake: Snakemake

with running(snakemake) as job:
    system, corpus = snakemake.wildcards.system, snakemake.wildcards.corpus
    shards = [files.read_json(Path(path))["stopped"] for path in snakemake.input.shards]
    outcomes, about = transcribe(
        job.study,
        system,
        corpus,
        corpora_of(job, snakemake),
        job.watch,
        circumstances_of(job, snakemake),
        shards,
    )
    job.warn(about["warnings"])
    job.retry = about.pop("retry")
    tables.write_rows(Path(snakemake.output.transcripts), Outcome, outcomes, about)
