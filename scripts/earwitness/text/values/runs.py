"""Numbers that follow each other, which may be one: `six oh five`, `481-926`, `twenty twenty`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

from earwitness.text.items import sealed
from earwitness.text.values.numerals import Number, number, scaled
from earwitness.text.values.tokens import Tokens

# What follows the run.
Context = Literal["unit", "currency", "meridiem"] | None
# Longer runs are cut, so that a loop of digits costs no more than other text.
_MAX_NUMBERS = 40


def run_at(tokens: Tokens, at: int) -> list[Number]:
    """With a spoken `point`, the whole run is one decimal number."""
    run = _run(tokens, at)
    end = run[-1].end if run else at
    is_point = (tokens.next(end) if run else tokens[end]) == "point" and tokens.next(end + 1)
    # `At that point` starts no number.
    is_noun = not run and tokens[at - 1] in ("that", "this", "which", "some", "any")
    if is_noun or not (is_point and all(part.is_whole for part in run)):
        return run
    decimals = _run(tokens, end + 1) or (
        [Number("0", end + 1, end + 2, True)] if tokens[end + 1] == "oh" else []
    )
    if not (decimals and all(part.is_whole for part in decimals)):
        return run
    # The scale in `two point five million` is the whole number's.
    last = decimals[-1]
    if tokens[last.end - 1].endswith(("illion", "thousand")) and last.end - last.first > 1:
        decimals[-1] = replace(last, digits=last.digits.rstrip("0"), end=last.end - 1)
    digits = f"{digits_of(run) or 0}.{digits_of(decimals)}"
    return [scaled(tokens, Number(digits, at, decimals[-1].end, True))]


def _run(tokens: Tokens, at: int) -> list[Number]:
    run: list[Number] = []
    while len(run) < _MAX_NUMBERS:
        start = at + bool(run and tokens.next(at) in ("dash", "hyphen"))
        found = number(tokens, start) or _oh(tokens, start, bool(run))
        if not found or (run and not _goes_on(tokens, run[-1], found)):
            break
        run.append(found)
        at = found.end
    return run


def _oh(tokens: Tokens, at: int, in_run: bool) -> Number | None:
    """Zero only beside a digit. `o` also starts `o clock`."""
    is_beside = (
        in_run
        or tokens.next(at + 1) in ("oh", "point")
        or (tokens.next(at + 1) and number(tokens, at + 1))
    )
    is_zero = tokens[at] in ("oh", "o") and is_beside and tokens[at + 1] != "clock"
    return Number("0", at, at + 1, True) if is_zero and not _in_code(tokens, at) else None


def _in_code(tokens: Tokens, at: int) -> bool:
    return not (tokens.gap(at) and tokens.gap(at + 1))


def _goes_on(tokens: Tokens, last: Number, found: Number) -> bool:
    gap = tokens.gap(last.end)
    is_listed = gap == "," and len(last.digits) == len(found.digits) == 1
    is_area_code = gap == ")" and not last.in_words
    is_near = tokens.next(last.end) or is_listed or is_area_code
    return bool(is_near) and last.is_whole and found.is_whole


def digits_of(run: Sequence[Number]) -> str:
    return "".join(part.digits for part in run)


def readings_of(run: Sequence[Number], context: Context) -> tuple[str, ...]:
    if context == "meridiem" and (time := _clock(run, bare=True)):
        return time
    found = list(_as_one(run, context))
    for cut in range(1, len(run)):
        found += [a + b for a in _as_one(run[:cut], None) for b in _as_one(run[cut:], context)]
    found.append("".join(amount(part.digits) for part in run) if len(run) > 2 else found[-1])
    return tuple(dict.fromkeys(found))


def _as_one(run: Sequence[Number], context: Context) -> Iterator[str]:
    digits = digits_of(run)
    if run[0].ordinal:
        yield sealed(f"{digits}th")
    elif len(run) == 1:
        yield amount(digits)
        # So that `two dot four` is `2.4`.
        if "." in digits and not context:
            yield "dot".join(map(sealed, digits.split(".")))
    elif context == "currency" and len(cents := digits_of(run[1:])) == 2:
        # A price: `twelve fifty euros`.
        yield amount(f"{run[0].digits}.{cents}")
    # `2 15 mg` is two doses, and `5-10 mg` a range. `1 250 mg` may be either.
    elif not context or all(part.in_words for part in run) or in_thousands(run):
        yield sealed(digits)
    may_be_time = len(run) == 1 or not digits.startswith("0")
    if context == "meridiem" or (may_be_time and not context):
        yield from _clock(run, bare=False)


def in_thousands(run: Sequence[Number]) -> bool:
    return len(run[0].digits) < 3 and all(len(part.digits) == 3 for part in run[1:])


def amount(digits: str) -> str:
    """Leading zeros stay, since 007 is not 7."""
    return sealed(digits.rstrip("0").rstrip(".") if "." in digits else digits)


def _clock(run: Sequence[Number], bare: bool) -> tuple[str, ...]:
    """`bare` if `630` may be a time too."""
    hour, minute = run[0].digits, digits_of(run[1:])
    if len(run) == 1:
        hour, _, minute = hour.partition(".")
        if bare and not minute:
            hour, minute = (hour[:-2], hour[-2:]) if len(hour) > 2 else (hour, "00")
    is_shaped = len(hour) <= 2 and len(minute) == 2 and (len(run) < 3 or minute[0] == "0")
    return clock(hour, int(minute), not bare) if is_shaped and not run[0].ordinal else ()


def clock(hour: str, minute: int, adds_meridiem: bool = True) -> tuple[str, ...]:
    """On twelve hours, so that `20:30` is `8:30 pm`. On the hour, `5:00` is `5`."""
    if int(hour) > 24 or minute > 59:
        return ()
    face = sealed(f"{int(hour) % 12 or 12}:{minute:02}".removesuffix(":00"))
    if not adds_meridiem:
        return (face,)
    if int(hour) % 24 == 0 or int(hour) > 12:
        return (face + ("pm" if int(hour) % 24 else "am"),)
    return (face, f"{face}am") if hour.startswith("0") else (face,)
