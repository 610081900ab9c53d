"""Put one corpus's clips under one condition."""

from pathlib import Path

from earwitness import tables
from earwitness.conditions import STRESSORS
from earwitness.conditions.base import Stressor
from earwitness.conditions.variants import stress
from earwitness.evidence import Evidence
from earwitness.graph.job import Snakemake, running
from earwitness.rows import Clip
from earwitness.sources.bundled import unpack

snakemake: Snakemake

with running(snakemake) as job:
    corpus, name = job.study.lanes[snakemake.wildcards.corpus]
    settings = snakemake.params.settings
    if isinstance(stressor := STRESSORS[settings["stress"]].model_validate(settings), Stressor):
        clean = tables.read_rows(Path(snakemake.input.clips), Clip)
        clips, about = stress(name, stressor, clean, job.study, job.watch, snakemake.threads)
    else:
        path = Path(settings["path"].replace("{corpus}", corpus))
        clips, about = unpack(path, corpus, name, Evidence(job.study.evidence), job.watch)
    tables.write_rows(Path(snakemake.output.clips), Clip, clips, about)
