"""Pair the candidate with the baseline in every language, and apply the policy."""

from pathlib import Path

from earwitness import files
from earwitness.decisions.readiness import inventory
from earwitness.graph.job import Snakemake, running

snakemake: Snakemake

with running(snakemake) as job:
    found = inventory(job.study, Path(snakemake.input.scores), job.watch)
    files.write_json(Path(snakemake.output.inventory), found)
