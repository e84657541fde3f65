from pathlib import Path

import pytest

from arguendo.document import Text
from arguendo.errors import ArguendoError
from arguendo_backend import demo
from arguendo_backend.quickstart import plan_demos, plan_files
from arguendo_exports import read

KIALO = list(read([Path(demo.__file__).with_name("tree")]))
ESSAY = Text(id="e", text="Ban cars, for they stink.")


def stances(plan):
    return {claim.stance for tree in plan.documents for claim in tree.claims} - {None}


def test_texts_and_trees_get_a_project_each():
    plans = plan_files(Path("mine/"), [ESSAY, *KIALO], "argument", keep_labels=False)
    assert [plan.title for plan in plans] == ["mine (argument)", "mine (tree)"]
    with pytest.raises(ArguendoError, match="is for trees"):
        list(plan_files(Path("mine"), [ESSAY], "pair", keep_labels=False))


def test_labels_that_leave_nothing_to_annotate_are_kept_only_on_request():
    (bare,), (kept,) = (plan_files(Path("d"), KIALO, None, keep) for keep in (False, True))
    assert (stances(bare), stances(kept)) == (set(), {"pro", "con"})
    assert "--keep-labels" in bare.note


def test_demos_come_unlabelled_and_only_before_a_project_of_ones_own(store, request):
    *_, trees = plan_demos(store)
    assert (len(trees.documents), stances(trees)) == (2, set())
    request.getfixturevalue("project")
    assert list(plan_demos(store)) == []
