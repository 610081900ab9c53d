"""What every entry script does around its work: lock, log, and fail without a traceback."""

import logging
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from earwitness import files
from earwitness.errors import InputError
from earwitness.graph import notes
from earwitness.study.schema import Study
from earwitness.watch import Watch

ERROR_PREFIX = "error: "
log = logging.getLogger("earwitness")


class Snakemake(Protocol):
    """The object that Snakemake gives a script."""

    config: dict[str, Any]
    input: Any
    output: Any
    params: Any
    wildcards: Any
    log: Any
    threads: int


@dataclass
class Job:
    study: Study
    watch: Watch = field(default_factory=Watch)
    retry: bool = False

    def by_lane(self, paths: Sequence[str]) -> dict[str, Path]:
        return dict(zip(self.study.lanes, map(Path, paths), strict=True))

    def by_lane_and_system(self, paths: Sequence[str]) -> dict[str, dict[str, Path]]:
        rest = map(Path, paths)
        return {
            name: {system: next(rest) for system in self.study.systems} for name in self.study.lanes
        }

    def warn(self, warnings: list[str]) -> None:
        for warning in warnings:
            log.warning(f"warning: {warning}")


@contextmanager
def running(snakemake: Snakemake) -> Iterator[Job]:
    log_path = Path(snakemake.log[0])
    # Snakemake deletes the log before a job, so the lock needs a file of its own. A job that
    # outlived a killed run still holds it, and its successor waits rather than repeat its requests.
    with files.locked(log_path.with_suffix(".lock")):
        log.setLevel(logging.INFO)
        log.addHandler(logging.StreamHandler())
        log.addHandler(logging.FileHandler(log_path, "w", encoding="utf-8"))
        job = Job(Study.model_validate(snakemake.config["study"]))
        try:
            yield job
        except (InputError, OSError) as error:
            log.error(f"{ERROR_PREFIX}{error}")
            sys.exit(1)
        except KeyboardInterrupt:
            sys.exit(130)
        if (generation := snakemake.params.get("generation")) is not None:
            notes.write(Path(snakemake.output[0]), generation, job.watch, job.retry)
