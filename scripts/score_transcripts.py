"""Count one system's errors on one corpus."""

from pathlib import Path

from earwitness import tables
from earwitness.audits.words import with_defects
from earwitness.graph.job import Snakemake, running
from earwitness.rows import Clip, Outcome
from earwitness.scoring.rules import Counting
from earwitness.scoring.tasks import score_tasks

snakemake: Snakemake

with running(snakemake):
    transcripts = Path(snakemake.input.transcripts)
    clips = tables.read_rows(Path(snakemake.input.clips), Clip)
    outcomes = tables.read_rows(transcripts, Outcome)
    before = Path(snakemake.input.clean)
    clean = tables.read_rows(before, Outcome) if before != transcripts else []
    counting = Counting(**snakemake.params.counting)
    scores = score_tasks(snakemake.wildcards.system, clips, outcomes, counting, clean)
    scores = with_defects(scores, clips, outcomes)
    tables.write(Path(snakemake.output.scores), scores, tables.read_about(transcripts))
