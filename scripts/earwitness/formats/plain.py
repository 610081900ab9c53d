"""Text files, and Kaldi's `key value` lines."""

from collections.abc import Iterator
from pathlib import Path

from earwitness.errors import InputError


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{path}, line {line}: this is not UTF-8 text. Save the file as UTF-8 "
            '(in a spreadsheet, "CSV UTF-8").'
        ) from None


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines that hold something, trimmed. Only a newline ends one: U+2028 is part of a text."""
    for number, line in enumerate(text.split("\n"), 1):
        if line := line.strip():
            yield number, line


def keyed_lines(path: Path) -> Iterator[tuple[int, str, str]]:
    """Line number, first field and the rest, which may be empty."""
    for number, line in numbered_lines(read_text(path)):
        key, *rest = line.split(maxsplit=1)
        yield number, key, "".join(rest)
