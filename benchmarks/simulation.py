"""A project with a simulated annotator, through the real selection, training and gate."""

import hashlib
import random
import shutil
from collections.abc import Iterator, MutableMapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from arguendo import Document, Tree
from arguendo.names import Split, TaskName
from arguendo.pipeline import Pipeline
from arguendo_backend.settings import Settings
from arguendo_label_config import Schema
from arguendo_training.gate import Decision
from arguendo_training.loop import train
from arguendo_training.retraining import Material, retrain
from arguendo_training.selection import Candidate, choose

Order = Literal["doubt", "random"]
Annotator = Literal["careful", "careless", "wrong"]
Adapters = dict[TaskName, Path]

CANDIDATES, MIN_DEV = (Settings.model_fields[name].default for name in ("candidates", "min_dev"))
BLIND_SHARE = 0.1
POOL_SHARE = 0.75  # Each seed draws its own pool, or our order would pick the same tasks for all.
UNREAD_SHARE = 0.3  # Of the suggestions, for the careless annotator.
SPLITS: tuple[Split, ...] = ("dev", "test", *("train",) * 8)


@dataclass(frozen=True)
class Corpus:
    schema: Schema
    tasks: tuple[TaskName, ...]  # What annotators are shown. Only the first is trained by default.
    groups: list[list[Document]]  # The documents of a group share a split.
    yardstick: list[Document]  # Never in a pool.


@dataclass(frozen=True)
class Stop:
    """One training run."""

    annotated: int
    before: Adapters
    trained: Adapters
    decisions: dict[TaskName, Decision]

    @property
    def served(self) -> Adapters:
        return self.before | {t: f for t, f in self.trained.items() if self.decisions[t].promote}


class Models:
    """One encoder for all runs. What it has made is kept, so that a benchmark can resume."""

    def __init__(self, folder: Path, kept: MutableMapping[str, Any]) -> None:
        self.pipeline, self.folder, self.kept = Pipeline(), folder, kept

    def suggest(
        self, documents: Sequence[Document], tasks: Sequence[TaskName], adapters: Adapters
    ) -> list[Document]:
        version = [adapters[task].name if task in adapters else task for task in tasks]
        keys = [f"{version} {document.id}" for document in documents]
        new = {key: d for key, d in zip(keys, documents, strict=True) if key not in self.kept}
        blank = [document.unlabelled() for document in new.values()]
        made = self.pipeline.annotate(blank, tasks, adapters=adapters)
        self.kept.update(zip(new, made, strict=True))
        return [self.kept[key] for key in keys]

    def learn(self, task: TaskName, material: Material, serving: Adapters) -> tuple[Path, Decision]:
        names = sorted(folder.name for folder in serving.values())
        digest = hashlib.sha256(repr((material.train, material.exams, names)).encode())
        folder = self.folder / f"{task}-{digest.hexdigest()[:12]}"
        if folder.name not in self.kept:
            shutil.rmtree(folder, ignore_errors=True)
            decision = retrain(self.pipeline, task, material, serving, folder)
            if not material.exam(task):  # A project would wait, but the curve needs its point.
                train(task, material.train, material.tuning, folder, models=self.pipeline)
            self.kept[folder.name] = decision
        return folder, self.kept[folder.name]


class Project:
    def __init__(
        self, models: Models, corpus: Corpus, order: Order, annotator: Annotator, seed: int
    ) -> None:
        self.models, self.corpus, self.order, self.annotator = models, corpus, order, annotator
        self.chance = random.Random(seed)
        groups = self.chance.sample(corpus.groups, round(POOL_SHARE * len(corpus.groups)))
        self.pool = [
            document.model_copy(update={"split": SPLITS[number % len(SPLITS)]})
            for number, group in enumerate(groups)
            for document in group
        ]
        self.chance.shuffle(self.pool)
        self.serving: Adapters = {}
        self.answers: list[Document] = []
        self.blind: set[str] = set()
        self.chosen = 0  # Under the serving version.

    def run(self, stops: Sequence[int], tasks: Sequence[TaskName] = ()) -> Iterator[Stop]:
        """Annotate up to each stop, and train there. Wrong labels begin after the first."""
        for stop in stops:
            while len(self.answers) < stop:
                self._annotate_next(misleading=self.annotator == "wrong" and stop != stops[0])
            learning, dev = ([d for d in self.answers if d.split == s] for s in ("train", "dev"))
            blind = [document for document in dev if document.id in self.blind]
            material = Material.gather(self.corpus.schema, learning, dev, blind, list, MIN_DEV)
            result = Stop(stop, self.serving, {}, {})
            for task in tasks or self.corpus.tasks[:1]:
                learned = self.models.learn(task, material, self.serving)
                result.trained[task], result.decisions[task] = learned
            if result.served != self.serving:
                self.serving, self.chosen = result.served, 0
            yield result

    def _annotate_next(self, misleading: bool) -> None:
        # As in the backend, each choice adds a few tasks to those that this version has scored.
        sample = self.pool[: CANDIDATES + (CANDIDATES - 1) * self.chosen]
        learnable = [document for document in sample if document.split == "train"]
        if self.order == "doubt":
            scored = self.models.suggest(learnable, self.corpus.tasks, self.serving)
        else:
            scored = learnable[:1]  # The pool is shuffled.
        candidates = [Candidate(document, "train") for document in scored]
        candidates += [Candidate(d, d.split) for d in sample if d.split in ("dev", "test")]
        need_dev = sum(document.split == "dev" for document in self.answers) < MIN_DEV
        choice = choose(candidates, self.answers[-50:], len(self.answers), BLIND_SHARE, need_dev)
        answer = gold = next(d for d in sample if d.id == candidates[choice.index].document.id)
        self.pool.remove(gold)
        self.chosen += 1

        if choice.blind:
            self.blind.add(gold.id)
        elif self.annotator == "careless" and self.chance.random() < UNREAD_SHARE:
            (shown,) = self.models.suggest([gold], self.corpus.tasks, self.serving)
            answer = shown.model_copy(update={"split": gold.split})
        elif misleading and gold.split == "train":
            answer = _reversed(gold)
        self.answers.append(answer)


def _reversed(gold: Document) -> Tree:
    assert isinstance(gold, Tree)
    tree = gold.model_copy(deep=True)
    for claim in (claim for claim in tree.claims if claim.stance):
        claim.stance = "con" if claim.stance == "pro" else "pro"
    return tree
