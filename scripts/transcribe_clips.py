"""Have one system transcribe one corpus, asking only for what has no receipt."""

from pathlib import Path

from earwitness import tables
from earwitness.graph.job import Snakemake, running
from earwitness.providers.journal import Circumstances
from earwitness.providers.transcribe import transcribe
from earwitness.rows import Clip, Outcome

snakemake: Snakemake

with running(snakemake) as job:
    paths = job.by_lane(snakemake.input.corpora)
    corpora = {name: tables.read_rows(path, Clip) for name, path in paths.items()}
    system, corpus = snakemake.wildcards.system, snakemake.wildcards.corpus
    circumstances = Circumstances(
        snakemake.threads, snakemake.config["systems_at_once"], snakemake.params.code
    )
    outcomes, about = transcribe(job.study, system, corpus, corpora, job.watch, circumstances)
    job.warn(about["warnings"])
    job.retry = about.pop("retry")
    tables.write_rows(Path(snakemake.output.transcripts), Outcome, outcomes, about)
