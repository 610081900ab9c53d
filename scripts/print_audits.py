"""Show what the audits found."""

from pathlib import Path

from earwitness import files
from earwitness.graph.job import Snakemake, running
from earwitness.report.printouts import audits_text

snakemake: Snakemake

with running(snakemake):
    print(f"\n{audits_text(files.read_json(Path(snakemake.input.audits)))}\n", flush=True)
