"""Show the load trials."""

from pathlib import Path

from earwitness import files
from earwitness.errors import InputError
from earwitness.graph.job import Snakemake, running
from earwitness.report.printouts import load_text

snakemake: Snakemake

with running(snakemake) as job:
    if not job.study.load:
        raise InputError(
            "The study declares no load trial. Add one, such as `load: {concurrency: [1, 8]}`."
        )
    loads = [files.read_json(Path(path)) for path in snakemake.input.loads]
    print(f"\n{load_text(loads)}\n", flush=True)
    if any(level["state"] != "completed" for load in loads for level in load["levels"]):
        raise InputError("The load trial is incomplete. The lines under its table say why.")
