"""List a corpus's clips, check them and store their canonical audio."""

from pathlib import Path

from earwitness import tables
from earwitness.corpus.collect import collect
from earwitness.evidence import Evidence
from earwitness.graph.job import Snakemake, running
from earwitness.rows import Clip
from earwitness.sources import source_of

snakemake: Snakemake

with running(snakemake) as job:
    clips, about = collect(
        snakemake.wildcards.corpus,
        source_of(snakemake.params.settings),
        job.study.seed,
        Evidence(job.study.evidence),
        job.watch,
        snakemake.threads,
        job.study.cut_at_pauses_s,
    )
    job.warn(about["warnings"])
    tables.write_rows(Path(snakemake.output.clips), Clip, clips, about)
