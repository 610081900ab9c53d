"""Hold a study's report to the checks that its file declares."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from earwitness import languages
from earwitness.errors import InputError, counted
from earwitness.rows import About
from earwitness.scoring.bootstrap import Z, wilson
from earwitness.scoring.comparisons import MIN_CLIPS, POWER, rounded_up
from earwitness.scoring.metrics import NAMED_RATES
from earwitness.scoring.tasks import CELL_KEYS
from earwitness.study.policies import Check
from earwitness.study.schema import Study

State = Literal["pass", "fail", "inconclusive", "missing", "incomplete"]
Report = Mapping[str, Any]
_RIVAL_KEYS = [key for key in (*CELL_KEYS, "slice") if key != "system"]
_SLACK = 1e-9


@dataclass(frozen=True)
class Ruling:
    state: State
    place: str
    detail: str


def require_checks(study: Study) -> None:
    if not study.gate:
        raise InputError(
            "The gate fails, as the study declares no threshold. Add one, such as `gate: {max: 10%}`, "
            "or `gate: {margin: 1%}` with a `candidate` and a `baseline`."
        )


def rulings(study: Study, report: Report) -> list[Ruling]:
    found = list(_unfinished(report))
    for number, check in enumerate(study.gate, 1):
        systems = check.system or ([study.candidate] if study.candidate else list(study.systems))
        own = [
            ruling
            for cell in report["cells"]
            if cell["system"] in systems and _chosen(check, cell)
            for ruling in _held(check, cell, report, study.baseline)
        ]
        # A system that drops a language must not pass for having no cell there.
        own += [
            Ruling(
                "missing",
                place(entry),
                f"{counted(entry['clips'], 'clip')} unsupported: {entry['reason']}",
            )
            for entry in report["unsupported"]
            if entry["system"] in systems and _chosen(check, entry)
        ]
        found += own or [
            Ruling("missing", f"check {number}", f"no cell that it chooses has `{check.metric}`")
        ]
    return list(dict.fromkeys(found))


def place(entry: Report) -> str:
    keys = ("system", "corpus", "language", "split", "mode", "slice")
    kind = entry.get("reference_kind", "human")
    return ", ".join(
        filter(None, [*map(entry.get, keys), kind != "human" and f"references: {kind}"])
    )


def _unfinished(report: Report) -> Iterator[Ruling]:
    found = [
        Ruling("incomplete", place(row), f"{row['state'].replace('_', ' ')}: {row['reason']}")
        for row in report["coverage"]
        if row["state"] != "collected"
    ]
    found += [
        Ruling(
            "incomplete",
            place(cell),
            f"{cell['not_run']:,} not run, {cell['interrupted']:,} interrupted",
        )
        for cell in report["cells"]
        if not cell["slice"] and (cell["not_run"] or cell["interrupted"])
    ]
    if not (found or report["complete"]):
        found.append(
            Ruling("incomplete", "the study", "some repeats were not run or were interrupted")
        )
    yield from found


def _chosen(check: Check, entry: Report) -> bool:
    """An unsupported entry lacks some keys, and might have had any value for them."""
    if check.language and not languages.covers(check.language, entry["language"]):
        return False
    wanted: dict[str, Any] = {
        "corpus": check.corpus,
        "split": check.split,
        "mode": check.mode,
        "slice": check.slice or [None],
    }
    return all(
        not values or key not in entry or entry[key] in values for key, values in wanted.items()
    )


def _held(check: Check, cell: Report, report: Report, baseline: str | None) -> Iterator[Ruling]:
    name = cell["primary"] if check.metric == "primary" else check.metric
    if name not in cell["metrics"]:
        return
    if (value := cell["metrics"][name]["value"]) is None:
        yield Ruling("missing", place(cell), f"{name} is a rate over nothing")
        return
    for limit, sign, word in ((check.max, 1, "at most"), (check.min, -1, "at least")):
        if limit is not None:
            state: State = "fail" if sign * (value - limit) > _SLACK else "pass"
            yield Ruling(
                state,
                place(cell),
                f"{name} is {_shown(name, value)}, and must be {word} {_shown(name, limit)}",
            )
    if check.margin is not None and baseline and baseline != cell["system"]:
        pair = {cell["system"], baseline}
        comparison = next(
            (
                c
                for c in report["comparisons"]
                if (c["metric"], set(c["systems"])) == (name, pair)
                and all(c[key] == cell[key] for key in _RIVAL_KEYS)
            ),
            None,
        )
        state, detail = _regression(cell, name, comparison, check.margin)
        yield Ruling(state, place(cell), f"{name} against {baseline}: {detail}")


def _regression(
    cell: Report, name: str, comparison: About | None, margin: float
) -> tuple[State, str]:
    if not comparison:
        return "missing", "the baseline has no result here"
    clips = comparison["clips"]
    if not comparison["interval"]:
        more = f"; at least {MIN_CLIPS - clips} more are needed" if clips < MIN_CLIPS else ""
        return "inconclusive", f"{comparison['reason']}{more}"
    # Turned so that more is worse.
    sign = -NAMED_RATES[name].better * (1 if comparison["systems"][0] == cell["system"] else -1)
    worse = sign * comparison["difference"]
    low, high = sorted(sign * bound for bound in comparison["interval"])
    # A bootstrap of no differences finds none, and would rule out any regression at all.
    counts = cell["metrics"][name]
    floor = wilson(0, counts.get("reference_length") or counts.get("total") or clips)[1]
    low, high = min(low, worse - floor), max(high, worse + floor)
    interval = f"95% interval {_points(low)} to {_points(high)}"
    text = f"{_points(worse, ' points')} ({interval}), with a margin of {100 * margin:.2f}"
    if high <= margin:
        return "pass", text
    if low > margin:
        return "fail", text
    if math.isclose(worse, margin, abs_tol=_SLACK):
        return (
            "inconclusive",
            f"{text}; no number of clips settles a difference right at the margin",
        )
    reach = high - worse if worse < margin else worse - low
    distance = abs(margin - worse)
    # The floor shrinks with the number of clips, and a real spread with its root.
    growth = (
        reach / distance
        if math.isclose(reach, floor)
        else (reach * (Z + POWER) / Z / distance) ** 2
    )
    goal = "rule that out" if worse < margin else "confirm it"
    return (
        "inconclusive",
        f"{text}; about {rounded_up(max(clips * (growth - 1), 1)):,} more clips would {goal}",
    )


def is_fraction(metric: str) -> bool:
    return metric == "primary" or (metric in NAMED_RATES and metric != "real_time_factor")


def _shown(metric: str, value: float) -> str:
    return f"{value:.2%}" if is_fraction(metric) else f"{value:.4g}"


def _points(rate: float, unit: str = "") -> str:
    return f"{100 * abs(rate):.2f}{unit} {'better' if rate < 0 else 'worse'}"
