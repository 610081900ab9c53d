"""Have the judge score the transcripts, asking only for what has no receipt."""

from pathlib import Path

from earwitness import files, tables
from earwitness.formats.export import write_csv
from earwitness.graph.job import Snakemake, running
from earwitness.judge.asking import Bench
from earwitness.judge.judgements import SHEET_COLUMNS, judge_study
from earwitness.judge.labels import KIND, read_labels
from earwitness.providers.journal import Circumstances

snakemake: Snakemake

with running(snakemake) as job:
    bench = Bench(job.study, Circumstances(code=snakemake.params.code))
    labels = read_labels(list(map(job.watch, bench.judge.labels)))
    job.watch(job.study.evidence / "marks" / "allowed")
    job.watch(job.study.evidence / KIND)
    judgements, sheet = judge_study(bench, tables.read(Path(snakemake.input.scores)), labels)
    job.retry = bench.has_work_left
    files.write_json(Path(snakemake.output.judgements), judgements)
    write_csv(Path(snakemake.output.sheet), SHEET_COLUMNS, sheet)
