"""Time whole processes, side by side."""

import os
import platform
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
DATA = Path(os.environ.get("EARWITNESS_TEST_DATA", CHECKOUT.parent / "shared")) / "data"
EARWITNESS = [sys.executable, "-m", "earwitness"]


@dataclass(frozen=True)
class Measured:
    seconds: float
    # Of the largest process in the tree.
    peak_mb: float
    output: str


def measure(command: list[str | Path], cwd: Path | None = None) -> Measured:
    started = time.perf_counter()
    with subprocess.Popen(
        command, cwd=cwd, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed:\n{output}")
    return Measured(time.perf_counter() - started, usage.ru_maxrss / 1024, output)


def begin() -> None:
    if not DATA.is_dir():
        sys.exit(f"The recordings are not at {DATA}; see docs/development.md.")
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")


def verdict(claim: str, holds: bool) -> bool:
    print(f"{'ok    ' if holds else 'MISSED'} {claim}", flush=True)
    return holds
