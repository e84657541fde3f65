"""Agreement, the data card, and data sets made from export files."""

import csv
import json

import pytest

from arguendo.errors import ArguendoError
from arguendo_exports import ReadOptions, read
from arguendo_exports.dataset import build_dataset, read_dataset, write_dataset
from arguendo_exports.dataset.agreement import measure_agreement
from tests.exports import samples
from tests.exports.samples import ASIDE, CONCLUSION, ESSAY, PREMISE, task, text, tree, tree_tasks


def agreement(tasks, schema=ESSAY):
    rows = measure_agreement(build_dataset(tasks, schema).answers)
    return {(row.label, row.suggested): row.value for row in rows}


def test_kappa_for_choices():
    verdicts = [(True, True)] * 4 + [(False, False)] * 3 + [(True, False)] * 2 + [(False, True)]
    tasks = [
        task(text(sufficient=a), text(sufficient=b), id=n) for n, (a, b) in enumerate(verdicts)
    ]
    # Observed 0.7; by chance 0.6 * 0.5 + 0.4 * 0.5.
    assert agreement(tasks)["verdict", False] == pytest.approx(0.4)
    assert agreement(tasks[:4])["verdict", False] is None
    assert agreement(tree_tasks(tree(), tree()), samples.TREE) == {("stance", False): 1}


def test_f1_is_kept_apart_for_tasks_with_suggestions():
    blind = task(text(), text([PREMISE, CONCLUSION, ASIDE], link="attacks"))
    assert agreement([blind, task(text(), text(), id=2, suggestion=text())]) == {
        ("span: Premise", False): pytest.approx(2 / 3),
        ("span: Conclusion", False): 1,
        ("link: supports", False): 0,
        ("link: attacks", False): 0,
        ("span: Premise", True): 1,
        ("span: Conclusion", True): 1,
        ("link: supports", True): 1,
    }


def test_a_folder_has_splits_a_card_and_linked_disagreements(tmp_path):
    held_out = text((), words="Elsewhere.", id="other").model_copy(update={"split": "test"})
    tasks = [
        task(text(), text([PREMISE, CONCLUSION, ASIDE]), suggestion=text()),
        task(held_out, id=2),
    ]
    dataset = build_dataset(tasks, ESSAY, url="http://studio.example.org/")
    write_dataset(dataset, "jsonl", tmp_path / "verges")

    files = {path.name: path.read_text("utf-8-sig") for path in (tmp_path / "verges").iterdir()}
    assert files.keys() == {"train.jsonl", "test.jsonl", "README.md", "disagreements.csv"}
    assert not any("user1" in content for content in files.values())
    [row] = csv.DictReader(files["disagreements.csv"].splitlines())
    assert row["about"] == "Drivers dislike it"
    assert row["answers"] == "annotator-1: none; annotator-2: Premise"
    assert row["link"] == "http://studio.example.org/projects/7/data?task=1"
    for line in [
        "| Texts | 1 | 0 | 1 | 2 |",
        "| span | Premise | 1 | 0 | 0 | 1 | 50% |",
        "| v3 | 3 |",
        "| span: Premise | F1 |  | 0.67 (n = 3) |",
    ]:
        assert line in files["README.md"]
    assert {document.id for document in read(tmp_path / "verges")} == {"verge", "other"}


def test_a_data_set_keeps_its_splits_in_a_format_that_has_none(tmp_path):
    given = text().model_copy(update={"split": "dev"})
    written = write_dataset(build_dataset([task(given)], ESSAY), "brat", tmp_path / "v1.2")
    assert [(back.id, back.split) for back in read(tmp_path / "v1.2")] == [("verge", "dev")]
    assert "splits" not in written.left_out


def test_a_named_file_gets_its_card_and_pairs_beside_it(tmp_path):
    write_dataset(build_dataset(tree_tasks(tree()), samples.TREE), output=tmp_path / "a.csv")
    names = {path.name for path in tmp_path.iterdir()}
    assert names == {"a.csv", "a.card.md", "a.pairs.jsonl", "a.disagreements.csv"}
    assert len((tmp_path / "a.pairs.jsonl").read_text().splitlines()) == 6


def test_a_data_set_can_be_exported_again_after_its_disputes_are_settled(tmp_path):
    for answers in ([text(), text(link="attacks")], [text(), text()]):
        write_dataset(build_dataset([task(*answers)], ESSAY), "jsonl", tmp_path / "a", True)
    assert len((tmp_path / "a/disagreements.csv").read_bytes().splitlines()) == 1


def test_an_empty_data_set_is_not_written(tmp_path):
    with pytest.raises(ArguendoError, match="nothing to export"):
        write_dataset(build_dataset([task()], ESSAY), output=tmp_path / "a")


def specific(answer):
    given = tree([None])
    given.claims[1].more_specific = answer
    return given


JUDGED = text(sufficient=False, objection="Lawns.")
IMPORTED = samples.to_tasks(JUDGED, ESSAY)[0]


@pytest.mark.parametrize(
    "tasks, schema",
    [
        ([task(JUDGED, JUDGED, suggestion=text(sufficient=True))], ESSAY),
        ([IMPORTED], ESSAY),
        ([task(text([CONCLUSION], link=None))], ESSAY),
        ([task(text(()).model_copy(update={"argumentative": False}))], ESSAY),
        ([task(JUDGED, schema=samples.ARGUMENT)], samples.ARGUMENT),
        (tree_tasks(tree(["pro"])), samples.TREE),
        (tree_tasks(specific(False)), samples.TREE),
        (tree_tasks(specific("equal"), schema=samples.PAIR), samples.PAIR),
        (tree_tasks(specific(True), schema=samples.PAIR), samples.PAIR),
    ],
)
def test_an_export_file_gives_what_the_server_would_without_its_config(saved, tasks, schema):
    from_file = read_dataset(saved("a.json", json.dumps(tasks)), ReadOptions())
    assert from_file.documents == build_dataset(tasks, schema).documents != []


def own_task(label):
    value = {"start": 0, "end": 4, "labels": [label]}
    result = [
        {"id": "a", "from_name": "x", "to_name": "body", "type": "labels", "value": value},
        {"from_name": "notes", "to_name": "body", "type": "textarea", "value": {"text": ["Hm"]}},
    ]
    annotation = {"result": result, "parent_prediction": 712}
    return json.dumps(
        [{"data": {"post": "Rain."}, "annotations": [annotation], "predictions": [712]}]
    )


def test_a_teams_own_export_is_read_and_its_other_answers_are_counted(parse, caplog):
    [document] = parse("a.json", own_task("Premise"))
    assert (document.text, document.spans[0].label) == ("Rain.", "Premise")
    assert "answers to 'notes' (1)" in caplog.text


def test_unknown_labels_are_kept_unless_they_are_mapped(parse):
    assert parse("a.json", own_task("Grund"))[0].spans[0].label == "Grund"
    [document] = parse("a.json", own_task("Grund"), label_map={"Grund": "Premise"})
    assert document.spans[0].label == "Premise"


@pytest.mark.parametrize(
    "tasks, message",
    [
        ([{"text": "A", "annotation_id": 1, "lead_time": 2}], "JSON-MIN .* export as JSON"),
        ([task(text()), {"data": {}, "annotations": 3}], "item 2: not a Label Studio task"),
        ([task(text()), {"id": 5, "data": {}}], "a.json, task 5: "),
    ],
)
def test_unusable_exports_are_refused(parse, tasks, message):
    with pytest.raises(ArguendoError, match=message):
        parse("a.json", json.dumps(tasks))
