"""Gather every task's scores in one table, and pool them into cells."""

from itertools import product
from pathlib import Path

import pyarrow.parquet as pq

from earwitness import files, tables
from earwitness.corpus.trials import is_guarded, standing
from earwitness.evidence import Evidence
from earwitness.graph.job import Snakemake, running
from earwitness.report.summary import account_of_scores, summarise, without_holdout_text
from earwitness.rows import Clip

snakemake: Snakemake

with running(snakemake) as job:
    study = job.study
    clips = job.by_lane(snakemake.input.corpora)
    lanes = {name: tables.read_about(path) for name, path in clips.items()}
    for name, about in ((name, lanes[name]) for name in study.corpora):
        if any(map(is_guarded, about["splits"])) and "derived_from" not in about:
            own = tables.read_rows(clips[name], Clip)
            history, doubts = standing(Evidence(study.evidence), about["candidate"], own, job.watch)
            about["candidate"] = history
            about["warnings"] += [f"Corpus {name}: {doubt}" for doubt in doubts]
    parts = list(map(Path, snakemake.input.scores))
    jobs = zip(product(study.lanes, study.systems), parts, strict=True)
    scores = tables.read_lean(parts)
    report = summarise(study, scores, lanes, {key: tables.read_about(path) for key, path in jobs})
    if not study.show_holdout:
        scores = without_holdout_text(scores, [*study.slices, study.cluster_by or ""])
    tables.write(
        Path(snakemake.output.scores),
        scores,
        account_of_scores(report, scores),
        pq.read_schema(parts[0]),
    )
    files.write_json(Path(snakemake.output.report), report)
