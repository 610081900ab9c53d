import pytest

from earwitness.errors import InputError


@pytest.fixture
def recorded(workspace):
    def recorded(name, text, path=None, **settings):
        (workspace.folder / name).parent.mkdir(exist_ok=True)
        (workspace.folder / name).write_text(text)
        workspace.study["systems"] = {"ours": {"provider": "recorded", "path": path or name}}
        workspace.study["systems"]["ours"] |= settings
        return workspace.transcribe()

    return recorded


@pytest.mark.parametrize(
    ("name", "text", "path"),
    [
        ("a.csv", "id,text\nt200,heard\n", None),
        ("a.csv", "id,text\nt200.wav,heard\n", None),
        ("a.tsv", "t200\theard\n", None),
        ("a.json", '{"audio_filepath": "/x/t200.wav", "text": "said", "pred_text": "heard"}', None),
        ("text", "t200 heard\n", None),
        ("out/t200.txt", "heard\n", "out"),
        ("calls.csv", "id,text\nt200,heard\n", "{corpus}.csv"),
    ],
)
def test_a_clip_that_was_not_saved_is_a_failure(recorded, workspace, name, text, path):
    outcomes, about = recorded(name, text, path)
    assert [(o.state, o.text) for o in outcomes] == [
        ("completed", "heard"),
        *[("failed", None)] * 2,
    ]
    assert "2 tasks failed (t300, t400)" in about["warnings"][0]
    assert not (workspace.folder / "evidence/receipts").exists()


def test_a_blank_transcript_is_an_answer_and_unknown_ids_are_reported(recorded):
    outcomes, about = recorded("a.csv", "id,text\nt200,\nt999,heard\n")
    assert (outcomes[0].state, outcomes[0].text) == ("completed", "")
    assert "(t999) match no planned clip" in about["warnings"][0]


def test_saved_output_stands_for_one_mode(recorded, workspace):
    workspace.study["modes"] = ["explicit", "auto"]
    outcomes, about = recorded("a.csv", "id,text,detected_language\nt200,a,de_DE\n", mode="auto")
    assert {outcome.mode for outcome in outcomes} == {"auto"}
    assert outcomes[0].detected_language == "de-DE"
    assert about["unsupported"][0]["mode"] == "explicit"


def test_ids_that_are_foreign_repeated_or_ambiguous_are_refused(recorded, workspace):
    with pytest.raises(InputError, match="names no clip of the study"):
        recorded("a.csv", "id,text\nx,a\n")
    with pytest.raises(InputError, match="row 3: the id `t200` is also at"):
        recorded("a.csv", "id,text\nt200,a\nt200,b\n")
    workspace.study["corpora"]["again"] = workspace.study["corpora"]["calls"]
    with pytest.raises(InputError, match="could each mean several clips"):
        recorded("a.csv", "id,text\nt200,a\n")
