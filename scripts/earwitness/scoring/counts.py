"""Count the errors of transcripts in one language. The workflow and `score` both come here."""

import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from earwitness import languages
from earwitness.rows import Choices
from earwitness.scoring import runaway
from earwitness.scoring.align import Tokens, count_edits, distance
from earwitness.scoring.compounds import with_compounds_accepted
from earwitness.scoring.paths import best_path
from earwitness.scoring.references import Forms
from earwitness.scoring.rules import Counting
from earwitness.scoring.views import SECONDARY, View, views_of
from earwitness.text.normalizers import normalizer
from earwitness.text.scripts import mixed_tokens
from earwitness.text.standard import close_up

COUNTS = ("hits", "substitutions", "deletions", "insertions", "errors", "reference_length")
SCHEMA = pa.schema(
    {
        # Along the best path, as they were aligned.
        "reference_scored": pa.string(),
        "hypothesis_scored": pa.string(),
        **{f"{unit}_{name}": pa.int64() for unit in ("word", "char") for name in COUNTS},
        **{f"{metric}_{name}": pa.int64() for metric in SECONDARY for name in COUNTS[-2:]},
        **runaway.COLUMNS,
    }
)
SPLIT: dict[str, Callable[[str], Tokens]] = {"word": str.split, "char": str}
Columns = dict[str, Any]


class Scorer:
    """Holds the references, so that they are prepared once for any number of systems."""

    def __init__(
        self,
        references: Sequence[str],
        choices: Sequence[Choices | None],
        language: str,
        counting: Counting,
    ) -> None:
        self.normalize = normalizer(counting.normalizer, language)
        self._primary = languages.describe(language).primary_metric
        self._unit = "char" if self._primary == "cer" else "word"
        self._merge_compounds = counting.merge_compounds
        self._views = views_of(language)
        self._written = references
        self._references = list(map(self.normalize, references))
        self._forms = Forms(self.normalize, self._path_tokens, counting.equivalents)
        self._slots = {
            index: slots
            for index, (text, declared) in enumerate(zip(self._references, choices, strict=True))
            if (slots := self._forms.slots(text, declared))
        }

    def _path_tokens(self, text: str) -> Tokens:
        """Words choose the path. In a script without spaces, each character is one."""
        return (mixed_tokens(text) if self._unit == "char" else text).split()

    def count(self, transcripts: Sequence[str], as_written: bool) -> pa.Table:
        """`as_written` adds the figure that accepts no other forms."""
        heard = [
            normalized if text == written else self.normalize(text)
            for text, written, normalized in zip(
                transcripts, self._written, self._references, strict=True
            )
        ]
        references, hypotheses = self._along_best_paths(heard)
        columns: Columns = {
            "reference_scored": pa.array(references, pa.string()),
            "hypothesis_scored": pa.array(hypotheses, pa.string()),
        }
        wrong = np.flatnonzero(list(map(operator.ne, references, hypotheses)))
        said, written = ([texts[row] for row in wrong] for texts in (references, hypotheses))
        for unit, split in SPLIT.items():
            edits = map(count_edits, map(split, said), map(split, written))
            counts = np.zeros((4, len(references)), np.int64)
            counts[0] = _lengths(columns["reference_scored"], unit)
            counts[:, wrong] = np.array(list(edits), np.int64).reshape(-1, 4).T
            totals = [*counts, counts[1:].sum(0), counts[:3].sum(0)]
            columns |= {f"{unit}_{name}": total for name, total in zip(COUNTS, totals, strict=True)}
        columns |= runaway.runaway(columns, references, transcripts, self.normalize, self._unit)
        if as_written:
            pairs = zip(self._references, heard, strict=True)
            columns |= _named(f"{self._primary}_as_written", _distances(pairs, self._unit))
        for view in self._views:
            columns |= _named(view.metric, _viewed(view, references, hypotheses, columns))
        blank = pa.nulls(len(references), pa.int64())
        return pa.table([columns.get(name, blank) for name in SCHEMA.names], SCHEMA.names)

    def _along_best_paths(self, heard: list[str]) -> tuple[list[str], list[str]]:
        references, hypotheses, split = list(self._references), list(heard), SPLIT[self._unit]
        for index, slots in self._slots.items():
            path = " ".join(best_path(slots, self._path_tokens(heard[index])))
            path = close_up(path) if self._unit == "char" else path
            # Normalised in pieces, even the written forms may come out worse than the whole did.
            edits = [
                distance(split(text), split(heard[index])) for text in (path, references[index])
            ]
            if edits[0] < edits[1]:
                references[index] = path
        for index, reference in enumerate(references if self._merge_compounds else ()):
            if reference != heard[index]:
                words = with_compounds_accepted(reference.split(), heard[index].split())
                hypotheses[index] = " ".join(words)
        return references, hypotheses


def _lengths(normalized: pa.Array, unit: str) -> NDArray[np.int64]:
    characters: NDArray[np.int64] = pc.utf8_length(normalized).to_numpy()
    if unit == "char":
        return characters
    return np.where(characters > 0, pc.count_substring(normalized, " ").to_numpy() + 1, 0)


def _distances(pairs: Iterable[tuple[str, str]], unit: str) -> NDArray[np.int64]:
    """A row of errors and a row of reference lengths."""
    split = SPLIT[unit]
    rows = [(distance(tokens := split(a), split(b)), len(tokens)) for a, b in pairs]
    return np.array(rows, np.int64).reshape(-1, 2).T


def _viewed(
    view: View, references: list[str], hypotheses: list[str], columns: Columns
) -> NDArray[np.int64]:
    sides = (columns["reference_scored"], columns["hypothesis_scored"])
    touched = pc.or_(*(pc.match_substring_regex(side, view.trigger) for side in sides))
    rows = np.flatnonzero(touched.to_numpy(zero_copy_only=False))
    counts = np.array([columns[f"{view.unit}_{name}"] for name in COUNTS[-2:]])
    counts[:, rows] = _distances(
        (view.change(references[i], hypotheses[i]) for i in rows), view.unit
    )
    return counts


def _named(metric: str, counts: NDArray[np.int64]) -> Columns:
    return {f"{metric}_errors": counts[0], f"{metric}_reference_length": counts[1]}
