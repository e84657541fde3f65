import json

import pytest

from arguendo.document import Claim, Provenance, Text, Tree
from arguendo.errors import ArguendoError
from arguendo_label_config import left_out, read_annotation, read_task, task_key, to_tasks
from tests.label_config.samples import SCHEMAS, Editor, argument, essay, tree

ESSAY, TREE, PAIR = SCHEMAS["essay"], SCHEMAS["tree"], SCHEMAS["pair"]


def imported(document, schema):
    """The labels that each task has once Label Studio has stored it."""
    tasks = json.loads(json.dumps(to_tasks(document, schema)))
    return [read_annotation(task, task["annotations"][0], schema) for task in tasks]


def star(size):
    replies = [
        Claim(id=f"r{n}", parent="top", text=f"Reply {n}.", more_specific=True) for n in range(size)
    ]
    return Tree(id="star", claims=[Claim(id="top", text="Thesis."), *replies])


def test_a_text_keeps_its_id_split_and_the_users_keys():
    text = Text(id="007", text="=1+1 <b>", split="test", Source="blog", arguendo=1, note=None)
    (task,) = to_tasks(text, ESSAY)
    assert task.keys() == {"data"}
    assert task["data"]["Source"] == "blog"
    assert read_task(task, ESSAY) == text


def test_a_teams_own_task_keeps_keys_that_are_named_like_ours():
    data = {"text": "Hi.", "spans": "many", "claims": 3, "split": "pilot"}
    text = read_task({"id": 4, "data": data}, ESSAY)
    assert (text.id, text.split) == ("task-4", None)
    assert text.model_extra == {"data_spans": "many", "data_claims": 3, "data_split": "pilot"}
    assert read_task({"data": {"text": "Hi.", "split": "Validation"}}, ESSAY).split == "dev"


@pytest.mark.parametrize(
    ("task", "message"),
    [
        ({}, "no data"),
        ({"data": {"body": "Hi."}}, "no `text`.*keys are: body"),
        ({"data": {"text": ["Hi."]}}, "list, not text"),
        ({"data": {"text": "Hi.", "arguendo": {"claims": 3}}}, "damaged"),
    ],
)
def test_a_bad_task_names_the_cause(task, message):
    with pytest.raises(ArguendoError, match=message):
        read_task(task, ESSAY)


def test_a_tasks_key_ignores_labels_and_metadata_but_not_id_or_text():
    def key(**change):
        return task_key(to_tasks(essay().model_copy(update=change), ESSAY)[0]["data"], ESSAY)

    assert key() == key(split="dev", spans=[], source="blog")
    assert len({key(), key(id="d2"), key(text=essay().text + "!")}) == 3


@pytest.mark.parametrize("schema", [TREE, PAIR])
def test_a_tree_can_be_put_together_from_its_tasks(schema):
    tasks = to_tasks(tree(), schema)
    assert len({task_key(task["data"], schema) for task in tasks}) == 3
    parts = [read_task(task, schema) for task in tasks]
    claims = {claim.id: claim for part in parts for claim in part.claims}
    assert claims == tree().unlabelled().claims_by_id()
    assert [pair for part in parts for pair in part.pairs] == tree().unlabelled().pairs
    for part in parts:
        assert (part.id, part.split, part.model_extra) == ("t1", "dev", tree().model_extra)


def test_a_tree_task_shows_the_path_with_one_claim_a_line():
    shown = [[task["data"][key] for key in TREE.shown_keys] for task in to_tasks(tree(), TREE)]
    assert shown == [
        ["", "Build trams.", "", "They cost\ntoo much."],
        ["Build trams.", "They cost\ntoo much.", "", "Ours cost a billion."],
        ["", "Build trams.", "They cost too much.", "Ours cost a billion."],
    ]


