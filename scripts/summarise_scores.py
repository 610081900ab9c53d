"""Gather every task's scores in one table, and pool them into cells."""

import json
from itertools import product
from pathlib import Path

import pyarrow as pa

from earwitness import files, tables
from earwitness.graph.job import Snakemake, running
from earwitness.report.summary import summarise

snakemake: Snakemake

with running(snakemake) as job:
    study = job.study
    clips = zip(study.corpora, map(Path, snakemake.input.corpora), strict=True)
    parts = list(map(Path, snakemake.input.scores))
    jobs = zip(product(study.corpora, study.systems), parts, strict=True)
    scores = pa.concat_tables(map(tables.read, parts))
    report = summarise(
        study,
        scores,
        {corpus: tables.read_about(path) for corpus, path in clips},
        {key: tables.read_about(path) for key, path in jobs},
    )
    tables.write(Path(snakemake.output.scores), scores, {"normalizer": report["normalizer"]})
    files.write_text(Path(snakemake.output.report), json.dumps(report, indent=1, allow_nan=False))
