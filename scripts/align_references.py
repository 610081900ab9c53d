"""Time the words of a corpus's English references."""

from pathlib import Path

from earwitness import tables
from earwitness.audits.aligner import Alignment, align
from earwitness.evidence import Evidence
from earwitness.graph.job import Snakemake, running
from earwitness.rows import Clip

snakemake: Snakemake

with running(snakemake) as job:
    clips = tables.read_rows(Path(snakemake.input.clips), Clip)
    found = list(align(clips, Evidence(job.study.evidence)))
    tables.write_rows(Path(snakemake.output.alignments), Alignment, found, {})
