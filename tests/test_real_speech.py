"""Samples of public corpora through the whole graph, checked against jiwer."""

import jiwer
import pyarrow.parquet as pq

from earwitness.text.standard import standard

SYSTEMS = {
    "tiny": {"provider": "whisper", "model": "openai/whisper-tiny"},
    "sphinx": {"provider": "pocketsphinx"},
}


def assert_counts_equal_jiwers(results, cells):
    rows = pq.read_table(results / "scores.parquet").to_pylist()
    for cell in cells:
        own = [r for r in rows if all(r[k] == cell[k] for k in ("corpus", "system", "mode"))]
        normalize = standard(cell["language"])
        texts = [[normalize(row[side]) for row in own] for side in ("reference", "hypothesis")]
        for metric, process in (("wer", jiwer.process_words), ("cer", jiwer.process_characters)):
            theirs = process(*texts)
            for count in ("hits", "substitutions", "deletions", "insertions"):
                assert cell["metrics"][metric][count] == getattr(theirs, count)
            assert cell["metrics"][metric]["value"] == getattr(theirs, metric)


def test_librispeech(workspace, shared, whisper_tiny):
    corpus = {"source": "local", "path": str(shared / "data/librispeech"), "language": "en"}
    workspace.study |= {
        "corpora": {"libri": corpus | {"clips_per_language": 16}},
        "systems": SYSTEMS,
    }
    workspace.snakemake("--cores", "1")
    tiny, sphinx = cells = workspace.report()["cells"]
    assert tiny["metrics"]["wer"]["value"] < 0.15
    assert sphinx["metrics"]["wer"]["value"] > 1.5 * tiny["metrics"]["wer"]["value"]
    assert_counts_equal_jiwers(workspace.results, cells)


def test_common_voice_in_both_modes(workspace, shared, whisper_tiny):
    root = shared / "data/common-voice/cv-corpus-6.1-2020-12-11"
    corpora = {
        name: {"source": "local", "path": str(root / name), "clips_per_language": 2}
        for name in ("hi", "ja", "de")
    }
    workspace.study |= {"corpora": corpora, "systems": {"tiny": SYSTEMS["tiny"]}}
    workspace.study["modes"] = ["explicit", "auto"]
    workspace.snakemake("--cores", "1")
    cells = workspace.report()["cells"]
    assert [(cell["primary"], cell["completed"]) for cell in cells[::2]] == [
        ("wer", 2),
        ("cer", 2),
        ("wer", 2),
    ]
    assert ["language_accuracy" in cell["metrics"] for cell in cells] == [False, True] * 3
    assert_counts_equal_jiwers(workspace.results, cells)
