"""Time one system at each of the study's concurrencies."""

from pathlib import Path

from earwitness import files
from earwitness.graph.job import Snakemake, running
from earwitness.graph.listening import corpora_of
from earwitness.load import measure
from earwitness.providers.journal import Circumstances

snakemake: Snakemake

with running(snakemake) as job:
    clips = [clip for own in corpora_of(job, snakemake).values() for clip in own]
    load = measure(
        job.study,
        snakemake.wildcards.system,
        clips,
        job.watch,
        Circumstances(snakemake.threads, code=snakemake.params.code),
    )
    job.warn(load["warnings"])
    job.retry = bool(load["warnings"]) or any(one["state"] == "not_run" for one in load["levels"])
    files.write_json(Path(snakemake.output.load), load)
