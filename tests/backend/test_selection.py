import pytest

from arguendo.document import Text, Verdict
from arguendo_training.gate import Exam, choose_exam, decide
from arguendo_training.selection import Candidate, Choice, choose, most_useful, uncertainty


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


@pytest.mark.parametrize(
    ("score", "promote"), [(0.8, True), (0.7, False), (0.6, False), (float("nan"), False)]
)
def test_only_a_better_candidate_passes(score, promote):
    assert decide(Exam("dev", [], 12), 0.7, score).promote is promote
