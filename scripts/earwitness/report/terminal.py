"""The summary as plain text."""

from collections.abc import Iterable, Mapping, Sequence

from tabulate import tabulate

from earwitness.report.ranking import (
    Ranking,
    coverage,
    heading,
    rankings,
    shown,
    unsupported_lines,
)
from earwitness.report.summary import Report


def summary_text(report: Report) -> str:
    parts = [_ranking_text(ranking) for ranking in rankings(report["cells"])]
    parts.append("Rankings give the order observed. No difference has been tested.")
    parts += listed("Unsupported, so not planned", unsupported_lines(report["unsupported"]))
    parts += listed("Warnings", report["warnings"])
    if not report["complete"]:
        parts.append("INCOMPLETE: some tasks have not run. The same command takes them up again.")
    return "\n\n".join(parts) + "\n"


def _ranking_text(ranking: Ranking) -> str:
    rows = [
        {
            "#": ranking.rank(cell),
            "System": cell["system"],
            **{heading(metric): shown(cell, metric) for metric in ranking.metrics},
            "Clips": coverage(cell),
        }
        for cell in ranking.cells
    ]
    title = f"{ranking.language}: {ranking.setting}"
    return "\n".join(filter(None, [title, ranking.caveat, table(rows, labels=2)]))


def table(rows: Sequence[Mapping[str, str]], labels: int) -> str:
    """The first columns are labels, and the rest are figures."""
    alignment = ["left"] * labels + ["right"] * (len(rows[0]) - labels)
    return tabulate(rows, headers="keys", disable_numparse=True, colalign=alignment)


def listed(title: str, lines: Iterable[str]) -> list[str]:
    body = "".join(f"\n  - {line}" for line in lines)
    return [f"{title}:{body}"] if body else []
