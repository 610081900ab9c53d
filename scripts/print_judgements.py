"""Show the judge's opinion."""

from pathlib import Path

from earwitness import files
from earwitness.errors import InputError
from earwitness.graph.job import Snakemake, running
from earwitness.report.printouts import judgements_text

snakemake: Snakemake

with running(snakemake) as job:
    if not job.study.judge:
        raise InputError("The study has no judge. Add one: `judge: {base_url: ..., model: ...}`.")
    print(f"\n{judgements_text(files.read_json(Path(snakemake.input.judgements)))}\n", flush=True)
