"""Show the readiness inventory. Fail if its evidence was refused."""

from pathlib import Path

from earwitness import files
from earwitness.errors import InputError
from earwitness.graph.job import Snakemake, running
from earwitness.report.printouts import readiness_text

snakemake: Snakemake

with running(snakemake):
    inventory = files.read_json(Path(snakemake.input.inventory))
    if inventory["refused"]:
        raise InputError(inventory["refused"])
    print(f"\n{readiness_text(inventory)}\n", flush=True)
