"""Gather a published corpus's languages in one table."""

from pathlib import Path

from earwitness import tables
from earwitness.corpus.coverage import join_languages
from earwitness.corpus.trials import register
from earwitness.graph.job import Snakemake, running
from earwitness.rows import Clip
from earwitness.sources import published

snakemake: Snakemake

with running(snakemake) as job:
    name, paths = snakemake.wildcards.corpus, map(Path, snakemake.input.parts)
    parts = [(tables.read_rows(path, Clip), tables.read_about(path)) for path in paths]
    clips, about = join_languages(name, published(snakemake.params.settings), parts)
    about["candidate"] = register(job.study, name, clips, snakemake.input.candidate)
    job.warn(about["warnings"])
    tables.write_rows(Path(snakemake.output.clips), Clip, clips, about)
