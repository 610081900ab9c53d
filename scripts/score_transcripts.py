"""Count one system's errors on one corpus."""

from pathlib import Path

from earwitness import tables
from earwitness.graph.job import Snakemake, running
from earwitness.rows import Clip, Outcome
from earwitness.scoring.rules import Counting
from earwitness.scoring.tasks import score_tasks

snakemake: Snakemake

with running(snakemake):
    transcripts = Path(snakemake.input.transcripts)
    scores = score_tasks(
        snakemake.wildcards.system,
        tables.read_rows(Path(snakemake.input.clips), Clip),
        tables.read_rows(transcripts, Outcome),
        Counting(**snakemake.params.counting),
    )
    tables.write(Path(snakemake.output.scores), scores, tables.read_about(transcripts))
