"""The inputs that the page and the exports have in common."""

from pathlib import Path
from typing import Any

from earwitness import files, tables
from earwitness.graph.job import Job
from earwitness.report.clips import Archive


def archive_of(job: Job, given: Any) -> Archive:
    return Archive(
        job.by_lane(given.clips),
        job.by_lane_and_system(given.transcripts),
        tables.read_lean([Path(given.scores)]),
        files.read_json(Path(given.audits)),
        files.read_json(Path(given.judgements)) if given.judgements else None,
        job.study.show_holdout,
    )
