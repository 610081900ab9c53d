"""A speech-to-text benchmark. Only the names in `__all__` are public."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from earwitness.errors import InputError

if TYPE_CHECKING:
    from earwitness.api import compare, normalize, score

__all__ = ["InputError", "compare", "normalize", "score"]


def __getattr__(name: str) -> Any:
    # On first use, so that every Snakemake call does not wait for Arrow and NumPy.
    if name in __all__:
        return getattr(import_module("earwitness.api"), name)
    raise AttributeError(f"module 'earwitness' has no attribute '{name}'")
