"""Receipts: what was asked and the raw reply, under a key of all that can change the answer."""

from dataclasses import dataclass
from itertools import count

from pydantic import JsonValue

from earwitness import files
from earwitness.evidence import Evidence, Record
from earwitness.providers.base import Engine, Model
from earwitness.watch import Watch

Terms = dict[str, JsonValue]


class Receipt(Record, frozen=True):
    request: Terms
    reply: JsonValue
    error: str | None
    # The error came from a system that was not working at all, and says nothing about the clip.
    stopped: bool = False
    model: str
    latency_s: float | None
    created: str
    software: dict[str, str]


@dataclass(frozen=True)
class Filed:
    """A receipt under its name in the store, which is its key and its attempt."""

    name: str
    receipt: Receipt


def system_terms(engine: Engine, model: Model, watch: Watch) -> Terms:
    """A system's share of the key. Its name, its study and all paths are left out on purpose."""
    return {
        "provider": engine.provider,
        "request_version": engine.request_version,
        "model": model.identity,
        "artifacts": [files.hash_path(watch.tree(path)) for path in engine.artifacts],
        "version": engine.version,
        "options": engine.options,
    }


def request_terms(system: Terms, audio_sha256: str, language: str | None) -> Terms:
    return system | {"audio": audio_sha256, "language": language, "delivery": "batch", "repeat": 0}


def receipt_key(terms: Terms) -> str:
    """Moving a key makes every user pay again, so a golden test pins this."""
    return files.hash_json(terms)


def find(evidence: Evidence, key: str) -> Filed | None:
    """The first attempt that succeeded, or else the last that failed."""
    found = None
    for attempt in count(1):
        receipt = evidence.get("receipts", f"{key}.{attempt}", Receipt)
        if receipt is None:
            break
        found = Filed(f"{key}.{attempt}", receipt)
        if receipt.error is None:
            break
    return found


def add(evidence: Evidence, key: str, receipt: Receipt) -> Filed:
    attempt = next(n for n in count(1) if evidence.put("receipts", f"{key}.{n}", receipt))
    return Filed(f"{key}.{attempt}", receipt)
