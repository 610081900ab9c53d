"""The loop that one would write by hand: bare_whisper.py MODEL AUDIO_FOLDER OPTIONS_JSON."""

import json
import os
import sys
from pathlib import Path

from faster_whisper import WhisperModel

model = WhisperModel(sys.argv[1], device="cpu", compute_type="int8", cpu_threads=os.cpu_count())
texts = {}
for path in sorted(Path(sys.argv[2]).rglob("*.flac")):
    segments, _ = model.transcribe(str(path), language="en", **json.loads(sys.argv[3]))
    texts[path.stem] = "".join(segment.text for segment in segments).strip()
print(json.dumps(texts))
