import pytest

from arguendo.document import Span, Text, Verdict
from arguendo_label_config import Schema, load_template
from arguendo_training.gate import Exam, Marks, choose_exam, decide, mark
from arguendo_training.selection import (
    Candidate,
    Choice,
    choose,
    goes_by_doubt,
    most_useful,
    uncertainty,
)


def text(words, probability):
    return Text(id=words, text=words, verdicts=[Verdict(probability=probability)])


POOL = [
    Candidate(text("sure trams", 0.99), "train"),
    Candidate(text("doubtful parks", 0.55), "train"),
    Candidate(text("doubtful ferries", 0.5), "test"),
    Candidate(text("sure schools", 0.01), "dev"),
]


def test_uncertainty_runs_from_sure_to_a_coin_toss():
    assert [uncertainty(text("a", p)) for p in (0, 0.25, 0.5, 1)] == [0, 0.5, 1, 0]
    assert uncertainty(Text(id="bare", text="No labels.")) == 0


def test_a_near_copy_of_a_recent_task_gives_way():
    documents = [text("ban cars from towns", 0.5), text("tax sugar in drinks", 0.6)]
    assert most_useful(documents, []) == 0
    assert most_useful(documents, [text("ban all cars from towns", 0.5)]) == 1


def test_doubt_chooses_only_among_training_tasks():
    assert choose(POOL, [], 0, 0.1) == Choice(1, blind=False)


def test_random_order_gives_every_training_task_its_chance():
    assert {choose(POOL, [], turn, 0, by_doubt=False).index for turn in range(0, 200, 10)} == {0, 1}


@pytest.mark.parametrize(
    ("order", "expected"), [("auto", [False, True]), ("doubt", [True] * 2), ("random", [False] * 2)]
)
def test_stance_goes_in_random_order_unless_doubt_is_asked_for(order, expected):
    projects = ["stance", "specificity"], ["spans"]
    assert [goes_by_doubt(order, tasks) for tasks in projects] == expected


@pytest.mark.parametrize(("share", "expected"), [(0, 0), (0.1, 10), (0.25, 24), (1, 95)])
def test_blind_tasks_are_held_out_and_never_come_first(share, expected):
    choices = [choose(POOL, [], position, share) for position in range(100)]
    blind = [choice for choice in choices if choice.blind]
    assert len(blind) == expected
    assert {choice.index for choice in blind} <= {2, 3}
    assert not any(choice.blind for choice in choices[:5])


def test_dev_comes_before_test_while_the_gate_lacks_labels():
    assert {choose(POOL, [], turn, 0.1, need_dev=True).index for turn in range(4, 100, 5)} == {3}


def test_a_blind_task_stays_blind():
    assert choose([Candidate(text("a", 0.5), "dev", blind=True)], [], 0, 0) == Choice(0, True)


def test_the_gate_takes_the_first_exam_with_enough_labels():
    blind, all_dev = Exam("blind", [], 4), Exam("dev", [], 12)
    assert [choose_exam([blind, all_dev], n) for n in (4, 10, 20)] == [blind, all_dev, None]


def judge(serving, candidate, truth=(True, False) * 5):
    """Each model is given as its chances of the right answer."""
    schema = Schema.parse(load_template("argument").config)

    def texts(chances):
        sufficient = [p if answer else 1 - p for p, answer in zip(chances, truth, strict=True)]
        verdicts = [Verdict(sufficient=p > 0.5, probability=p) for p in sufficient]
        return [Text(id="a", text="a", verdicts=[verdict]) for verdict in verdicts]

    gold = texts([1] * len(truth))
    old, new = (mark("sufficiency", gold, texts(model), schema) for model in (serving, candidate))
    return decide(Exam("dev", gold, len(gold)), old, new)


@pytest.mark.parametrize(
    ("serving", "candidate", "verdict"),
    [
        ([0.9] * 7 + [0.2] * 3, [0.9] * 10, "Better"),
        ([0.7] * 9 + [0.2], [0.9] * 9 + [0.4], "Better"),  # The same answers, with better odds.
        ([0.9] * 9 + [0.2], [0.9] * 9 + [0.2], "Not clearly better"),
        ([0.9] * 9 + [0.4], [0.55] * 10, "Not clearly better"),  # Lucky guesses.
        ([0.9] * 7 + [0.1] * 3, [0.1] * 2 + [0.9] * 8, "Not clearly better"),  # 3 won, 2 lost.
        ([0.55] * 10, [0.99] * 9 + [0.45], "Worse"),  # Better odds do not make up for an error.
    ],
)
def test_only_a_clearly_better_candidate_passes(serving, candidate, verdict):
    decision = judge(serving, candidate)
    assert (decision.reason.split(":")[0], decision.promote) == (verdict, verdict == "Better")


def test_a_score_that_is_not_a_number_never_passes():
    broken = Marks(float("nan"), [0, 0])
    assert not decide(Exam("dev", [], 2), Marks(0.5, [1, 0]), broken).promote


def test_spans_are_compared_text_by_text():
    def spanned(end):
        return Text(id="a", text="abc", spans=[Span(id="s", start=0, end=end, label="Premise")])

    schema = Schema.parse(load_template("essay").config)
    marks = mark("spans", [spanned(2)] * 2, [spanned(2), spanned(3)], schema)
    assert marks == Marks(0.5, [0, 1])
