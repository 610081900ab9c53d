"""report.json."""

import platform
from collections.abc import Mapping
from dataclasses import asdict
from importlib import metadata
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from earwitness.decisions import identity
from earwitness.errors import InputError, refuse_if_any
from earwitness.evidence import Evidence, now
from earwitness.providers.budget import Ledger, total
from earwitness.report import coverage
from earwitness.report.results import Report, results
from earwitness.rows import About
from earwitness.scoring.rules import VERSION, Counting, Pooling, libraries
from earwitness.study.schema import Study


def summarise(
    study: Study,
    scores: pa.Table,
    corpora: Mapping[str, About],
    jobs: Mapping[tuple[str, str], About],
) -> Report:
    """`jobs` holds what each transcription job said of itself, by corpus and system."""
    coverage.refuse_if_empty(list(corpora.values()))
    covered = coverage.rows_of(list(corpora.values()))
    gaps = coverage.gaps(covered)
    unsupported = [entry for about in jobs.values() for entry in about["unsupported"]]
    if study.selection and not any(about["clips"] for about in corpora.values()):
        raise InputError(
            "`selection` keeps no clip of these corpora. Remove it, or run `next` again."
        )
    if not len(scores):
        reasons = {f"{e['system']} on {e['corpus']}: {e['reason']}." for e in unsupported}
        refuse_if_any("No system can run on any clip. The study", [*gaps, *sorted(reasons)])
    counting = Counting(study.normalizer, study.merge_compounds, study.equivalents)
    pooling = Pooling(study.slices, study.cluster_by, study.resamples, study.seed)
    report = results(scores, counting, pooling)
    earlier = [w for about in [*corpora.values(), *jobs.values()] for w in about["warnings"]]
    for cell in report["cells"]:
        cell["hinted"] = bool(jobs[cell["corpus"], cell["system"]]["hints"])
        cell["derived_from"] = corpora[cell["corpus"]].get("derived_from")
        cell["sample"] = _is_sample(corpora[cell["corpus"]], cell["language"])
    states = scores["state"].unique().to_pylist()
    return report | {
        "study": study.id,
        "complete": not gaps and {"interrupted", "not_run"}.isdisjoint(states),
        "coverage": covered,
        "candidates": {name: a["candidate"] for name, a in corpora.items() if a.get("candidate")},
        "holdout_shown": study.show_holdout,
        "spent": _spent(study),
        "unsupported": unsupported,
        "warnings": gaps + earlier + report["warnings"],
        "provenance": {
            "created": now(),
            "software": {
                "python": platform.python_version(),
                "earwitness": metadata.version("earwitness"),
                **libraries(),
            },
            "modes": study.modes,
            "corpora": {name: _facts(about) for name, about in corpora.items()},
            "systems": {system: _facts(about) for (_, system), about in jobs.items()},
        },
    }


def account_of_scores(report: Report, scores: pa.Table) -> About:
    """What scores.parquet says of itself, so that a later study needs no other file of this one."""
    systems = report["provenance"]["systems"]
    return {
        "study": report["study"],
        "scorer": VERSION,
        "normalizer": report["normalizer"],
        "splits": sorted(scores["split"].unique().to_pylist()),
        "unsupported": report["unsupported"],
        "candidates": report["candidates"],
        "systems": {name: identity.account(about) for name, about in systems.items()},
    }


def without_holdout_text(scores: pa.Table) -> pa.Table:
    """Whoever reads a holdout's errors will mend them, and it is then a holdout no longer."""
    shown = pc.not_equal(scores["split"], "holdout")
    for name in ("reference", "hypothesis", "reference_scored", "hypothesis_scored"):
        blank = pa.scalar(None, scores[name].type)
        scores = scores.set_column(
            scores.column_names.index(name), name, pc.if_else(shown, scores[name], blank)
        )
    return scores


def _is_sample(corpus: About, language: str) -> bool:
    if corpus["clips"] < corpus.get("selected_from", 0):
        return True
    for row in corpus["coverage"]:
        if row["language"] == language:
            return bool(row["sample"])
    return bool(
        corpus["clips"] < corpus["clips_in_source"]
        and {"clips", "clips_per_language"} & corpus["settings"].keys()
    )


def _spent(study: Study) -> dict[str, Any]:
    charges = Ledger(Evidence(study.evidence), study.id, study.budget).charges().values()
    names = sorted({charge.system for charge in charges})
    by_system = {
        name: asdict(total(c.amount for c in charges if c.system == name)) for name in names
    }
    return asdict(total(charge.amount for charge in charges)) | {"systems": by_system}


def _facts(about: About) -> About:
    elsewhere = ("warnings", "unsupported", "coverage", "candidate")
    return {key: value for key, value in about.items() if key not in elsewhere}