def test_pairs_give_the_tree_away_neither_by_side_nor_by_order():
    tasks = to_tasks(star(100), PAIR)
    assert tasks == to_tasks(star(100), PAIR)
    assert PAIR.shown_keys == ("first", "second")
    assert 35 <= sum(task["data"]["first"] == "Thesis." for task in tasks) <= 65
    for task in tasks:
        (choice,) = task["annotations"][0]["result"][0]["value"]["choices"]
        assert task["data"]["first" if choice == "A" else "second"] != "Thesis."
    claims = [part.claims[-1] for part in imported(star(100), PAIR)]
    assert all(claim.more_specific is True for claim in claims)
    assert [claim.id for claim in claims] != [f"r{n}" for n in range(100)]


def test_a_teams_own_rows_of_one_debate_share_a_tree_id():
    top = {"path": "", "ancestor": "Build trams.", "claim": "They are dear.", "id": 7}
    deep = {"path": "Build trams.", "ancestor": "They are dear.", "claim": "Ours were."}
    first, second = (read_task({"data": data}, TREE) for data in (top, deep))
    assert first.id == second.id
    assert first.claims[1].model_extra == {"data_id": 7}
    assert second.claims[1].model_extra == {"path": "Build trams."}


def test_a_labelled_text_imports_with_its_labels():
    text = essay()
    text.spans[0] = text.spans[0].model_copy(update={"fragments": [(0, 5), (10, 14)], "note": "hm"})
    (read,) = imported(text, ESSAY)
    marks = {"provenance", "objection_provenance"}
    unmarked = {field: {"__all__": marks} for field in ("spans", "relations", "verdicts")}
    assert read.model_dump(exclude=unmarked) == text.model_dump()
    assert {verdict.provenance.origin for verdict in read.verdicts} == {"manual"}


def test_a_labelled_tree_imports_with_its_labels():
    first, second, far = imported(tree(), TREE)
    answers = [first.claims[-1], second.claims[-1], far.pairs[0]]
    assert [(a.stance, a.more_specific) for a in answers] == [
        ("con", True),
        ("pro", True),
        ("con", False),
    ]
    assert far.claims[-1].stance is None


def test_not_an_argument_is_imported():
    (read,) = imported(Text(id="d", text="Closed on Mondays.", argumentative=False), ESSAY)
    assert read.argumentative is False


def test_model_output_is_not_imported_as_an_annotation():
    text = argument()
    text.spans[0].score = text.spans[1].score = text.verdicts[0].probability = 0.2
    (task,) = to_tasks(text, ESSAY)
    assert "annotations" not in task
    assert len(task["predictions"][0]["result"]) == 4

    partly = tree()
    partly.claims[2].specificity_score = 0.7
    claim = imported(partly, TREE)[0].claims[-1]
    assert (claim.stance, claim.more_specific) == ("con", None)


def test_importing_an_export_promotes_no_label():
    editor = Editor(essay(), "essay")
    editor.change("unit", "c1", labels=["Checked conclusion"])
    editor.link("c2", "c1")
    (read,) = imported(editor.submit(), ESSAY)
    assert [(v.conclusion, v.provenance.origin) for v in read.verdicts] == [("c1", "accepted")]
    assert [link.provenance.origin for link in read.relations] == [*["accepted"] * 3, "manual"]

    derived = star(1)
    derived.claims[1].specificity_provenance = Provenance(origin="derived")
    assert to_tasks(derived, TREE)[0].keys() == {"data"}


def test_a_corpus_label_takes_the_nearest_one_or_is_refused():
    text = essay()
    text.spans[1].label = "MajorClaim"
    assert imported(text, ESSAY)[0].spans[1].label == "Conclusion"
    text.spans[1].label = "Aside"
    with pytest.raises(ArguendoError, match="d1 has spans labelled Aside"):
        to_tasks(text, ESSAY)


def test_labels_without_a_place_are_counted():
    assert left_out(essay(), ESSAY) == {}
    assert left_out(essay(), SCHEMAS["argument"]) == {
        "relations": 3,
        "sufficiency": 2,
        "objections": 2,
    }
    assert left_out(tree(), PAIR) == {"stance": 3}
