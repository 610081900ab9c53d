"""Collect one language of a published corpus, unless the evidence has it."""

from pathlib import Path

from earwitness import tables
from earwitness.corpus.coverage import Pinned, collect_language
from earwitness.corpus.trials import required_pin
from earwitness.graph.job import Snakemake, running
from earwitness.rows import Clip
from earwitness.sources import published

snakemake: Snakemake

with running(snakemake) as job:
    name, language = snakemake.wildcards.corpus, snakemake.wildcards.language
    for path in snakemake.input.candidate:
        required_pin(path)
    pinned = Pinned.model_validate_json(Path(snakemake.input.pin).read_bytes())
    source = published(job.study.corpora[name])
    clips, row = collect_language(job.study, name, source, language, pinned, job.watch)
    job.retry = row["state"] == "failed"
    job.warn([f"Corpus {name}, {language}: {row['reason']}"] if row["reason"] else [])
    tables.write_rows(Path(snakemake.output.clips), Clip, clips, row)
