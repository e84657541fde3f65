"""Small documents and Label Studio tasks that several test files use."""

import random

from arguendo.document import Claim, Relation, Span, Text, Tree, Verdict
from arguendo_label_config import Schema, load_template, to_result, to_tasks

ESSAY = Schema.parse(load_template("essay").config)
ARGUMENT = Schema.parse(load_template("argument").config)
TREE = Schema.parse(load_template("tree").config)
PAIR = Schema.parse(load_template("pair").config)

WORDS = "Bees need flowers, so the verge should stay unmown. Drivers dislike it."
PREMISE = (0, 17, "Premise")
CONCLUSION = (22, 50, "Conclusion")
ASIDE = (52, 70, "Premise")


def text(spans=(PREMISE, CONCLUSION), link="supports", words=WORDS, id="verge", **verdict):
    """The first span links to the second, which has the verdict."""
    made = [Span(id=f"s{n}", start=a, end=b, label=c) for n, (a, b, c) in enumerate(spans, 1)]
    return Text(
        id=id,
        text=words,
        spans=made,
        relations=[Relation(source="s1", target="s2", label=link)] if link and spans else [],
        verdicts=[Verdict(conclusion="s2", **verdict)] if verdict else [],
    )


def tree(stances=("con", "con", "pro"), id="library"):
    """One path of three claims below a thesis."""
    texts = ["Open on Sundays.", "Staff need rest.", "Students could cover.", "They want work."]
    claims = [Claim(id="0", text=texts[0])]
    for n, stance in enumerate(stances, 1):
        claims.append(Claim(id=str(n), parent=str(n - 1), text=texts[n], stance=stance))
    return Tree(id=id, claims=claims)


def task(*answers, id=1, schema=ESSAY, suggestion=None, date="2026-03-01T09:00:00Z"):
    """A text's task. Users 1, 2, ... gave the answers; `None` is a skip."""
    document = next((answer for answer in answers if answer), suggestion or text())
    made = {"id": id, "project": 7, **to_tasks(document.unlabelled(), schema)[0]}
    if suggestion:
        result = to_result(suggestion, schema, made)
        made["predictions"] = [{"id": id, "result": result, "model_version": "v3"}]
    made["annotations"] = [
        annotation(id * 10 + user, user, answer and to_result(answer, schema, made), date)
        | {"parent_prediction": id if suggestion else None}
        for user, answer in enumerate(answers, 1)
    ]
    return made


def tree_tasks(*answers, schema=TREE):
    """A task for each claim of a tree. Users 1, 2, ... each gave a version of the tree."""
    made = []
    for id, versions in enumerate(zip(*(to_tasks(a, schema) for a in answers), strict=True), 1):
        annotations = [
            annotation(id * 10 + user, user, version["annotations"][0]["result"])
            for user, version in enumerate(versions, 1)
            if "annotations" in version
        ]
        made.append({"id": id, "data": versions[0]["data"], "annotations": annotations})
    return made


def annotation(id, user, result, date="2026-03-01T09:00:00Z"):
    return {
        "id": id,
        "completed_by": user,
        "created_username": f" user{user}@example.org, {user}",
        "created_at": date,
        "result": result or [],
        "was_cancelled": result is None,
    }


def near_copies(seed):
    """A text of 60 words, and the same with one changed and one added."""
    words = random.Random(seed).choices(WORDS.split(), k=60)
    return " ".join(words), " ".join([*words[:30], "slip", *words[31:], "too"])
