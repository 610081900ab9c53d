"""Time whole processes, side by side."""

import os
import platform
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import psutil

CHECKOUT = Path(__file__).resolve().parent.parent
DATA = Path(os.environ.get("EARWITNESS_TEST_DATA", CHECKOUT.parent / "shared")) / "data"
EARWITNESS = [sys.executable, "-m", "earwitness"]


@dataclass(frozen=True)
class Measured:
    seconds: float
    # Of the whole process tree, with shared pages counted once.
    peak_mb: float
    output: str
    largest_mb: float


def measure(command: list[str | Path], cwd: Path | None = None, sampled: bool = True) -> Measured:
    started, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile("w+") as output:
        process = psutil.Popen(command, cwd=cwd, stdout=output, stderr=subprocess.STDOUT)
        ended = threading.Event()

        def sample() -> None:
            nonlocal peak
            while sampled and not ended.wait(0.2):
                with suppress(psutil.Error):
                    tree = [process, *process.children(recursive=True)]
                    peak = max(peak, sum(member.memory_full_info().pss for member in tree))

        threading.Thread(target=sample).start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        ended.set()
        output.seek(0)
        if status:
            sys.exit(f"{command} failed:\n{output.read()}")
        # The kernel's own peak, of the one largest among all descendants.
        largest_mb = usage.ru_maxrss / 1024
        return Measured(seconds, max(peak / 2**20, largest_mb), output.read(), largest_mb)


def fastest(command: list[str | Path], cwd: Path | None = None) -> Measured:
    return side_by_side([command], cwd)[0]


def side_by_side(commands: list[list[str | Path]], cwd: Path | None = None) -> list[Measured]:
    """The best of three turns each. Memory has a run of its own, as sampling it takes from a core."""
    turns = [[measure(c, cwd, sampled=False).seconds for c in commands] for _ in range(3)]
    return [
        replace(measure(command, cwd), seconds=min(seconds))
        for command, *seconds in zip(commands, *turns, strict=True)
    ]


def begin() -> None:
    if not DATA.is_dir():
        sys.exit(f"The recordings are not at {DATA}; see docs/development.md.")
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")


def verdict(claim: str, holds: bool) -> bool:
    print(f"{'ok    ' if holds else 'MISSED'} {claim}", flush=True)
    return holds
