"""Show what is cached, what is new and what it would cost. Fail if that is over budget."""

from pathlib import Path

from earwitness import tables
from earwitness.evidence import Evidence
from earwitness.graph.job import Snakemake, running
from earwitness.providers.budget import Ledger, enforce
from earwitness.providers.plan import totals
from earwitness.providers.whole import plan_study
from earwitness.report.plan import plan_text
from earwitness.rows import Clip

snakemake: Snakemake

with running(snakemake) as job:
    clips = [
        clip for path in snakemake.input.corpora for clip in tables.read_rows(Path(path), Clip)
    ]
    plans = plan_study(job.study, clips)
    print(f"\n{plan_text(job.study, plans)}\n", flush=True)
    evidence = Evidence(job.study.evidence)
    ledger = Ledger(evidence, job.study.id, job.study.budget)
    enforce(job.study.budget, *totals(plans.values(), evidence, ledger))
