"""Write the results by clip, for spreadsheets and for programs."""

from pathlib import Path

from earwitness import tables
from earwitness.evidence import Evidence
from earwitness.graph.archive import archive_of
from earwitness.graph.job import Snakemake, running
from earwitness.report.exports import write_clips, write_tasks

snakemake: Snakemake

with running(snakemake) as job:
    archive = archive_of(job, snakemake.input)
    normalizer = tables.read_about(Path(snakemake.input.scores))["normalizer"]
    write_tasks(Path(snakemake.output.tasks), archive, normalizer)
    audio = Evidence(job.study.evidence) if job.study.embed_audio else None
    write_clips(Path(snakemake.output.clips), archive, audio, normalizer)
    print(f"\nExported: {', '.join(snakemake.output)}\n", flush=True)
