"""Propose the development clips to buy next."""

from pathlib import Path

from earwitness import files, tables
from earwitness.decisions.proposal import propose
from earwitness.graph.job import Snakemake, running
from earwitness.report.printouts import proposal_text
from earwitness.rows import Clip

snakemake: Snakemake

with running(snakemake) as job:
    paths = map(Path, snakemake.input)
    corpora = {path.stem: tables.read_rows(path, Clip) for path in paths}
    proposal = propose(job.study, corpora, Path(snakemake.params.scores))
    files.write_json(Path(snakemake.params.proposal), proposal)
    print(f"\n{proposal_text(proposal, snakemake.params.proposal)}\n", flush=True)
