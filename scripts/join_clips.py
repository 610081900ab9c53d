"""Join another corpus's clips into long recordings."""

from pathlib import Path

from earwitness import tables
from earwitness.evidence import Evidence
from earwitness.graph.job import Snakemake, running
from earwitness.rows import Clip
from earwitness.sources.joined import Joined

snakemake: Snakemake

with running(snakemake) as job:
    revised = tables.read_rows(Path(snakemake.input.clips), Clip)
    collected = tables.read_rows(Path(snakemake.input.collected), Clip)
    if job.study.selection:
        selected = {clip.id for clip in revised}
        collected = [clip for clip in collected if clip.id in selected]
    clips, about = Joined.model_validate(snakemake.params.settings).join(
        snakemake.wildcards.corpus,
        collected,
        revised,
        Evidence(job.study.evidence),
        job.watch,
        job.study.cut_at_pauses_s,
    )
    job.warn(about["warnings"])
    tables.write_rows(Path(snakemake.output.clips), Clip, clips, about)
