"""A speech-to-text benchmark. Only the names in `__all__` are public."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from earwitness.errors import InputError

if TYPE_CHECKING:
    from earwitness.api import compare, normalize, score
    from earwitness.providers.base import Request, RequestFailed, Transcript
    from earwitness.providers.hosted.base import Hosted
    from earwitness.providers.hosted.calls import Call
    from earwitness.resources import SNAKEFILE
    from earwitness.timeline import Word

__all__ = [
    "SNAKEFILE",
    "Call",
    "Hosted",
    "InputError",
    "Request",
    "RequestFailed",
    "Transcript",
    "Word",
    "compare",
    "normalize",
    "score",
]
_MODULES = {
    **dict.fromkeys(["compare", "normalize", "score"], "api"),
    **dict.fromkeys(["Request", "RequestFailed", "Transcript"], "providers.base"),
    "Call": "providers.hosted.calls",
    "Hosted": "providers.hosted.base",
    "SNAKEFILE": "resources",
    "Word": "timeline",
}


def __getattr__(name: str) -> Any:
    # On first use, so that every Snakemake call does not wait for Arrow and NumPy.
    if name in _MODULES:
        return getattr(import_module(f"earwitness.{_MODULES[name]}"), name)
    raise AttributeError(f"module 'earwitness' has no attribute '{name}'")
