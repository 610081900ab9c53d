"""Run every audit."""

from pathlib import Path

from earwitness import files
from earwitness.audits.summary import Tables, audit_study
from earwitness.graph.job import Snakemake, running

snakemake: Snakemake

with running(snakemake) as job:
    given = snakemake.input
    clips, inspections = job.by_corpus(given.clips), job.by_corpus(given.inspections)
    alignments = job.by_corpus(given.alignments) if given.alignments else {}
    transcripts, scores = (
        job.by_corpus_and_system(given.transcripts),
        job.by_corpus_and_system(given.scores),
    )
    corpora = {
        name: Tables(
            clips[name], inspections[name], alignments.get(name), transcripts[name], scores[name]
        )
        for name in clips
    }
    files.write_json(Path(snakemake.output.audits), audit_study(job.study, corpora, job.watch))
