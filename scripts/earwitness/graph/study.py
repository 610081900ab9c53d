"""Open the study that a run is about."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from earwitness.errors import InputError, refuse_if_any
from earwitness.providers import PROVIDERS, system_of
from earwitness.providers.hosted.base import Hosted
from earwitness.resources import CONFIG
from earwitness.sources import SOURCES
from earwitness.study.load import load_study
from earwitness.study.schema import Study


def open_study(configfiles: Sequence[Path], overrides: Mapping[str, Any] | None = None) -> Study:
    """The demo stands in for a missing study, and is never merged beneath a user's."""
    if len(set(configfiles)) > 1:
        raise InputError("A study is one file. Give --configfile only one.")
    path = Path(configfiles[0]) if configfiles else CONFIG / "demo.yaml"
    study = load_study(path, SOURCES, PROVIDERS, overrides)
    refuse_if_any(path, list(_unacknowledged(study)))
    return study


def _unacknowledged(study: Study) -> Iterator[str]:
    is_private = any(corpus["source"] == "local" for corpus in study.corpora.values())
    for name, section in study.systems.items():
        if isinstance(service := system_of(section), Hosted):
            if service.is_billed and study.budget.usd is None:
                yield f"`systems.{name}` is billed, so the study needs a cap, such as `budget: {{usd: 5}}`."
            if service.may_train and is_private and not service.allow_training:
                yield (
                    f"`systems.{name}`: no request can forbid this vendor to train on your audio. Check "
                    "your account's settings, then set `allow_training: true` to send it all the same."
                )
