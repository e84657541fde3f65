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

# Granting the reason and naming the conclusion first keeps a small model on the right side.
OBJECTION = Prompt(
    "You object to weak arguments in one sentence. Grant the writer's reason, say that the "
    "writer's conclusion may be false, and give one concrete way in which that could happen.",
    (
        (
            "Both dentists I met were rude, so dentists are rude.",
            "Even if those two were rude, most dentists may not be: they could be exceptions "
            "among thousands who are kind to patients.",
        ),
        (
            "Why listen to the mayor's housing report? She's divorced and she sells bricks.",
            "Even if she is divorced and sells bricks, her report may be right: it could rest on "
            "rent figures that anyone can check.",
        ),
        (
            "Our sales rose after the new sign went up. It really works.",
            "Even if sales rose, the sign may not be the cause: a rival shop could have closed in "
            "the same month.",
        ),
        (
            "All the members wear a badge. That man wears a badge, so he is a member.",
            "Even if all members wear badges, he may not be a member: he could be a guest who was "
            "handed one at the door.",
        ),
        (
            "Other towns have floods and famine. Our broken lift is nothing, stop complaining",
            "Even if other towns are worse off, the lift may be worth fixing: disabled tenants "
            "could be stuck in their flats without it.",
        ),
        (
            "If we allow one food stall, soon there will be hundreds and the park will be ruined!",
            "Even if one stall is allowed, the park may not be ruined: the council could set a "
            "firm limit on further permits.",
        ),
        (
            "We either cut wages or go bankrupt. Wages must be cut.",
            "Even if bankruptcy is near, wages may not have to fall: the firm could raise its "
            "prices or move to a cheaper building.",
        ),
        (
            "Think how hard poor Sam has worked, he'd be heartbroken. How can you not give him "
            "the job?",
            "Even if Sam would be heartbroken, he may be the wrong choice: another applicant "
            "could have far more experience.",
        ),
        (
            "A famous singer recommends this pension fund and millions have joined. It must be "
            "good.",
            "Even if a singer and millions of savers like it, the fund may be a poor one: high "
            "fees could eat up its returns.",
        ),
        (
            "Firstly, homework keeps children busy. For instance, my sister did a lot of it and "
            "became a lawyer. Thus, more homework gives children a better future.",
            "Even if it suited one future lawyer, more homework may not help most children: they "
            "could lose sleep and come to hate learning.",
        ),
    ),
    max_tokens=72,
    temperature=0.6,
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
_DOUBTS = {
    _DENTISTS: "Those two may be exceptions among thousands of dentists who are kind to patients.",
    _SIGN: "A rival shop may have closed in the same month and sent its customers over.",
    _TRAMS: "The line could cost far more than electric buses, which are just as quiet.",
    _FUND: "The singer may be paid to praise it, and high fees could eat up its members' returns.",
}

_FINDINGS = {
    _SIGN: "No rival closed that month, and the branches without a new sign saw no rise.",
    _DENTISTS: "In a survey of 9,000 patients, most said that their dentist was rude too.",
    _TRAMS: "An independent study found that trams would cost less than buses over time.",
    _FUND: "Audits show that its fees are low and its returns have beaten the market.",
}

EVIDENCE = Prompt(
    "You defend the claim. In one sentence, report a new finding that removes the doubt and "
    "proves the claim right.",
    tuple((evidence(given, _DOUBTS[given]), found) for given, found in _FINDINGS.items()),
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
