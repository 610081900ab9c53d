"""The systems under test. A new provider is one module and one line here."""

from earwitness.providers.base import System
from earwitness.providers.command import Command
from earwitness.providers.pocketsphinx import PocketSphinx
from earwitness.providers.recorded import Recorded
from earwitness.providers.whisper import Whisper
from earwitness.study.schema import Section

PROVIDERS: dict[str, type[System]] = {
    "command": Command,
    "pocketsphinx": PocketSphinx,
    "recorded": Recorded,
    "whisper": Whisper,
}


def system_of(section: Section) -> System:
    return PROVIDERS[section["provider"]].model_validate(section)
