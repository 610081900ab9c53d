"""Cells arranged as rankings. The terminal and the page both show these."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from earwitness import languages
from earwitness.errors import counted, some
from earwitness.scoring.cells import Cell
from earwitness.scoring.metrics import Metric
from earwitness.scoring.tasks import CELL_KEYS

GROUP_KEYS = tuple(key for key in CELL_KEYS if key != "system")
NOT_MEASURED = "–"

_CAVEATS = {
    "provider": "The references are another recogniser's output, so this is disagreement, not error.",
    "unverified": "The references are unverified, so some of these errors are theirs.",
    "synthetic": "The speech is synthetic, and real speech may rank the systems otherwise.",
    "none": "These clips have no references, so there is no error rate.",
}


def percent(value: float | None) -> str:
    return NOT_MEASURED if value is None else f"{value:.1%}"


def _rate(metric: Metric) -> str:
    return percent(metric["value"])


# Heading and wording by metric, in the order of the columns.
_SHOWN: dict[str, tuple[str, Callable[[Metric], str]]] = {
    "wer": ("WER", _rate),
    "cer": ("CER", _rate),
    "word_disagreement": ("Word disagreement", _rate),
    "char_disagreement": ("Character disagreement", _rate),
    "language_accuracy": ("Language right", lambda m: f"{m['hits']:,} of {m['total']:,}"),
    "false_speech": ("Words on controls", lambda m: f"{m['clips']:,} of {m['total']:,}"),
    "latency_s": ("Median latency", lambda m: f"{m['value']:.2f} s"),
    "real_time_factor": ("Real-time factor", lambda m: f"{m['value']:.2f}"),
}


@dataclass(frozen=True)
class Ranking:
    """The cells that differ only in their system, best first."""

    keys: dict[str, Any]
    cells: list[Cell]

    @property
    def primary(self) -> str | None:
        name: str | None = self.cells[0]["primary"]
        return name

    @property
    def by_character(self) -> bool:
        return self.primary in ("cer", "char_disagreement")

    @property
    def language(self) -> str:
        tag = self.keys["language"]
        name = languages.describe(tag).name
        return tag if name == tag else f"{name} ({tag})"

    @property
    def setting(self) -> str:
        keys = self.keys
        references = "no" if keys["reference_kind"] == "none" else keys["reference_kind"]
        mode = "language given" if keys["mode"] == "explicit" else "language withheld"
        return f"{keys['corpus']}, {keys['split']} split, {references} references, {mode}"

    @property
    def caveat(self) -> str | None:
        return _CAVEATS.get(self.keys["reference_kind"])

    @property
    def metrics(self) -> list[str]:
        measured = {name for cell in self.cells for name in cell["metrics"]}
        # Without spaces a "word" is a whole phrase, and a rate of those would mislead.
        if self.by_character:
            measured -= {"wer", "word_disagreement"}
        return [name for name in _SHOWN if name in measured or name == self.primary]

    def rank(self, cell: Cell) -> str:
        """Equal values share a rank. A system with tasks left to run gets none."""
        if (value := _ranked_value(cell)) is None:
            return NOT_MEASURED
        others = (_ranked_value(other) for other in self.cells)
        return str(1 + sum(other is not None and other < value for other in others))


def rankings(cells: Sequence[Cell]) -> list[Ranking]:
    grouped = defaultdict(list)
    for cell in cells:
        grouped[tuple(cell[key] for key in GROUP_KEYS)].append(cell)
    found = [
        Ranking(dict(zip(GROUP_KEYS, keys, strict=True)), sorted(members, key=_order))
        for keys, members in grouped.items()
    ]
    return sorted(found, key=lambda ranking: (ranking.language, ranking.setting))


def primary_value(cell: Cell) -> float | None:
    value: float | None = cell["metrics"].get(cell["primary"], {}).get("value")
    return value


def _ranked_value(cell: Cell) -> float | None:
    return None if cell["not_run"] or cell["interrupted"] else primary_value(cell)


def _order(cell: Cell) -> tuple[bool, float, str]:
    value = _ranked_value(cell)
    return value is None, value or 0, cell["system"]


def heading(metric: str) -> str:
    return _SHOWN[metric][0]


def shown(cell: Cell, metric: str) -> str:
    return _SHOWN[metric][1](cell["metrics"][metric]) if metric in cell["metrics"] else NOT_MEASURED


def coverage(cell: Cell) -> str:
    states = ("failed", "interrupted", "not_run")
    gaps = [f"{cell[state]:,} {state.replace('_', ' ')}" for state in states if cell[state]]
    return f"{cell['planned']:,}" + (f" ({', '.join(gaps)})" if gaps else "")


def unsupported_lines(entries: Sequence[dict[str, Any]]) -> list[str]:
    grouped = defaultdict(list)
    for entry in entries:
        grouped[entry["system"], entry["corpus"], entry["mode"], entry["reason"]].append(entry)
    return [
        f"{system} on {corpus}, mode {mode}, {some([e['language'] for e in members], 12)} "
        f"({counted(sum(e['clips'] for e in members), 'clip')}): {reason}."
        for (system, corpus, mode, reason), members in grouped.items()
    ]
