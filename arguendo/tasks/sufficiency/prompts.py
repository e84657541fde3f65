"""Everything that the generator is asked."""

from collections.abc import Sequence

from arguendo.models.generator import Prompt
from arguendo.tasks.sufficiency.argument import Argument


def facts(sentences: Sequence[str]) -> str:
    return f"Facts: {' '.join(sentences)}"


def intervention(situation: str, premise: str) -> str:
    return f"Scene: {situation}\nNew fact: {premise}"


def argument(given: Argument) -> str:
    return f"Reason: {given.grounds or 'None is given.'}\nConclusion: {given.conclusion}"


def argument_and_objection(given: Argument, objection: str) -> str:
    return f"{argument(given)}\nObjection: {objection}"


SITUATION = Prompt(
    "Describe a concrete scene, in two short sentences, in which all of the facts are true.",
    (
        (
            facts(["The hotel is not expensive.", "Its rooms are not clean."]),
            "A night at the hotel costs very little. The rooms are dirty, since one cleaner has "
            "to do all five floors.",
        ),
        (
            facts(["It is not true that Ana trains daily.", "She will not win the race."]),
            "Ana trains only on Sundays. She is up against two champions and will lose the race.",
        ),
    ),
    max_tokens=64,
    temperature=0.9,
)

INTERVENTION = Prompt(
    "Rewrite the scene so that the new fact is true. Change only what the new fact rules out.",
    (
        (
            intervention(
                "The hotel is cheap. Its rooms are dirty, since it has one cleaner.",
                "The hotel is expensive.",
            ),
            "The hotel is expensive. Its rooms are dirty, since it has one cleaner.",
        ),
        (
            intervention("The pond is warm. Ducks swim in its open water.", "The pond has frozen."),
            "The pond has frozen. Ducks stand on its ice.",
        ),
    ),
    max_tokens=80,
    temperature=0.5,
)

OBJECTION = Prompt(
    "You find the gap in an argument. Accept the reason as true. In one sentence, give a concrete "
    "possibility that would still make the conclusion false.",
    (
        (
            argument(Argument(("Both dentists I met were rude.",), "Dentists are rude.")),
            "Those two may have had a bad day, while thousands of other dentists are kind.",
        ),
        (
            argument(Argument(("Our mayor is divorced.",), "Her budget is flawed.")),
            "Someone whose marriage ended can still add up costs and plan spending well.",
        ),
        (
            argument(Argument(("Sales rose after the new logo.",), "The logo raised sales.")),
            "A rival shop may have closed in the same month and sent its customers over.",
        ),
        (
            argument(Argument(("Trams are quiet.",), "The town should build a tram line.")),
            "The line could cost far more than electric buses, which are just as quiet.",
        ),
    ),
    max_tokens=48,
)

EVIDENCE = Prompt(
    "You defend the conclusion. In one sentence, give a further piece of evidence for it that "
    "proves the objection wrong.",
    (
        (
            argument_and_objection(
                Argument(("Sales rose after the new logo.",), "The logo raised sales."),
                "A rival shop may have closed in the same month.",
            ),
            "No rival closed that month, and the branches that kept the old logo saw no rise.",
        ),
        (
            argument_and_objection(
                Argument(("Both dentists I met were rude.",), "Dentists are rude."),
                "Thousands of other dentists may be kind.",
            ),
            "In a national survey of 9,000 patients, most said that their dentist was rude too.",
        ),
    ),
    max_tokens=64,
)
