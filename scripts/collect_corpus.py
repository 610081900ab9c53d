"""List a corpus's clips, check them and store their canonical audio."""

from pathlib import Path

from earwitness import tables
from earwitness.corpus.collect import collect
from earwitness.corpus.trials import register
from earwitness.evidence import Evidence
from earwitness.graph.job import Snakemake, running
from earwitness.rows import Clip
from earwitness.sources.local.source import Local
from earwitness.sources.synthetic import Synthetic

snakemake: Snakemake

with running(snakemake) as job:
    name, settings = snakemake.wildcards.corpus, snakemake.params.settings
    clips, about = collect(
        name,
        (Local if settings["source"] == "local" else Synthetic).model_validate(settings),
        job.study.seed,
        Evidence(job.study.evidence),
        job.watch,
        snakemake.threads,
        job.study.cut_at_pauses_s,
    )
    about["candidate"] = register(job.study, name, clips, snakemake.input.candidate)
    job.warn(about["warnings"])
    tables.write_rows(Path(snakemake.output.clips), Clip, clips, about)
