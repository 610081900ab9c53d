"""What columns are called in NeMo, Hugging Face and Common Voice manifests, best name first."""

import re

ID = ("id", "clip", "clip_id", "utt_id", "utterance_id", "segment_id", "utt", "key")
AUDIO = (
    "audio",
    "audio_filepath",
    "audio_filename",
    "file_name",
    "audio_file_name",
    "audio_path",
    "audio_file",
    "path",
    "file",
    "filename",
    "filepath",
    "file_path",
    "wav",
)
# These may hold either side's text.
TEXT = ("text", "sentence", "transcript", "transcription")
REFERENCE = ("reference", "ref", *TEXT, "normalized_text")
TEXT_FILE = (
    "text_filepath",
    "text_file",
    "text_path",
    "transcript_file",
    "transcript_path",
    "reference_file",
    "reference_path",
)
HYPOTHESIS = ("pred_text", "hypothesis", "prediction", "hyp")
LANGUAGE = ("language", "lang", "locale")
SPEAKER = ("speaker", "speaker_id", "client_id")
START = ("start", "offset", "start_time", "start_s", "start_sec", "start_seconds", "begin")
END = ("end", "end_time", "end_s", "end_sec", "end_seconds", "stop")


def column_name(heading: str) -> str:
    """`Start (s)`, `start-s` and `start_s` are one name."""
    return re.sub(r"[\s()\[\]-]+", "_", heading.casefold()).strip("_")
