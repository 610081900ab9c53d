"""Narrow a corpus to languages, clip ids or a seeded sample."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from earwitness import files, languages
from earwitness.corpus.source import Candidate, Source
from earwitness.errors import some


def select(
    candidates: Sequence[Candidate], source: Source, seed: int
) -> tuple[list[Candidate], list[str]]:
    """The chosen clips in their own order, and what was asked for but is not there."""
    chosen, problems = list(candidates), []
    if source.clips:
        wanted = set(source.clips)
        chosen = [clip for clip in chosen if clip.id in wanted]
        if unknown := sorted(wanted - {clip.id for clip in chosen}):
            problems.append(
                f"`clips` names {some(unknown)}, which the corpus lacks. "
                f"Its ids look like {some([clip.id for clip in candidates], 2)}."
            )
    if source.languages:
        present = sorted({clip.language for clip in chosen})
        problems += [
            f"`languages` asks for {tag}, but the clips are in {some(present, 20)}. "
            "(`languages` narrows a corpus; `language` says what it is in.)"
            for tag in source.languages
            if not any(languages.covers([tag], other) for other in present)
        ]
        chosen = [clip for clip in chosen if languages.covers(source.languages, clip.language)]
    if source.clips_per_language:
        chosen = _sample(chosen, source.clips_per_language, seed)
    return chosen, problems


def _sample(clips: Sequence[Candidate], size: int, seed: int) -> list[Candidate]:
    """Every speaker is heard once before any is heard twice, and controls are always kept.

    The order does not depend on `size`, so a larger sample keeps the smaller one's transcripts.
    """
    turns: Counter[tuple[str, str | None]] = Counter()
    queues: defaultdict[str, list[tuple[int, str, str]]] = defaultdict(list)
    speech = (clip for clip in clips if clip.speech_expected)
    for clip in sorted(speech, key=lambda clip: files.hash_json([seed, clip.id])):
        turns[clip.language, clip.speaker] += 1
        turn = turns[clip.language, clip.speaker] if clip.speaker else 1
        # Not the clip's own hash, which would put the most talkative speakers first.
        place = files.hash_json([seed, "turn", clip.speaker or clip.id])
        queues[clip.language].append((turn, place, clip.id))
    drawn = {clip_id for queue in queues.values() for *_, clip_id in sorted(queue)[:size]}
    return [clip for clip in clips if clip.id in drawn or not clip.speech_expected]
