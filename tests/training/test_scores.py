import pytest

from arguendo import Claim, Pair, Text, Tree, Verdict
from arguendo.document import Provenance
from arguendo.tasks.windowed import overlapping
from arguendo_training.evaluation import score
from arguendo_training.gold import trusted
from recipes import written
from recipes.written import parse_text


def test_spans_and_links_are_scored_exactly_and_at_half_overlap():
    gold = parse_text("d", "[1>3 Cars are loud], [2>3 cars are big], so [3 ban them].")
    found = parse_text("d", "Cars [1>3 are loud], [2!3 cars are big], so [3 ban them].")
    spans, links = (score(task, [gold], [found]).details for task in ("spans", "relations"))
    assert (spans["exact F1"], spans["mean F1 at half overlap"]) == (pytest.approx(2 / 3), 1)
    assert links == {"F1": 0, "F1 at half overlap": 0.5}


def test_verdicts_are_scored_by_class_and_by_calibration():
    def texts(*verdicts):
        return [Text(id="d", text="x", verdicts=[Verdict(**verdict)]) for verdict in verdicts]

    gold = texts(*({"sufficient": answer} for answer in (True, False, False, False)))
    found = texts(*({"sufficient": p > 0.5, "probability": p} for p in (0.9, 0.9, 0.1, 0.1)))
    details = score("sufficiency", gold, found).details
    assert details["macro-F1"] == pytest.approx((2 / 3 + 4 / 5) / 2)
    assert details["calibration error"] == pytest.approx(0.9 - 0.75)


def test_stance_is_scored_by_distance():
    def tree(first, second, far):
        claims = [
            Claim(id="a", text="x"),
            Claim(id="b", parent="a", text="x", stance=first),
            Claim(id="c", parent="b", text="x", stance=second),
        ]
        return Tree(id="t", claims=claims, pairs=[Pair(ancestor="a", claim="c", stance=far)])

    details = score("stance", [tree("pro", "con", "con")], [tree("pro", "pro", "con")]).details
    assert (details["accuracy at distance 1"], details["accuracy at distance 2"]) == (0.5, 1)


def test_the_written_examples_are_well_formed():
    for text in written.texts("texts-*.txt") + written.texts("verdicts-*.txt"):
        assert not set(text.text) & set("[]|¶"), text.id
        assert not overlapping(text), text.id
    assert all(len(tree.claims) > 5 for tree in written.trees())


@pytest.mark.parametrize(("conclusions", "kept"), [(["2"], [None]), (["1", "2"], [])])
def test_a_corrected_verdict_never_points_at_a_span_that_was_left_out(conclusions, kept):
    text = parse_text("d", "[1>2 It rains], so [2 we stay].")
    for label in [*text.spans, *text.relations]:
        label.provenance = Provenance(origin="predicted")
    by_hand = Provenance(origin="manual")
    text.verdicts = [
        Verdict(conclusion=c, sufficient=True, provenance=by_hand) for c in conclusions
    ]
    (found,) = trusted([text])
    assert (found.spans, [verdict.conclusion for verdict in found.verdicts]) == ([], kept)
