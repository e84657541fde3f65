"""CASA (Liu et al. 2024): where premise and conclusion are both false, make the premise true.

The argument suffices if the conclusion then follows. A small generator often misses a step, so
NLI checks each, and a failed one is drawn again.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from arguendo.models.generator import Prompt, Request
from arguendo.models.shelf import ModelShelf
from arguendo.tasks.sufficiency import prompts
from arguendo.tasks.sufficiency.argument import Argument
from arguendo.tasks.sufficiency.negation import negate

DRAWS = 2
MOST_TESTS = 3  # More premises than this are tested in groups.

Truths = dict[str, bool]  # Claims, and whether a text must make each true or false.


class Situation(BaseModel):
    text: str = ""
    denies_both: bool = False
    revised: str = ""
    holds_premise: bool = False
    nli: dict[str, float] = {}  # From the revised situation to the conclusion.

    @property
    def vote(self) -> str | None:
        return max(self.nli, key=self.nli.__getitem__, default=None)


class PremiseTest(BaseModel):
    premise: str
    others: list[str]
    negated_premise: str
    situations: list[Situation]

    @property
    def probability(self) -> float | None:
        """The share of votes for the conclusion. Neutral ones abstain; probabilities break ties."""
        voters = [situation for situation in self.situations if situation.vote]
        if not voters:
            return None
        sides = ("entailment", "contradiction")
        yes, no = (sum(voter.vote == side for voter in voters) for side in sides)
        for_, against = (sum(voter.nli[side] for voter in voters) for side in sides)
        return (yes + for_ / (for_ + against)) / (yes + no + 1)


class Trace(BaseModel):
    conclusion: str
    negated_conclusion: str
    tests: list[PremiseTest]

    @property
    def probability(self) -> float | None:
        """An argument is as sufficient as its weakest premise."""
        return min((p for test in self.tests if (p := test.probability) is not None), default=None)


@dataclass
class Unit:
    """One situation of one premise's test."""

    conclusion: str
    test: PremiseTest
    situation: Situation
    number: int


def assess(arguments: Sequence[Argument], models: ModelShelf) -> list[Trace]:
    traces = [plan(argument, models.settings.situations) for argument in arguments]
    imagined = imagine(traces, models, lambda u: {u.test.premise: False, u.conclusion: False})
    intervene(imagined, models)
    vote(imagined, models)
    return traces


def plan(argument: Argument, situations: int) -> Trace:
    count = min(len(argument.premises), MOST_TESTS)
    groups = [" ".join(argument.premises[first::count]) for first in range(count)]
    tests = [
        PremiseTest(
            premise=premise,
            others=groups[:number] + groups[number + 1 :],
            negated_premise=negate(premise),
            situations=[Situation() for _ in range(situations)],
        )
        for number, premise in enumerate(groups)
    ]
    conclusion = argument.conclusion
    return Trace(conclusion=conclusion, negated_conclusion=negate(conclusion), tests=tests)


def imagine(
    traces: Sequence[Trace], models: ModelShelf, truths: Callable[[Unit], Truths]
) -> list[Unit]:
    """Write the traces' situations. Gives those that the generator answered."""
    units = [
        Unit(trace.conclusion, test, situation, number)
        for trace in traces
        for test in trace.tests
        for number, situation in enumerate(test.situations)
    ]
    steps = []
    for unit in units:
        facts = [claim if true else negate(claim) for claim, true in truths(unit).items()]
        steps.append(_Step(prompts.facts(unit.test.others, facts), unit.number, truths(unit)))
    _draw_checked(steps, prompts.SITUATION, models)
    for unit, step in zip(units, steps, strict=True):
        unit.situation.text, unit.situation.denies_both = step.text, step.passed
    return [unit for unit in units if unit.situation.text]


def intervene(units: Sequence[Unit], models: ModelShelf) -> None:
    # All have the number 0, so that a situation that was drawn twice is revised once.
    steps = [
        _Step(prompts.intervention(u.situation.text, u.test.premise), 0, {u.test.premise: True})
        for u in units
    ]
    _draw_checked(steps, prompts.INTERVENTION, models)
    for unit, step in zip(units, steps, strict=True):
        # If the generator would not make the premise true, saying so does.
        revised = step.text if step.passed else f"{step.text} {unit.test.premise}".strip()
        unit.situation.revised, unit.situation.holds_premise = revised, step.passed


def vote(units: Sequence[Unit], models: ModelShelf) -> None:
    """The other premises hold throughout, so they are stated here and need not be generated."""
    pairs = [(" ".join([*u.test.others, u.situation.revised]), u.conclusion) for u in units]
    for unit, judgement in zip(units, models.encoder.nli(pairs), strict=True):
        unit.situation.nli = judgement


@dataclass
class _Step:
    """A question for the generator, and its best answer so far."""

    question: str
    number: int
    truths: Truths
    text: str = ""
    margin: float = -1.0  # The probability of the least likely of the truths.

    @property
    def passed(self) -> bool:
        return self.margin > 0.5


def _draw_checked(steps: Sequence[_Step], prompt: Prompt, models: ModelShelf) -> None:
    for draw in range(DRAWS):
        failing = [step for step in steps if not step.passed]
        requests = [Request(step.question, step.number * DRAWS + draw) for step in failing]
        drawn = zip(failing, models.complete(prompt, requests), strict=True)
        answers = [(step, text) for step, text in drawn if text and text != step.text]
        pairs = [(text, claim) for step, text in answers for claim in step.truths]
        judgements = iter(models.encoder.nli(pairs))
        for step, text in answers:
            labels = ["entailment" if true else "contradiction" for true in step.truths.values()]
            margin = min([next(judgements)[label] for label in labels])
            if margin > step.margin:
                step.text, step.margin = text, margin
