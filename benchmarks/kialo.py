"""Stance and specificity in Kialo debates, posed as Durmus et al. (2019) pose them."""

import random
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Literal

from scipy.sparse import hstack
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from arguendo import Claim, Pair, Tree
from arguendo.document import full_text, path_to
from arguendo.language import foreign_language
from arguendo.names import TaskName
from arguendo.pipeline import Pipeline
from arguendo_exports import read, split_of
from benchmarks.adapters import Keep, trained
from benchmarks.tables import accuracy, print_table

Question = list[Claim]  # A path, from the ancestor down to the claim.
Answerer = Callable[[Sequence[Question]], list[bool]]  # Whether each answer is right.

FARTHEST = {"stance": 4, "specificity": 5}
PUBLISHED = {
    "stance": [
        ["Paper: BERT, pair", "74.8", "64.1"],
        ["Paper: BERT, hierarchical", "77.5", "68.6"],
    ],
    "specificity": [["Paper: length", "64.7", "74.9"], ["Paper: BERT", "74.5", "84.9"]],
}
REGRESSION_PAIRS = 40_000


def main(
    folder: Path,
    task: Literal["stance", "specificity"],
    train_edges: int = 0,
    epochs: int | None = None,
    test_edges: int = 1000,
    test_pairs: int = 500,
    stance_models: str = "parity",
    keep: Keep = None,
) -> None:
    """Score samples from the test debates, as shipped or after training on a sample.

    The stance models pair, flat and hierarchical learn from as many paths, of any length.
    """
    questions: dict[str, list[Question]] = {"train": [], "dev": [], "test": []}
    for tree in read([folder]):
        if isinstance(tree, Tree) and not foreign_language(full_text(tree)):
            questions[split_of(tree)] += _questions(tree, FARTHEST[task])

    def sample(split: str, count: int, edges_only: bool = True) -> list[Question]:
        pool = [path for path in questions[split] if len(path) == 2 or not edges_only]
        return random.Random(0).sample(pool, count)

    edges, pairs = sample("test", test_edges), sample("test", test_pairs, edges_only=False)
    baselines = {"Word regression": _regression(task, sample("train", REGRESSION_PAIRS, False))}
    if task == "specificity":
        baselines = {"Length": _longer_claim, **baselines}
    rows = [[name, *_columns(answer, edges, pairs, task)] for name, answer in baselines.items()]
    pipeline = Pipeline()
    for model in stance_models.split(","):
        pose = _edge if task == "specificity" or model == "pair" else _whole
        training = [
            pose(path).model_copy(update={"split": split})
            for split, count in (("train", train_edges), ("dev", min(train_edges // 10, 200)))
            for path in sample(split, count, edges_only=model == "parity")
        ]
        with trained(
            training, [task], epochs, keep and keep / model, stance_model=model
        ) as adapters:
            ours = partial(_ours, pipeline, adapters, task, pose)
            name = f"{train_edges:,} examples" if train_edges else "as shipped"
            method = f", {model}" if task == "stance" else ""
            rows.append([f"Arguendo, {name}{method}", *_columns(ours, edges, pairs, task)])
    farther = [f"Distance {distance}" for distance in range(2, FARTHEST[task] + 1)]
    same = ["Same stance"] if task == "specificity" else []
    print_table([task, "Distance 1", "All distances", *farther, *same], *PUBLISHED[task], *rows)


def _ours(
    pipeline: Pipeline,
    adapters: Mapping[TaskName, Path],
    task: TaskName,
    pose: Callable[[Question], Tree],
    paths: Sequence[Question],
) -> list[bool]:
    trees = pipeline.annotate(map(pose, paths), [task], adapters=adapters)
    answers = [(tree.pairs or tree.claims)[-1] for tree in trees]
    if task == "specificity":
        return [answer.more_specific is True for answer in answers]
    return [answer.stance == _parity(path) for answer, path in zip(answers, paths, strict=True)]


def _columns(
    answer: Answerer, edges: Sequence[Question], pairs: Sequence[Question], task: str
) -> list[str]:
    outcomes = list(zip(pairs, answer(pairs), strict=True))
    groups = [answer(edges), [right for _, right in outcomes]]
    for distance in range(2, FARTHEST[task] + 1):
        groups.append([right for path, right in outcomes if len(path) - 1 == distance])
    if task == "specificity":
        groups.append([right for path, right in outcomes if _parity(path) == "pro"])
    return [accuracy(group) for group in groups]


def _questions(tree: Tree, farthest: int) -> list[Question]:
    claims = tree.claims_by_id()
    paths = (path_to(claim.id, claims) for claim in tree.claims)
    ends = (
        path[-length:] for path in paths for length in range(2, min(len(path), farthest + 1) + 1)
    )
    return [path for path in ends if all(claim.stance for claim in path[1:])]


def _parity(path: Question) -> Literal["pro", "con"]:
    return "con" if sum(claim.stance == "con" for claim in path[1:]) % 2 else "pro"


def _edge(path: Question) -> Tree:
    claim = Claim(id="2", parent="1", text=path[-1].text, stance=_parity(path), more_specific=True)
    return Tree(id="edge", claims=[Claim(id="1", text=path[0].text), claim])


def _whole(path: Question) -> Tree:
    """The path as a tree, in which only its two ends have a stance."""
    claims = [
        Claim(id=str(number), parent=str(number - 1) if number else None, text=claim.text)
        for number, claim in enumerate(path)
    ]
    pair = Pair(ancestor="0", claim=claims[-1].id, stance=_parity(path))
    return Tree(id="path", claims=claims, pairs=[pair])


def _longer_claim(paths: Sequence[Question]) -> list[bool]:
    return [len(path[-1].text) > len(path[0].text) for path in paths]


def _regression(task: str, training: Sequence[Question]) -> Answerer:
    """Logistic regression on the words of both claims. Specificity takes turns in each order."""
    words = CountVectorizer(min_df=3, binary=True)
    words.fit(path[-1].text for path in training)

    def features_and_answers(paths: Sequence[Question]) -> tuple[object, list[bool]]:
        tops, bottoms = (words.transform([path[end].text for path in paths]) for end in (0, -1))
        if task == "stance":
            return hstack([tops, bottoms]), [_parity(path) == "pro" for path in paths]
        in_order = [number % 2 == 0 for number in range(len(paths))]
        return (bottoms - tops).multiply([[1 if kept else -1] for kept in in_order]), in_order

    model = LogisticRegression(C=0.03, solver="liblinear").fit(*features_and_answers(training))

    def answer(paths: Sequence[Question]) -> list[bool]:
        features, answers = features_and_answers(paths)
        return list(model.predict(features) == answers)

    return answer
