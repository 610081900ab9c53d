"""The systems under test. A new provider is one module and one line here, or an entry point."""

from collections.abc import Iterator, Mapping
from importlib import metadata

from earwitness.errors import InputError
from earwitness.providers.base import System
from earwitness.providers.bundled import BundledSystem
from earwitness.providers.command import Command
from earwitness.providers.pocketsphinx import PocketSphinx
from earwitness.providers.recorded import Recorded
from earwitness.providers.streaming.assemblyai import AssemblyAIStream
from earwitness.providers.streaming.deepgram import CloudflareStream, DeepgramStream
from earwitness.providers.streaming.elevenlabs import ElevenLabsStream
from earwitness.providers.streaming.gemini import GeminiStream
from earwitness.providers.streaming.openai import OpenAIStream
from earwitness.providers.streaming.pocketsphinx import PocketSphinxStream
from earwitness.providers.vendors.amazon import Amazon
from earwitness.providers.vendors.assemblyai import AssemblyAI, TranscriptApi
from earwitness.providers.vendors.chat import OpenAIChat
from earwitness.providers.vendors.cloudflare import Cloudflare
from earwitness.providers.vendors.deepgram import Deepgram
from earwitness.providers.vendors.elevenlabs import ElevenLabs
from earwitness.providers.vendors.gemini import Gemini
from earwitness.providers.vendors.openai import Groq, Mistral, OpenAI, OpenAICompatible
from earwitness.providers.whisper import Whisper
from earwitness.study.keys import Section

_BUILT_IN: dict[str, type[System]] = {
    "amazon": Amazon,
    "assemblyai": AssemblyAI,
    "bundle": BundledSystem,
    "cloudflare": Cloudflare,
    "command": Command,
    "deepgram": Deepgram,
    "elevenlabs": ElevenLabs,
    "gemini": Gemini,
    "groq": Groq,
    "mistral": Mistral,
    "openai": OpenAI,
    "openai-chat": OpenAIChat,
    "openai-compatible": OpenAICompatible,
    "pocketsphinx": PocketSphinx,
    "recorded": Recorded,
    "transcript-api": TranscriptApi,
    "whisper": Whisper,
}
# The providers of systems with `delivery: stream`.
STREAMING: dict[str, type[System]] = {
    "assemblyai": AssemblyAIStream,
    "cloudflare": CloudflareStream,
    "deepgram": DeepgramStream,
    "elevenlabs": ElevenLabsStream,
    "gemini": GeminiStream,
    "openai": OpenAIStream,
    "pocketsphinx": PocketSphinxStream,
}
_ENTRY_POINTS = "earwitness.providers"


class _Providers(Mapping[str, type[System]]):
    """Another package's provider is imported only if a study names it, and replaces none of ours."""

    def __getitem__(self, name: str) -> type[System]:
        if name in _BUILT_IN:
            return _BUILT_IN[name]
        entry = metadata.entry_points(group=_ENTRY_POINTS)[name]
        try:
            provider: type[System] = entry.load()
        except (ImportError, AttributeError) as error:
            raise InputError(
                f"The provider `{name}` ({entry.value}) does not load: {error}."
            ) from None
        return provider

    def __iter__(self) -> Iterator[str]:
        return iter(_BUILT_IN.keys() | metadata.entry_points(group=_ENTRY_POINTS).names)

    def __len__(self) -> int:
        return len(list(iter(self)))


PROVIDERS = _Providers()


def system_of(section: Section) -> System:
    known = STREAMING if section.get("delivery") == "stream" else PROVIDERS
    if section["provider"] not in known:
        raise InputError(
            f"There is no provider `{section['provider']}`. Install its package, or upgrade."
        )
    return known[section["provider"]].model_validate(section)
