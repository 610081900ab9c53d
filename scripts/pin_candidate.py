"""Identify the study's candidate, before any clip that is to judge it is collected."""

from pathlib import Path

from earwitness import files
from earwitness.evidence import Evidence
from earwitness.graph.job import Snakemake, running
from earwitness.providers import system_of
from earwitness.providers.candidate import pin_candidate

snakemake: Snakemake

with running(snakemake) as job:
    name, section = snakemake.params.system
    pinning = pin_candidate(name, system_of(section), Evidence(job.study.evidence), job.watch)
    job.retry = pinning.pin is None
    files.write_text(Path(snakemake.output.pin), pinning.model_dump_json())
