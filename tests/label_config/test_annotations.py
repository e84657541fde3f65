import json
from pathlib import Path

import pytest

from arguendo.errors import ArguendoError
from arguendo_label_config import Schema, load_template, read_annotation
from tests.label_config.samples import SCHEMAS, Editor, argument, essay, text_with, tree


def origins(labels):
    return [label.provenance.origin for label in labels]


def verdict_origins(text):
    return [(v.provenance.origin, v.objection_provenance.origin) for v in text.verdicts]


def links(text):
    return {(r.source, r.target, r.label): r.provenance.origin for r in text.relations}


@pytest.fixture
def editor():
    return Editor(essay(), "essay")


def test_a_submit_captured_from_label_studio():
    """A script checked c2, shortened p3, edited c3's objection and added a linked conclusion."""
    task = json.loads(Path(__file__).with_name("submitted_essay.json").read_bytes())
    text = read_annotation(task, task["annotations"][0], SCHEMAS["essay"])
    changed = {text.words(s): s.provenance.origin for s in text.spans}
    assert {words: origin for words, origin in changed.items() if origin != "accepted"} == {
        "When our school moved its first bell": "edited",
        "the council ought to try it for a year": "manual",
    }
    assert links(text)["c1", text.spans[-1].id, "supports"] == "manual"
    assert origins(text.verdicts) == ["predicted", "accepted", "accepted", "manual"]
    assert [v.objection_outdated for v in text.verdicts] == [None, True, None, None]
    assert text.verdicts[2].objection_provenance.origin == "edited"


def test_spans_are_accepted_edited_or_manual(editor):
    editor.change("unit", "p1", end=9)
    editor.change("unit", "p2", labels=["Conclusion"])
    editor.change("verdict", "c1", choices=["Sufficient"])  # Marks the region as changed.
    editor.draw("new", 76, 78)
    spans = editor.submit().spans
    assert origins(spans) == ["edited", "accepted", "edited", "accepted", "accepted", "manual"]
    assert [span.provenance.model_version for span in spans] == ["v2"] * 5 + [None]
    assert editor.edits() == {"spans": 3, "sufficiency": 1}


def test_a_hand_drawn_span_is_read_by_its_offsets():
    editor = Editor(text_with("🚲 Bikes  are\r\n  quiet, so ride.", {}), "essay")
    editor.draw("new", 2, 21)
    text = editor.submit()
    assert text.words(text.spans[0]) == "Bikes  are\r\n  quiet"


def test_a_span_beyond_the_text_is_cut_or_reported(editor):
    editor.change("unit", "p3", end=999)
    editor.change("unit", "c2", start=998, end=999)
    text = editor.submit()
    assert (text.spans[-1].id, text.spans[-1].end) == ("p3", len(text.text))
    assert (len(text.relations), len(text.verdicts)) == (2, 1)
    assert "outside the text" in text.warnings[0]


def test_an_unlabelled_link_supports_and_a_flipped_one_is_turned(editor):
    editor.link("c2", "c1")
    editor.link("p3", "p2", direction="bi")
    editor.link_from("p1")["direction"] = "left"
    editor.link_from("p2")["labels"] = []
    assert links(editor.submit()) == {
        ("c1", "p1", "supports"): "edited",
        ("p2", "c1", "supports"): "edited",
        ("p3", "c2", "supports"): "accepted",
        ("c2", "c1", "supports"): "manual",
        ("p3", "p2", "supports"): "manual",
        ("p2", "p3", "supports"): "manual",
    }
    assert editor.edits() == {"relations": 4}


def test_untouched_hidden_verdicts_come_back_as_suggestions(editor):
    text = editor.submit()
    assert [v.objection for v in text.verdicts] == ["More buses would do.", "Ann is one person."]
    assert verdict_origins(text) == [("predicted", "predicted")] * 2
    assert text.verdicts[0].provenance.model_version == "v2"


@pytest.mark.parametrize(
    ("control", "value", "expected"),
    [
        ("unit", {"labels": ["Checked conclusion"]}, ("accepted", "accepted")),
        ("objection", {"text": ["Trams are dear."]}, ("accepted", "edited")),
        ("verdict", {"choices": ["Sufficient"]}, ("edited", "predicted")),
        ("unit", {"end": 26}, ("predicted", "predicted")),
    ],
)
def test_checking_or_editing_makes_a_verdict_the_annotators(editor, control, value, expected):
    editor.change(control, "c1", **value)
    text = editor.submit()
    assert verdict_origins(text) == [expected, ("predicted", "predicted")]
    assert text.spans[1].label == "Conclusion"


def test_checking_is_not_an_edit(editor):
    editor.change("unit", "c1", labels=["Checked conclusion"])
    assert origins(editor.submit().spans) == ["accepted"] * 5
    assert editor.edits() == {}


