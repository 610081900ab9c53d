"""What transcribers write that nobody said, and that would count as words."""

import regex

_SPEAKER_LABEL = regex.compile(
    r"(?:^|[\n.?!。？！]\s*)(?:>>|\p{L}[\w.'-]{0,19}(?: [\p{Lu}\d][\w.'-]{0,19}){0,2}[:：](?!\d|//))"
    r"|(?i:\bspeaker[ _]?\d)"
)
_TIMESTAMP = regex.compile(
    r"\d:\d\d:\d\d|\d:\d\d[.,]\d{2,3}|-->|[\[(]\d+:\d\d[\])]|(?m:^\d+:\d\d\s*$)|<\|\d"
)


def holds_speaker_label(text: str) -> bool:
    # Most references have none of these, and the patterns are slow.
    hinted = ":" in text or "：" in text or ">>" in text or "peaker" in text or "PEAKER" in text
    return hinted and bool(_SPEAKER_LABEL.search(text))


def holds_timestamp(text: str) -> bool:
    return (":" in text or ">" in text) and bool(_TIMESTAMP.search(text))


# By what a reference would then seem to hold.
DOUBTS = {"speaker labels": holds_speaker_label, "timestamps": holds_timestamp}
