"""Run every audit."""

from pathlib import Path

from earwitness import files
from earwitness.audits.summary import Tables, audit_study
from earwitness.graph.job import Snakemake, running

snakemake: Snakemake

with running(snakemake) as job:
    given = snakemake.input
    clips, inspections = job.by_lane(given.clips), job.by_lane(given.inspections)
    alignments = {Path(path).stem: Path(path) for path in given.alignments}
    transcripts, scores = (
        job.by_lane_and_system(given.transcripts),
        job.by_lane_and_system(given.scores),
    )
    corpora = {
        name: Tables(
            clips[name], inspections[name], alignments.get(name), transcripts[name], scores[name]
        )
        for name in clips
    }
    files.write_json(Path(snakemake.output.audits), audit_study(job.study, corpora, job.watch))
