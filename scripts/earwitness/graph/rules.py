"""The rule graph of a run, as Snakemake built it, kept for the report."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from earwitness import files
from earwitness.rows import About

_NAME = "rules.json"


def record(results: Path, dependencies: Mapping[Any, Iterable[Any]]) -> None:
    """`dependencies` has the jobs that each job waits for."""
    rules: dict[str, About] = {}
    for job, earlier in dependencies.items():
        own = rules.setdefault(job.rule.name, {"jobs": 0, "after": []})
        own["jobs"] += 1
        own["after"] = sorted({*own["after"], *(other.rule.name for other in earlier)})
    files.write_json(results / _NAME, rules)


def recorded(results: Path) -> dict[str, About]:
    path = results / _NAME
    return files.read_json(path) if path.exists() else {}
