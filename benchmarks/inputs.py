"""Large inputs, made of real text."""

import json
import random
import wave
from itertools import cycle, islice
from pathlib import Path

from measure import DATA


def utterances(count: int) -> list[dict[str, str]]:
    """A real system's output on three public test sets, repeated."""
    files = sorted((DATA / "leaderboard").glob("*.jsonl"))
    rows = [json.loads(line) for file in files for line in file.read_text().splitlines()]
    return [
        {"id": f"u{number}", "text": row["text"], "pred_text": row["pred_text"]}
        for number, row in enumerate(islice(cycle(rows), count))
    ]


def recorded_study(folder: Path, clips: int, systems: int) -> None:
    """System n is the real one with 2n% of its words dropped. Each clip is a file of 0.1 s of noise."""
    rng, rows = random.Random(1), utterances(clips)
    (folder / "audio").mkdir()
    with (folder / "manifest.jsonl").open("w") as manifest:
        for number, row in enumerate(rows):
            name = f"audio/{row['id']}.wav"
            with wave.open(str(folder / name), "wb") as wav:
                wav.setparams((1, 2, 16000, 0, "NONE", ""))
                wav.writeframes(rng.randbytes(3200))
            print(
                json.dumps({"audio": name, "text": row["text"], "speaker": f"p{number // 50}"}),
                file=manifest,
            )
    for n in range(systems):
        with (folder / f"s{n}.jsonl").open("w") as saved:
            for row in rows:
                kept = (word for word in row["pred_text"].split() if rng.random() >= 0.02 * n)
                print(json.dumps({"id": row["id"], "text": " ".join(kept)}), file=saved)
    study = {
        "id": "large",
        "corpora": {"speech": {"source": "local", "path": "manifest.jsonl", "language": "en"}},
        "systems": {
            f"s{n}": {"provider": "recorded", "path": f"s{n}.jsonl"} for n in range(systems)
        },
    }
    (folder / "study.yaml").write_text(json.dumps(study))
