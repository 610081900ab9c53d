"""Count one system's errors on one corpus."""

from pathlib import Path

import pyarrow as pa

from earwitness import tables
from earwitness.audits.words import defects_of
from earwitness.graph.job import Snakemake, running
from earwitness.rows import Clip, Outcome
from earwitness.scoring.rules import Counting
from earwitness.scoring.tasks import score_tasks

snakemake: Snakemake

with running(snakemake):
    transcripts = Path(snakemake.input.transcripts)
    clips = tables.read_rows(Path(snakemake.input.clips), Clip)
    outcomes = tables.read_rows(transcripts, Outcome)
    counting = Counting(**snakemake.params.counting)
    scores = score_tasks(snakemake.wildcards.system, clips, outcomes, counting)
    # They travel with the scores, since `next` reads nothing else of an earlier study.
    defects = defects_of({clip.id: clip for clip in clips}, outcomes)
    scores = scores.append_column("defects", pa.array(defects, pa.list_(pa.string())))
    tables.write(Path(snakemake.output.scores), scores, tables.read_about(transcripts))
