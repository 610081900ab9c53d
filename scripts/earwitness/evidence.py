"""The evidence store: plain files, written once and addressed by content.

Nothing here is a declared output, because a build graph deletes its outputs freely and a
transcript cannot be made again for free. docs/evidence.md describes the layout.
"""

import json
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from earwitness import files
from earwitness.errors import InputError

FORMAT_VERSION = 1


class Record(BaseModel, frozen=True, defer_build=True):
    """A JSON file in the store."""

    format_version: int = FORMAT_VERSION


R = TypeVar("R", bound=Record)


class Evidence:
    def __init__(self, root: Path) -> None:
        self.root = root

    def path(self, kind: str, name: str, suffix: str = ".json") -> Path:
        return self.root / kind / name[:2] / f"{name}{suffix}"

    def audio(self, pcm_sha256: str) -> Path:
        return self.path("audio", pcm_sha256, ".wav")

    def get(self, kind: str, name: str, model: type[R]) -> R | None:
        path = self.path(kind, name)
        return read_record(path, model) if path.exists() else None

    def all(self, kind: str, model: type[R]) -> Iterator[tuple[str, R]]:
        for path in (self.root / kind).glob("*/*.json"):
            yield path.stem, read_record(path, model)

    def put(self, kind: str, name: str, record: Record) -> bool:
        """Store a record. False, and nothing changes, if one of that name exists."""
        path = self.path(kind, name)
        with files.scratch_beside(path) as scratch:
            scratch.write_text(record.model_dump_json(indent=1) + "\n", encoding="utf-8")
            return files.keep(scratch, path)

    def settle(self, kind: str, name: str, record: R) -> R:
        """Store a record, and return the one that stands: another process may have come first."""
        self.put(kind, name, record)
        return read_record(self.path(kind, name), type(record))


def read_record(path: Path, model: type[R]) -> R:
    try:
        fields = json.loads(path.read_bytes())
        if fields["format_version"] > FORMAT_VERSION:
            raise InputError(f"{path} was written by a newer earwitness. Upgrade to read it.")
        return model.model_validate(fields)
    except (json.JSONDecodeError, UnicodeDecodeError, KeyError, TypeError, ValidationError):
        raise InputError(
            f"{path} is damaged. Restore it from a backup, or delete it and lose what it recorded."
        ) from None


def now(timespec: str = "seconds") -> str:
    return datetime.now(UTC).isoformat(timespec=timespec)
