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
    print(
        f"\n{load_text([files.read_json(Path(path)) for path in snakemake.input.loads])}\n",
        flush=True,
    )
