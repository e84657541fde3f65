from collections import Counter

from arguendo.document import Claim, Pair, Provenance, Text, Tree
from arguendo_exports import split_of
from arguendo_exports.formats.pairs import pairs_of
from arguendo_exports.splits import FirstSplits
from tests.exports import samples


def test_splits_are_the_same_in_every_release():
    splits = [split_of(Text(id="a", text=f"Text {n}.")) for n in range(2000)]
    assert [n for n, split in enumerate(splits[:12]) if split != "train"] == [4, 10, 11]
    counts = Counter(splits)
    assert 160 < counts["dev"] < 240 and 160 < counts["test"] < 240


def test_duplicates_share_a_split():
    for n in range(50):
        copies = [f"Café {n} is shut.", f" CAFE\u0301  {n}\nis shut"]
        assert len({split_of(Text(id=copy, text=copy)) for copy in copies}) == 1


def test_a_tree_keeps_its_split_as_it_grows():
    for n in range(50):
        claims = [Claim(id="1", text=f"Thesis {n}"), Claim(id="2", parent="1", text="Reply")]
        assert split_of(Tree(id="a", claims=claims[:1])) == split_of(Tree(id="b", claims=claims))


def test_a_given_split_is_kept():
    assert {split_of(Text(id="a", text=str(n), split="test")) for n in range(20)} == {"test"}


def by_ends(tree, *keys):
    return {(p["ancestor_id"], p["claim_id"]): tuple(map(p.get, keys)) for p in pairs_of(tree)}


def test_stance_follows_from_parity():
    assert by_ends(samples.tree(), "distance", "stance", "stance_origin") == {
        ("0", "1"): (1, "con", "given"),
        ("1", "2"): (1, "con", "given"),
        ("2", "3"): (1, "pro", "given"),
        ("0", "2"): (2, "pro", "derived"),
        ("1", "3"): (2, "con", "derived"),
        ("0", "3"): (3, "pro", "derived"),
    }


def test_nothing_is_derived_through_a_step_that_does_not_fit():
    tree = samples.tree(["con", "neither", "pro"])
    tree.claims[2].more_specific = False
    assert by_ends(tree, "stance", "more_specific")["0", "3"] == (None, None)


def test_a_given_label_beats_a_derived_one_and_a_guess_stays_a_guess():
    tree = samples.tree()
    tree.pairs = [Pair(ancestor="0", claim="2", stance="con", more_specific="equal")]
    tree.claims[3].stance_provenance = Provenance(origin="predicted")
    pairs = by_ends(tree, "stance", "stance_origin", "more_specific")
    assert pairs["0", "2"] == ("con", "given", "equal")
    assert pairs["1", "3"][1] == "derived from predicted"


def test_specificity_pairs_are_balanced_and_name_the_deeper_claim():
    pairs = [pair for n in range(100) for pair in pairs_of(samples.tree(id=str(n)))]
    assert all(pair[pair["more_specific"]] == pair["claim"] for pair in pairs)
    assert {pair["specificity_origin"] for pair in pairs} == {"derived"}
    assert 270 < sum(pair["more_specific"] == "first" for pair in pairs) < 330


def test_near_copies_follow_the_first_and_other_texts_do_not():
    splits, moved = FirstSplits(), 0
    for number in range(100):
        first, copy = (Text(id="a", text=text) for text in samples.near_copies(number))
        assert splits.settle(first) == split_of(first) == splits.settle(copy)
        moved += split_of(copy) != split_of(first)
    assert moved > 20


def test_a_near_copy_keeps_a_split_that_it_was_given():
    splits, (first, copy) = FirstSplits(), samples.near_copies(0)
    splits.settle(Text(id="a", text=first, split="test"))
    assert splits.settle(Text(id="b", text=copy, split="dev")) == "dev"
