"""Which labels count, and how several annotators are merged."""

from datetime import datetime

import pytest

from arguendo.errors import ArguendoError
from arguendo_exports import split_of
from arguendo_exports.dataset import DatasetOptions, build_dataset
from tests.exports.samples import (
    ARGUMENT,
    ASIDE,
    CONCLUSION,
    ESSAY,
    PAIR,
    PREMISE,
    TREE,
    task,
    text,
    tree,
    tree_tasks,
)


def documents(tasks, schema=ESSAY, **options):
    return build_dataset(tasks, schema, DatasetOptions(**options)).documents


def spans(document):
    return [(span.start, span.end, span.label) for span in document.spans]


def test_each_label_says_where_it_came_from():
    answer = text([(0, 9, "Premise"), CONCLUSION, ASIDE])
    [document] = documents([task(answer, suggestion=text())])
    sources = [(s.provenance.origin, s.provenance.model_version) for s in document.spans]
    assert sources == [("edited", "v3"), ("accepted", "v3"), ("manual", None)]


def test_a_hidden_verdict_that_nobody_checked_is_not_a_human_label():
    suggestion = text(sufficient=False, objection="Gardens feed them.")
    tasks = [task(suggestion, suggestion=suggestion)]
    assert documents(tasks)[0].verdicts == []
    [verdict] = documents(tasks, include_predictions=True)[0].verdicts
    assert (verdict.sufficient, verdict.provenance.origin) == (False, "predicted")


def test_a_visible_verdict_counts_and_a_stale_objection_is_flagged():
    verdict = {"sufficient": False, "objection": "Gardens feed them."}
    answer = text([ASIDE, CONCLUSION], **verdict)
    [document] = documents([task(answer, suggestion=text(**verdict), schema=ARGUMENT)], ARGUMENT)
    assert document.verdicts[0].provenance.origin == "accepted"
    assert document.verdicts[0].objection_outdated


def test_skips_never_count_and_predictions_only_when_asked_for():
    tasks = [task(None, suggestion=text(id="skipped")), task(id=2, suggestion=text(id="waiting"))]
    assert documents(tasks) == []
    [document] = documents(tasks, include_predictions=True)
    assert (document.id, document.spans[0].provenance.origin) == ("waiting", "predicted")


@pytest.mark.parametrize(
    "options, expected",
    [
        ({"since": datetime(2026, 2, 1)}, [("main", 2)]),
        ({"until": datetime(2026, 2, 1)}, [("pilot", 1)]),
        ({"annotators": ["USER2@example.org"]}, [("main", 1)]),
        ({"exclude_annotators": ["1"]}, [("main", 1)]),
    ],
)
def test_filters(options, expected):
    tasks = [
        task(text(id="pilot"), date="2026-01-31T23:59:00Z"),
        task(*[text(id="main")] * 2, id=2),
    ]
    assert [(d.id, len(d.annotated_by)) for d in documents(tasks, **options)] == expected


def test_a_misspelt_annotator_is_refused():
    with pytest.raises(ArguendoError, match=r"no annotator usr1.*user1@example\.org"):
        documents([task(text())], exclude_annotators=["usr1"])


def test_the_majority_decides_each_label():
    answers = [
        text([(0, 18, "Premise"), CONCLUSION, ASIDE], sufficient=False, objection="Lawns."),
        text(link="attacks", sufficient=True),
        text(sufficient=False),
    ]
    [document] = documents([task(*answers)])
    assert spans(document) == [PREMISE, CONCLUSION]
    assert [(r.source, r.target, r.label) for r in document.relations] == [("s1", "s2", "supports")]
    assert [(v.conclusion, v.sufficient, v.objection) for v in document.verdicts] == [
        ("s2", False, "Lawns.")
    ]


def test_a_tie_gives_no_label_until_an_adjudicator_decides():
    tasks = [task(text(sufficient=True), text([PREMISE, CONCLUSION, ASIDE], sufficient=False))]
    [tied] = documents(tasks)
    assert (spans(tied), tied.verdicts) == ([PREMISE, CONCLUSION], [])
    assert "tied" in tied.warnings[0]
    [decided] = documents(tasks, adjudicator="user2@example.org")
    assert (len(decided.spans), decided.verdicts[0].sufficient) == (3, False)


