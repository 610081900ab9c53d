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
    judgements = files.read_json(Path(snakemake.input.judgements))
    print(f"\n{judgements_text(judgements)}\n", flush=True)
    if not judgements["complete"]:
        raise InputError("The judge has not finished. Its warnings above say why.")
