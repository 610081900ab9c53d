"""Read a corpus that came in a bundle."""

from pathlib import Path

from earwitness import tables
from earwitness.corpus.trials import register
from earwitness.evidence import Evidence
from earwitness.graph.job import Snakemake, running
from earwitness.rows import CLEAN, Clip
from earwitness.sources.bundled import BundledCorpus, unpack

snakemake: Snakemake

with running(snakemake) as job:
    name, source = (
        snakemake.wildcards.corpus,
        BundledCorpus.model_validate(snakemake.params.settings),
    )
    clips, about = unpack(source.path, name, CLEAN, Evidence(job.study.evidence), job.watch)
    if "derived_from" not in about:
        about["candidate"] = register(job.study, name, clips, snakemake.input.candidate)
    tables.write_rows(Path(snakemake.output.clips), Clip, clips, about)
