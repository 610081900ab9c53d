"""Normalised references, with the forms that they accept."""

from collections.abc import Callable, Iterator, Sequence

from earwitness.rows import Choices
from earwitness.scoring.align import Tokens
from earwitness.scoring.paths import Slots
from earwitness.text.normalizers import Normalize

Form = tuple[str, ...]


class Forms:
    """Turns declared alternatives and a study's equivalents into slots of tokens."""

    def __init__(
        self,
        normalize: Normalize,
        split: Callable[[str], Tokens],
        equivalents: Sequence[Sequence[str]],
    ) -> None:
        self._tokens = lambda text: tuple(split(normalize(text)))
        self._split = split
        self._others: dict[Form, list[Form]] = {}
        for group in equivalents:
            forms = list(map(self._tokens, group))
            for form in filter(None, forms):
                self._others.setdefault(form, []).extend(forms)
        self._lengths = sorted({len(form) for form in self._others}, reverse=True)
        self._firsts = {form[0] for form in self._others}

    def slots(self, normalized: str, choices: Choices | None) -> Slots | None:
        """None if there is only one way to read the reference."""
        if not (choices or self._others):
            return None
        declared = [list(map(self._tokens, forms)) for forms in choices or ()]
        slots: list[list[Form]] = []
        for forms in declared or [[tuple(self._split(normalized))]]:
            if len(forms) == 1:
                slots += self._with_equivalents(forms[0])
            else:
                slots.append(
                    [*forms, *(other for form in forms for other in self._others.get(form, ()))]
                )
        slots = [list(dict.fromkeys(forms)) for forms in slots]
        return slots if any(len(forms) > 1 for forms in slots) else None

    def _with_equivalents(self, tokens: Form) -> Iterator[list[Form]]:
        """From left to right, the longest phrase that has equivalents."""
        done = 0
        for at, token in enumerate(tokens):
            if at >= done and token in self._firsts:
                phrases = (tokens[at : at + length] for length in self._lengths)
                if phrase := next((p for p in phrases if p in self._others), None):
                    yield [tokens[done:at]]
                    yield [phrase, *self._others[phrase]]
                    done = at + len(phrase)
        yield [tokens[done:]]