def test_a_team_may_mark_verdicts_with_a_checkbox():
    box = '<Choices name="seen" toName="text" perRegion="true"><Choice value="Checked"/></Choices>'
    config = load_template("essay").config.replace('<Label value="Checked conclusion"', "<View")
    editor = Editor(essay(), Schema.parse(config.replace("<Relations>", f"{box}<Relations>")))
    assert "seen" not in str(editor.result)
    editor.result.append({"id": "c2", "from_name": "seen", "value": {"choices": ["Checked"]}})
    assert origins(editor.submit().verdicts) == ["predicted", "accepted"]


def test_a_visible_verdict_is_accepted_even_when_its_conclusion_is_redrawn():
    editor = Editor(argument(), "argument")
    editor.delete("c1")
    editor.draw("new", 31, 41, "Conclusion")
    text = editor.submit()
    assert (text.verdicts[0].conclusion, verdict_origins(text)) == ("new", [("accepted",) * 2])


@pytest.mark.parametrize(
    ("edit", "outdated"),
    [
        (lambda editor: editor.delete("p1"), True),
        (lambda editor: editor.change("unit", "p1", end=9), True),
        (lambda editor: editor.link("p3", "c1"), True),
        (lambda editor: editor.change("unit", "p1", end=15), None),  # Takes in a comma.
        (lambda editor: editor.delete("p2"), None),  # An attacker is no premise.
    ],
)
def test_an_objection_is_outdated_when_its_premises_change(editor, edit, outdated):
    edit(editor)
    assert [v.objection_outdated for v in editor.submit().verdicts] == [outdated, None]


def test_a_rewritten_objection_is_not_outdated():
    editor = Editor(argument(), "argument")
    editor.draw("new", 19, 23)
    assert editor.submit().verdicts[0].objection_outdated
    editor.change("objection", text=["Bus lanes would do."])
    assert editor.submit().verdicts[0].objection_outdated is None


def test_not_an_argument_overrules_the_suggestions():
    editor = Editor(argument(), "argument")
    editor.change("verdict", choices=["Not an argument"])
    text = editor.submit()
    assert (text.argumentative, text.spans, text.verdicts) == (False, [], [])


def test_a_skipped_task_has_no_labels(editor):
    editor.annotation["was_cancelled"] = True
    assert editor.submit() == essay().unlabelled()
    assert editor.edits() is None


def test_predictions_listed_as_ids_fall_back_on_origins(editor):
    editor.task["predictions"] = [12]
    editor.change("unit", "p1", end=9)
    editor.draw("new", 76, 78)
    editor.link("new", "c2")
    text = editor.submit()
    assert origins(text.spans) == ["edited", *["accepted"] * 4, "manual"]
    assert origins(text.relations) == [*["accepted"] * 3, "manual"]
    assert verdict_origins(text) == [("predicted", "predicted")] * 2
    assert text.verdicts[0].objection_outdated
    assert editor.edits() is None
    editor.change("objection", "c2", text=["Bob hates rail."])
    assert "prediction that was shown is missing" in editor.submit().warnings[0]


@pytest.mark.parametrize("parent", [12, None])
def test_the_annotations_own_copy_of_the_prediction_is_used(editor, parent):
    editor.annotation |= {"parent_prediction": parent, "prediction": editor.task["predictions"][1]}
    editor.task["predictions"] = [12]
    editor.change("verdict", "c1", choices=["Sufficient"])
    assert editor.submit().spans[1].provenance.model_dump() == {
        "origin": "accepted",
        "model_version": "v2",
    }


def test_a_prediction_that_was_not_shown_gets_no_credit(editor):
    editor.annotation |= {"parent_prediction": None, "prediction": editor.task["predictions"][1]}
    for item in editor.result:
        item["origin"] = "manual"
    text = editor.submit()
    assert set(origins([*text.spans, *text.relations, *text.verdicts])) == {"manual"}


def test_neither_and_equally_specific_are_kept():
    editor = Editor(tree(), "tree")
    editor.change("stance", choices=["Neither"])
    assert editor.submit().claims[-1].specificity_provenance.origin == "accepted"
    editor.change("specificity", choices=["Equally specific"])
    claim = editor.submit().claims[-1]
    assert (claim.stance, claim.more_specific) == ("neither", "equal")
    assert claim.stance_provenance.origin == "edited"
    assert editor.edits() == {"stance": 1, "specificity": 1}


def test_other_controls_are_ignored(editor):
    editor.result.append({"from_name": "mood", "type": "rating", "value": {"start": 1.5}})
    assert editor.edits() == {}


@pytest.mark.parametrize("result", ["text", [7], [{"from_name": "unit", "value": {"end": "x"}}]])
def test_a_malformed_result_is_named(editor, result):
    editor.annotation = {"result": result}
    with pytest.raises(ArguendoError, match="result"):
        editor.submit()
