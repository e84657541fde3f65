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
class _Unit:
    trace: Trace
    test: PremiseTest
    situation: Situation
    number: int


def assess(arguments: Sequence[Argument], models: ModelShelf) -> list[Trace]:
    traces = [_plan(argument, models.settings.situations) for argument in arguments]
    units = [
        _Unit(trace, test, situation, number)
        for trace in traces
        for test in trace.tests
        for number, situation in enumerate(test.situations)
    ]
    imagined = _draw_checked(
        models,
        prompts.SITUATION,
        units,
        ask=lambda u: prompts.facts(
            [*u.test.others, u.test.negated_premise, u.trace.negated_conclusion]
        ),
        must=lambda u: {u.test.premise: "contradiction", u.trace.conclusion: "contradiction"},
    )
    for unit, (text, passed) in zip(units, imagined, strict=True):
        unit.situation.text, unit.situation.denies_both = text, passed

    units = [unit for unit in units if unit.situation.text]
    revised = _draw_checked(
        models,
        prompts.INTERVENTION,
        units,
        ask=lambda u: prompts.intervention(u.situation.text, u.test.premise),
        must=lambda u: {u.test.premise: "entailment"},
    )
    for unit, (text, passed) in zip(units, revised, strict=True):
        # If the generator would not make the premise true, saying so does.
        unit.situation.revised = text if passed else f"{text} {unit.test.premise}".strip()
        unit.situation.holds_premise = passed

    votes = models.encoder.nli([(u.situation.revised, u.trace.conclusion) for u in units])
    for unit, vote in zip(units, votes, strict=True):
        unit.situation.nli = vote
    return traces


def _plan(argument: Argument, situations: int) -> Trace:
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


def _draw_checked(
    models: ModelShelf,
    prompt: Prompt,
    units: Sequence[_Unit],
    ask: Callable[[_Unit], str],
    must: Callable[[_Unit], dict[str, str]],
) -> list[tuple[str, bool]]:
    """Each unit's best text, and whether it has the NLI label that it must to each hypothesis."""
    texts, margins = [""] * len(units), [-1.0] * len(units)
    for draw in range(DRAWS):
        failing = [index for index, margin in enumerate(margins) if margin <= 0.5]
        requests = [Request(ask(units[i]), units[i].number * DRAWS + draw) for i in failing]
        drawn = zip(failing, models.complete(prompt, requests), strict=True)
        answers = {index: text for index, text in drawn if text}
        pairs = [(text, claim) for index, text in answers.items() for claim in must(units[index])]
        judgements = iter(models.encoder.nli(pairs))
        for index, text in answers.items():
            margin = min([next(judgements)[label] for label in must(units[index]).values()])
            if margin > margins[index]:
                texts[index], margins[index] = text, margin
    return [(text, margin > 0.5) for text, margin in zip(texts, margins, strict=True)]
