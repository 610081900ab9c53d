"""Have one system hear its share of one corpus. The transcripts go to the receipts."""

from pathlib import Path

from earwitness import files
from earwitness.graph.job import Snakemake, running
from earwitness.graph.listening import circumstances_of, corpora_of
from earwitness.providers.transcribe import request_shard

snakemake: Snakemake

with running(snakemake) as job:
    names = snakemake.wildcards
    account, job.retry = request_shard(
        job.study,
        names.system,
        names.corpus,
        int(names.shard),
        corpora_of(job, snakemake),
        job.watch,
        circumstances_of(job, snakemake),
    )
    files.write_json(Path(snakemake.output.shard), account)
