"""Pin the study's candidate: the system that validation and holdout clips are to judge."""

from earwitness import files
from earwitness.corpus.trials import PinnedCandidate, Pinning
from earwitness.evidence import Evidence
from earwitness.providers.base import Engine, System, SystemStopped
from earwitness.providers.bundled import BundledSystem
from earwitness.providers.receipts import system_terms
from earwitness.watch import Watch


def pin_candidate(name: str, system: System, evidence: Evidence, watch: Watch) -> Pinning:
    provider, version, model, terms = system.provider, system.version, None, None
    if isinstance(system, BundledSystem):
        about = system.packed.about
        provider, version = about["settings"]["provider"], about["settings"].get("version")
        model, terms = about["model"], about["identity"]
    elif isinstance(system, Engine):
        try:
            found = system.identify(evidence, watch)
        except SystemStopped as stop:
            return Pinning(obstacle=f"The candidate `{name}` cannot be pinned: {stop}.")
        model, terms = found.name, system_terms(system, found, watch)
    fingerprint = files.hash_json(terms or [provider, version])
    pin = PinnedCandidate(system=name, label=version or model or "", fingerprint=fingerprint)
    return Pinning(pin=pin)
