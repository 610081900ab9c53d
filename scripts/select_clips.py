"""Keep the clips of a corpus that the study's selection names."""

from pathlib import Path

from earwitness import tables
from earwitness.corpus.selection import selected
from earwitness.graph.job import Snakemake, running
from earwitness.rows import Clip

snakemake: Snakemake

with running(snakemake) as job:
    path, proposals = Path(snakemake.input.clips), list(map(job.watch, job.study.selection))
    clips, about = tables.read_rows(path, Clip), tables.read_about(path)
    clips, about = selected(snakemake.wildcards.corpus, clips, about, proposals)
    tables.write_rows(Path(snakemake.output.clips), Clip, clips, about)
