"""Open the study that a run is about."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from earwitness.errors import InputError
from earwitness.providers import PROVIDERS
from earwitness.resources import CONFIG
from earwitness.sources import SOURCES
from earwitness.study.load import load_study
from earwitness.study.schema import Study


def open_study(configfiles: Sequence[Path], overrides: Mapping[str, Any] | None = None) -> Study:
    """The demo stands in for a missing study, and is never merged beneath a user's."""
    if len(set(configfiles)) > 1:
        raise InputError("A study is one file. Give --configfile only one.")
    path = Path(configfiles[0]) if configfiles else CONFIG / "demo.yaml"
    return load_study(path, SOURCES, PROVIDERS, overrides)
