"""Hash a corpus's audio again, and find its digital silence."""

from functools import partial
from pathlib import Path

from earwitness import tables
from earwitness.audits.inspection import Inspection, inspect
from earwitness.evidence import Evidence
from earwitness.graph.job import Snakemake, running
from earwitness.rows import Clip
from earwitness.workers import map_in_processes

snakemake: Snakemake

with running(snakemake) as job:
    clips = tables.read_rows(Path(snakemake.input.clips), Clip)
    work = partial(
        inspect, evidence=Evidence(job.study.evidence), silence_ms=snakemake.params.silence_ms
    )
    found = list(map_in_processes(work, clips, snakemake.threads))
    tables.write_rows(Path(snakemake.output.inspections), Inspection, found, {})
