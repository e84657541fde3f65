"""Everything that the generator is asked.

A prompt's examples are read once and shared, while every token of an answer costs time. So the
examples are many, and their answers short.
"""

from collections.abc import Sequence

from arguendo.models.generator import Prompt
from arguendo.tasks.sufficiency.argument import Argument


def facts(background: Sequence[str], sentences: Sequence[str]) -> str:
    return f"{' '.join(background)}\nFacts: {' '.join(sentences)}".lstrip()


def intervention(situation: str, premise: str) -> str:
    return f"Scene: {situation}\nNew fact: {premise}"


def argument(given: Argument) -> str:
    return f"{_case(given)}\nEven if the evidence is true, why might the claim be wrong?"


def evidence(given: Argument, objection: str) -> str:
    return f"{_case(given)}\nDoubt: {objection}\nWhat new finding shows that the claim is right?"


def narrower_claim(given: Argument) -> str:
    return f"{_case(given)}\nSay the claim more cautiously."


def _case(given: Argument) -> str:
    return f"Claim: {given.conclusion}\nEvidence: {given.grounds or 'None is given.'}"


SITUATION = Prompt(
    "In one short sentence, describe a concrete scene in which both facts are true.",
    (
        (
            facts([], ["The hotel is not expensive.", "Its rooms are not clean."]),
            "The hotel is cheap, and its one cleaner leaves the rooms dirty.",
        ),
        (
            facts(["Ana is fit."], ["It is not true that Ana trains daily.", "She will not win."]),
            "Ana trains only on Sundays, and she will lose to a champion.",
        ),
        (
            facts([], ["Not all pilots are tall.", "We should not hire Tom."]),
            "Many pilots are short, and Tom failed his exam, so we should not hire him.",
        ),
    ),
    max_tokens=48,
    temperature=0.9,
)

INTERVENTION = Prompt(
    "Rewrite the scene so that the new fact is true. Change only what the new fact rules out.",
    (
        (
            intervention(
                "The hotel is cheap, and its one cleaner leaves the rooms dirty.",
                "The hotel is expensive.",
            ),
            "The hotel is expensive, and its one cleaner leaves the rooms dirty.",
        ),
        (
            intervention("The pond is warm, and ducks swim in it.", "The pond has frozen."),
            "The pond has frozen, and ducks stand on its ice.",
        ),
    ),
    max_tokens=64,
    temperature=0.5,
)

_DENTISTS = Argument(("Both dentists I met were rude.",), "Dentists are rude.")
_SIGN = Argument(("Sales rose after the new sign went up.",), "The sign raised sales.")
_TRAMS = Argument(
    ("Trams are quiet.", "People enjoy riding them."), "The town should build a tram line."
)
_FUND = Argument(
    ("A famous singer recommends it.", "Millions have joined it."),
    "This pension fund is a good investment.",
)
_OBJECTIONS = {
    _DENTISTS: "Those two may be exceptions among thousands of dentists who are kind to patients.",
    Argument(
        ("She is divorced and sells bricks.",), "We can dismiss the mayor's housing report."
    ): (
        "Her report may rest on accurate figures that anyone can check, whatever her private life."
    ),
    _SIGN: "A rival shop may have closed in the same month and sent its customers over.",
    Argument(("No one has shown that the well is polluted.",), "The water is safe."): (
        "The well may never have been tested, and could hold bacteria that nobody has looked for."
    ),
    _TRAMS: "The line could cost far more than electric buses, which are just as quiet.",
    Argument(("Other towns have floods and famine.",), "Our broken lift is not worth fixing."): (
        "The repair could be cheap, and without it disabled tenants cannot leave their flats."
    ),
    _FUND: "The singer may be paid to praise it, and high fees could eat up its members' returns.",
    Argument(
        ("If we allow one food stall, there will be hundreds.", "The park will be ruined."),
        "We must refuse the stall.",
    ): "The council could allow this one stall and set a firm limit on further permits.",
    Argument(("We either cut wages or go bankrupt.",), "Wages must be cut."): (
        "The firm could stay afloat by raising its prices or moving to a cheaper building."
    ),
    Argument(
        ("Homework keeps children busy.", "My sister did a lot of it and became a lawyer."),
        "More homework gives children a better future.",
    ): "Many children with heavy homework may lose sleep and come to hate learning.",
}

OBJECTION = Prompt(
    "You are a sharp critic. Accept the evidence as true. In one sentence, name a concrete "
    "possibility that the writer has overlooked.",
    tuple((argument(given), objection) for given, objection in _OBJECTIONS.items()),
    max_tokens=48,
    temperature=0.6,
)

_FINDINGS = {
    _SIGN: "No rival closed that month, and the branches without a new sign saw no rise.",
    _DENTISTS: "In a survey of 9,000 patients, most said that their dentist was rude too.",
    _TRAMS: "An independent study found that trams would cost less than buses over time.",
    _FUND: "Audits show that its fees are low and its returns have beaten the market.",
}

EVIDENCE = Prompt(
    "You defend the claim. In one sentence, report a new finding that removes the doubt and "
    "proves the claim right.",
    tuple((evidence(given, _OBJECTIONS[given]), found) for given, found in _FINDINGS.items()),
    max_tokens=48,
)

_NARROWER_CLAIMS = {
    _DENTISTS: "Some dentists are rude.",
    _SIGN: "The sign may be one reason why sales rose.",
    _TRAMS: "The town should consider a tram line among its options.",
    _FUND: "This pension fund is popular enough to be worth a closer look.",
}

NARROWER_CLAIM = Prompt(
    "Rewrite the claim as a short, more modest one that the evidence supports.",
    tuple((narrower_claim(given), claim) for given, claim in _NARROWER_CLAIMS.items()),
    max_tokens=32,
)
