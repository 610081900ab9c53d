"""A speech-to-text benchmark. Only the names in `__all__` are public."""

from earwitness.errors import InputError

__all__ = ["InputError"]
