import json

import pytest
from typer.testing import CliRunner

from arguendo import ArguendoError
from arguendo_backend.cli import app
from arguendo_training.from_files import _hold_out
from tests.training.test_loop import DOCUMENTS, TEXTS


@pytest.fixture
def arguendo(tiny_env, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "gold.jsonl").write_text("\n".join(d.model_dump_json() for d in DOCUMENTS))

    def run(command):
        return CliRunner().invoke(app, command, env=tiny_env, catch_exceptions=False).stdout

    return run


def test_train_then_evaluate_and_annotate(arguendo, tmp_path):
    arguendo("train gold.jsonl --epochs 1 -o model")
    trained = {folder.name for folder in (tmp_path / "model").iterdir()}
    assert trained == {"spans", "relations", "sufficiency", "stance", "specificity"}
    assert set(json.loads(arguendo("evaluate gold.jsonl --model model --json"))) == trained
    with pytest.raises(ArguendoError, match="never overwritten"):
        arguendo("train gold.jsonl -o model")
    lines = arguendo("annotate gold.jsonl --model model --tasks stance").splitlines()
    records = [json.loads(line) for line in lines]
    assert [record["id"] for record in records] == [document.id for document in DOCUMENTS]
    assert records[0]["spans"] == []  # Labels in the input are ignored.
    assert "stance_score" in records[-1]["claims"][1]


def test_a_task_brings_the_tasks_that_it_needs(arguendo):
    output = arguendo("annotate gold.jsonl --tasks Sufficiency --template argument")
    record = json.loads(output.splitlines()[0])
    assert record["verdicts"][0]["conclusion"] in {span["id"] for span in record["spans"]}


def test_revise_shows_the_verdict(arguendo, tmp_path):
    (tmp_path / "one.txt").write_text(TEXTS[0].text)
    assert f"): {TEXTS[0].text}" in arguendo("revise one.txt")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("annotate gold.jsonl --tasks links", "no task 'links'"),
        ("annotate gold.jsonl --model nowhere", "nowhere holds no adapters"),
        ("train gold.jsonl", "-o DIR"),
        ("train plain.txt -o model", "no labels to learn from"),
        ("evaluate plain.txt", "hold no labels"),
    ],
)
def test_mistakes_get_a_message(arguendo, tmp_path, command, message):
    (tmp_path / "plain.txt").write_text("Cars are loud.")
    with pytest.raises(ArguendoError, match=message):
        arguendo(command)


def test_a_models_own_output_is_not_gold(arguendo, caplog):
    arguendo("annotate gold.jsonl --tasks sufficiency,stance -o predicted.jsonl")
    with pytest.raises(ArguendoError, match="hold no labels"):
        arguendo("evaluate predicted.jsonl")
    with pytest.raises(ArguendoError, match="no labels to learn from"):
        arguendo("train predicted.jsonl -o model")
    assert "Left out the model's labels" in caplog.text


def test_a_task_that_cannot_be_learned_does_not_stop_the_others(arguendo, tmp_path, caplog):
    (tmp_path / "sound.jsonl").write_text("\n".join(t.model_dump_json() for t in TEXTS[::2]))
    arguendo("train sound.jsonl --epochs 1 -o model")
    assert {folder.name for folder in (tmp_path / "model").iterdir()} == {"spans", "relations"}
    assert "sufficiency has the same label" in caplog.text


def test_twins_are_held_out_together():
    training, dev = _hold_out(TEXTS * 2)
    assert len(dev) == 2
    assert dev[0] not in training
