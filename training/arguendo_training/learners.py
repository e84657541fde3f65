"""What the loop needs of a model: examples, an adapter to change, and logits."""

import random
from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig
from torch import Tensor

from arguendo import ArguendoError, Document, Text
from arguendo.models.adapter import AdapterFiles, Manifest
from arguendo.models.generator import Generator
from arguendo.models.local_generator import LocalGenerator
from arguendo.models.lora import HEAD_PREFIX, AdaptedModel, Adapter
from arguendo.models.shelf import ModelShelf
from arguendo.names import TaskName
from arguendo.tasks.base import EncoderTask, Example
from arguendo.tasks.sufficiency import prompts
from arguendo.tasks.sufficiency.argument import judged_arguments
from arguendo.tasks.sufficiency.objections import is_human_objection, question
from arguendo_training.collapse import UNFIT_SCALE, Levelling, contrasted

FEWEST_EXAMPLES = 4
CACHED_STATE_BYTES = 750 * 2**20  # 250,000 tokens of the default encoder in float32.
LEVELLING_EXAMPLES = 64
NEW_ROW_SCALE = 0.01


class TooLittleDataError(ArguendoError):
    pass


class Learner(ABC):
    model: AdaptedModel
    adapter: Adapter

    @abstractmethod
    def examples(
        self, documents: Sequence[Document], dev_documents: Sequence[Document]
    ) -> tuple[list[Example], list[Example]]:
        """Training and dev examples. Refuses data that nothing can be learned from."""

    @abstractmethod
    def start(self, folder: Path | None, rank: int) -> None:
        """Attach the adapter to train: a copy of the one in `folder`, or a new one."""

    @abstractmethod
    def logits(self, batch: Sequence[Example]) -> list[Tensor]:
        """For each example, one row for each of its targets."""

    def prevent_collapse(self, examples: Sequence[Example], new: bool) -> None:  # noqa: B027
        """Before the first step. `new` says that the adapter has learned nothing yet."""

    def parameter_groups(self, learning_rate: float) -> list[dict[str, Any]]:
        lora = self.model.trainable(self.adapter)
        # LoRA's second factor starts at zero, and learns sooner at a higher rate.
        groups = [(lora[0::2], 0.5), (lora[1::2], 2.0)]
        if self.adapter.head:
            groups.append((list(self.adapter.head.parameters()), 2.0))
        if self.adapter.path_reader:  # It starts from nothing.
            groups.append((list(self.adapter.path_reader.parameters()), 20.0))
        return [{"params": weights, "lr": learning_rate * share} for weights, share in groups]

    def snapshot(self) -> AdapterFiles:
        return self.model.snapshot(self.adapter)

    def _manifest(self, task: TaskName, **head: object) -> Manifest:
        model = self.model
        return Manifest.model_validate(
            {"task": task, "base_model": model.name, "base_fingerprint": model.fingerprint, **head}
        )