def test_an_adjudicator_outweighs_a_majority():
    tasks = [task(text(sufficient=True), text(sufficient=True), text(sufficient=False))]
    assert documents(tasks, adjudicator="3")[0].verdicts[0].sufficient is False


def test_nobody_votes_twice():
    twice = task(text(sufficient=True), text(sufficient=False))
    twice["annotations"][1]["completed_by"] = 1
    assert documents([twice])[0].verdicts[0].sufficient is False


def test_every_annotation_can_be_kept_under_pseudonyms_or_names():
    tasks = [task(text(), text(link="attacks"))]
    kept = documents(tasks, every_annotation=True)
    assert [(d.annotated_by, d.relations[0].label) for d in kept] == [
        (["annotator-1"], "supports"),
        (["annotator-2"], "attacks"),
    ]
    named = documents(tasks, real_names=True)
    assert named[0].annotated_by == ["user1@example.org", "user2@example.org"]


def test_a_damaged_task_is_listed_and_the_rest_are_kept():
    dataset = build_dataset([{"id": 9, "data": {}}, task(text())], ESSAY)
    assert len(dataset.documents) == 1 and dataset.problems[0].startswith("task 9: ")


def test_splits_do_not_move_when_the_project_grows():
    tasks = [task(text((), words=f"Text {n}", id=str(n)), id=n) for n in range(1, 41)]
    before, after = ({d.id: d.split for d in documents(some)} for some in (tasks[20:], tasks))
    assert before.items() <= after.items() and len(set(after.values())) == 3


def test_a_duplicate_follows_the_split_of_its_first_copy():
    copies = [text(id="a").model_copy(update={"split": "test"}), text(id="b")]
    assert split_of(copies[1]) != "test"
    tasks = [task(copy, id=n) for n, copy in enumerate(copies, 1)]
    assert [document.split for document in documents(tasks[::-1])] == ["test", "test"]


def stances(document):
    return [(claim.id, claim.parent, claim.stance) for claim in document.claims]


def test_a_tree_is_put_back_together_from_merged_tasks():
    answers = [tree(), tree(["con", "pro", "pro"]), tree(["pro", "con", None])]
    [merged] = documents(tree_tasks(*answers)[::-1], TREE)
    assert (merged.id, merged.split, stances(merged)) == (
        "library",
        split_of(tree()),
        stances(tree()),
    )


def test_a_labelled_claim_brings_its_path_and_nothing_else():
    [partial] = documents(tree_tasks(tree([None, "pro", None])), TREE)
    assert stances(partial) == [("0", None, None), ("1", "0", None), ("2", "1", "pro")]


def test_shuffled_pairs_find_their_places():
    given = tree([None] * 3)
    for claim, answer in zip(given.claims[1:], [True, False, "equal"], strict=True):
        claim.more_specific = answer
    [back] = documents(tree_tasks(given, schema=PAIR), PAIR)
    assert [claim.more_specific for claim in back.claims] == [None, True, False, "equal"]


def test_a_thesis_that_two_trees_share_divides_neither():
    first, second = (tree(["pro"], id=split) for split in ("train", "test"))
    first.split, second.split = "train", "test"
    tasks = [*tree_tasks(first), tree_tasks(second)[0] | {"id": 9}]
    assert [(d.id, d.split) for d in documents(tasks, TREE)] == [("train",) * 2, ("test",) * 2]


def test_different_trees_under_one_id_stay_apart():
    other = tree(["pro"])
    other.claims[0].text = "Close on Mondays."
    tasks = [*tree_tasks(tree()), tree_tasks(other)[0] | {"id": 9}]
    assert [(d.id, d.claims[1].stance) for d in documents(tasks, TREE)] == [
        ("library", "con"),
        ("library-2", "pro"),
    ]
