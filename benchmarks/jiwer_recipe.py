"""The usual recipe: jiwer_recipe.py UTTERANCES.jsonl, or jiwer_recipe.py REFERENCES OUTPUTS..."""

import json
import sys
from pathlib import Path

import jiwer
from whisper_normalizer.basic import BasicTextNormalizer

normalize = BasicTextNormalizer()


def report(references: list[str], hypotheses: list[str]) -> None:
    for process in (jiwer.process_words, jiwer.process_characters):
        result = process(references, hypotheses)
        print(result.hits, result.substitutions, result.deletions, result.insertions)
        del result


def calls(folder: str) -> list[str]:
    files = (path.read_text().splitlines()[1:] for path in sorted(Path(folder).glob("*.nlp")))
    return [normalize(" ".join(line.partition("|")[0] for line in lines)) for lines in files]


if len(sys.argv) == 2:
    with Path(sys.argv[1]).open() as file:
        pairs = [(normalize(r["text"]), normalize(r["pred_text"])) for r in map(json.loads, file)]
    report([pair[0] for pair in pairs], [pair[1] for pair in pairs])
else:
    references = calls(sys.argv[1])
    for folder in sys.argv[2:]:
        report(references, calls(folder))
