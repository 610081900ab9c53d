"""Stamps of the files that a job read without declaring them.

Declaring 100,000 clips as inputs makes every Snakemake call slow, and their names are not known
before the manifest is read.
"""

import os
from pathlib import Path

from earwitness import files


def stamp(path: str) -> str | None:
    """Changes when the file does, even if its size and mtime are put back, or a folder's list."""
    try:
        status = os.stat(path)  # noqa: PTH116 (called per clip on every run, and pathlib is slow)
        if os.path.isdir(path):  # noqa: PTH112
            return files.hash_json([str(file) for file in files.below(Path(path))])
    except OSError:
        return None
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


class Watch:
    """Call it on a path before reading that path."""

    def __init__(self) -> None:
        self.stamps: dict[str, str | None] = {}

    def __call__(self, path: Path) -> Path:
        if str(path) not in self.stamps:
            self.stamps[str(path)] = stamp(str(path))
        return path

    def tree(self, path: Path) -> Path:
        """Watch a file, or a folder with all that is in it."""
        if self(path).is_dir():
            for file in files.below(path):
                self(file)
        return path
