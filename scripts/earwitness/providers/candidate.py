"""Pin the study's candidate: the system that validation and holdout clips are to judge."""

from earwitness import files
from earwitness.corpus.trials import PinnedCandidate
from earwitness.errors import InputError
from earwitness.evidence import Evidence
from earwitness.providers.base import Engine, System, SystemStopped
from earwitness.providers.receipts import system_terms
from earwitness.watch import Watch


def pin_candidate(name: str, system: System, evidence: Evidence, watch: Watch) -> PinnedCandidate:
    if not isinstance(system, Engine):
        fingerprint = files.hash_json([system.provider, system.version])
        return PinnedCandidate(system=name, label=system.version or "", fingerprint=fingerprint)
    try:
        model = system.identify(evidence, watch)
    except SystemStopped as stop:
        raise InputError(f"The candidate `{name}` cannot be pinned: {stop}.") from None
    fingerprint = files.hash_json(system_terms(system, model, watch))
    return PinnedCandidate(system=name, label=system.version or model.name, fingerprint=fingerprint)
