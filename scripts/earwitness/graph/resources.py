"""What a job that runs a system asks of the machine or the cluster."""

from dataclasses import dataclass

from earwitness.providers.base import LocalEngine, Resources, System
from earwitness.providers.hosted.base import Hosted
from earwitness.providers.pocketsphinx import PocketSphinx
from earwitness.providers.whisper import Whisper


@dataclass(frozen=True)
class Needs:
    threads: int = 1
    mem_mb: int = 4000
    runtime: int = 60
    gpu: int = 0


def needs_of(system: System | None, copies: int = 1) -> Needs:
    """None is for a job that only reads receipts. A load trial runs several copies of a local system."""
    needs = Needs()
    if isinstance(system, Hosted):
        needs = Needs(runtime=12 * 60)
    elif isinstance(system, PocketSphinx):
        needs = Needs(copies, needs.mem_mb + 500 * copies, 12 * 60)
    elif isinstance(system, LocalEngine):
        is_on_gpu = isinstance(system, Whisper) and system.device == "cuda"
        needs = Needs(4 if is_on_gpu else 8, needs.mem_mb + 4000 * copies, 12 * 60, int(is_on_gpu))
    return Needs(
        **vars(needs) | ((system and system.resources) or Resources()).model_dump(exclude_none=True)
    )
