"""What transcribers write that nobody said, and that would count as words."""

import re

import regex

_SPEAKER_LABEL = regex.compile(
    r"(?:^|[\n.?!。？！]\s*)(?:>>|\p{L}[\w.'-]{0,19}(?: [\p{Lu}\d][\w.'-]{0,19}){0,2}[:：](?!\d|//))"
)
_LABEL_END = re.compile(r":(?!\d|//)")
_NUMBERED_SPEAKER = re.compile(r"\bspeaker[ _]?\d", re.IGNORECASE)
_TIMESTAMP = regex.compile(
    r"\d:\d\d:\d\d|\d:\d\d[.,]\d{2,3}|-->|[\[(]\d+:\d\d[\])]|(?m:^\d+:\d\d\s*$)|<\|\d"
)


def holds_speaker_label(text: str) -> bool:
    # Most references have none of these, and the patterns are slow.
    if ("peaker" in text or "PEAKER" in text) and _NUMBERED_SPEAKER.search(text):
        return True
    hinted = (":" in text and _LABEL_END.search(text)) or "：" in text or ">>" in text
    return bool(hinted and _SPEAKER_LABEL.search(text))


def holds_timestamp(text: str) -> bool:
    return (":" in text or ">" in text) and bool(_TIMESTAMP.search(text))


# By what a reference would then seem to hold.
DOUBTS = {"speaker labels": holds_speaker_label, "timestamps": holds_timestamp}