class EncoderLearner(Learner):
    def __init__(self, task: EncoderTask[Any], models: ModelShelf, large: bool = False) -> None:
        self.task, self.large = task, large
        self.model = self.encoder = models.large_encoder if large else models.encoder
        self.encoder.keep_states(CACHED_STATE_BYTES)
        self.labels: list[str] = []
        self._unfit = False

    def examples(
        self, documents: Sequence[Document], dev_documents: Sequence[Document]
    ) -> tuple[list[Example], list[Example]]:
        self.task = self.task.suited_to(documents)
        self.labels = self.task.labels([*documents, *dev_documents])
        examples, dev_examples = (
            [e for d in part for e in self.task.examples(d, self.labels, self.encoder.tokenizer)]
            for part in (documents, dev_documents)
        )
        check_enough(self.task.name, examples)
        answers = {target for example in examples for target in example.targets}
        if len(answers) < 2 and not self.task.symmetric:
            raise TooLittleDataError(
                f"Every training example of {self.task.name} has the same label. "
                "Add examples of another."
            )
        return examples, dev_examples

    def start(self, folder: Path | None, rank: int) -> None:
        outputs = self.task.outputs(self.labels)
        manifest = self._manifest(
            self.task.name,
            on_large_encoder=self.large,
            labels=self.labels,
            outputs=outputs,
            **self.task.notes(),
        )
        if folder:
            earlier = self.encoder.read(folder, self.task.name)
            config, weights = earlier.config, earlier.weights
            rows = {name: row for row, name in enumerate(earlier.manifest.outputs)}
        else:
            config = self.encoder.lora_config(rank, self.task.level)
            weights = self.encoder.model.classifier.state_dict(prefix=HEAD_PREFIX)
            rows = self.encoder.nli_rows
        for part in (HEAD_PREFIX + "weight", HEAD_PREFIX + "bias"):
            known = weights[part].float().cpu()
            weights[part] = NEW_ROW_SCALE * torch.randn(len(outputs), *known.shape[1:])
            for row, name in enumerate(outputs):
                if (source := name if name in rows else self.task.relative(name)) in rows:
                    weights[part][row] = known[rows[source]]
        self.adapter = self.encoder.attach(AdapterFiles(manifest, config, weights))

    def prevent_collapse(self, examples: Sequence[Example], new: bool) -> None:
        # With a target for every token, nothing collapses. A path reader starts level.
        if self.task.level == "token" or self.adapter.path_reader or not self.adapter.head:
            return
        sample = random.Random(0).sample(examples, min(len(examples), LEVELLING_EXAMPLES))
        with torch.no_grad():
            outputs = self._outputs(sample)
        levelling = Levelling.fit(outputs, sample)
        self._unfit = new or levelling.scale < UNFIT_SCALE
        if self._unfit:
            levelling.apply(self.adapter.head)

    def logits(self, batch: Sequence[Example]) -> list[Tensor]:
        logits = [e.read(own) for e, own in zip(batch, self._outputs(batch), strict=True)]
        if self.adapter.path_reader:
            return list(map(self.adapter.path_reader, logits))
        return contrasted(logits) if self._unfit else logits

    def _outputs(self, batch: Sequence[Example]) -> list[list[Tensor]]:
        inputs = [ids for example in batch for ids in example.inputs]
        outputs = iter(self.encoder.run(inputs, self.adapter, self.task.level))
        return [list(islice(outputs, len(example.inputs))) for example in batch]


class ObjectionLearner(Learner):
    """Teaches the local generator the objections that people wrote or edited."""

    def __init__(self, generator: Generator) -> None:
        if not isinstance(generator, LocalGenerator):
            raise ArguendoError("Only a local generator can be trained, not one on a server.")
        self.model = self.generator = generator

    def examples(
        self, documents: Sequence[Document], dev_documents: Sequence[Document]
    ) -> tuple[list[Example], list[Example]]:
        examples, dev_examples = (
            [
                self._example(question(document, argument), verdict.objection or "")
                for document in part
                if isinstance(document, Text)
                for verdict, argument in judged_arguments(document)
                if is_human_objection(verdict)
            ]
            for part in (documents, dev_documents)
        )
        check_enough("objections", examples)
        return examples, dev_examples

    def _example(self, asked: str, objection: str) -> Example:
        answer = self.generator.answer_ids(objection)
        ids = self.generator.question_ids(prompts.OBJECTION, asked) + answer[:-1]
        return Example([ids], list(answer), lambda outputs: outputs[0][-len(answer) :])

    def start(self, folder: Path | None, rank: int) -> None:
        config = LoraConfig(
            task_type="CAUSAL_LM", r=rank, lora_alpha=rank, target_modules=["q_proj", "v_proj"]
        )
        fresh = AdapterFiles(self._manifest("objections"), config, {})
        self.adapter = self.model.attach(self.model.read(folder, "objections") if folder else fresh)

    def logits(self, batch: Sequence[Example]) -> list[Tensor]:
        with torch.no_grad():  # The prompt is longer than a batch, and would cost most of a step.
            prefix = self.generator.read_prefix(prompts.OBJECTION)
        outputs, _ = self.generator.read_rows(
            prefix,
            [example.inputs[0] for example in batch],
            keep=max(len(example.targets) for example in batch),
        )
        return [example.read([row]) for example, row in zip(batch, outputs.cpu(), strict=True)]


def check_enough(task: TaskName, examples: Sequence[Example]) -> None:
    if len(examples) < FEWEST_EXAMPLES:
        raise TooLittleDataError(
            f"Training {task} needs at least {FEWEST_EXAMPLES} labelled examples, "
            f"and there are {len(examples)}."
        )
