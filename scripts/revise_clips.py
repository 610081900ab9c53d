"""Narrow a collected corpus to the study's selection, and apply reviewers' corrections."""

from pathlib import Path

from earwitness import tables
from earwitness.corpus import corrections
from earwitness.corpus.selection import selected
from earwitness.evidence import Evidence
from earwitness.graph.job import Snakemake, running
from earwitness.rows import Clip

snakemake: Snakemake

with running(snakemake) as job:
    study, name, path = job.study, snakemake.wildcards.corpus, Path(snakemake.input.clips)
    clips, about = tables.read_rows(path, Clip), tables.read_about(path)
    clips, about = selected(
        name, clips, about, list(map(job.watch, study.selection)), study.corpora
    )
    job.watch(study.evidence / corrections.KIND)
    stored = corrections.Corrections(Evidence(study.evidence))
    clips, about = corrections.revised(study.id, name, clips, about, stored)
    tables.write_rows(Path(snakemake.output.clips), Clip, clips, about)
