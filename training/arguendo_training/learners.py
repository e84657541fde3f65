"""What the loop needs of a model: examples, an adapter to change, and logits."""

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
from arguendo.models.local_generator import LocalGenerator
from arguendo.models.lora import HEAD_PREFIX, AdaptedModel, Adapter
from arguendo.models.shelf import ModelShelf
from arguendo.names import StanceModel, TaskName
from arguendo.tasks import TASKS
from arguendo.tasks.base import EncoderTask, Example
from arguendo.tasks.stance import Stance
from arguendo.tasks.sufficiency import prompts
from arguendo.tasks.sufficiency.argument import judged_arguments
from arguendo.tasks.sufficiency.objections import is_human_objection
from arguendo.tasks.sufficiency.verdict import Sufficiency

FEWEST_EXAMPLES = 4
CACHED_TOKENS = 500_000  # 1.5 GB for the default encoder in float32.
NEW_ROW_SCALE = 0.01


class TooLittleDataError(ArguendoError):
    pass


class Learner(ABC):
    model: AdaptedModel
    adapter: Adapter
    starter: Path | None = None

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
    def __init__(self, task: EncoderTask[Any], models: ModelShelf) -> None:
        self.task = task
        self.model = self.encoder = models.encoder
        self.encoder.keep_states(CACHED_TOKENS)
        self.starter = models.settings.starters / task.name
        self.labels: list[str] = []

    def examples(
        self, documents: Sequence[Document], dev_documents: Sequence[Document]
    ) -> tuple[list[Example], list[Example]]:
        if self.task.name == "sufficiency":
            self.task = Sufficiency.suited_to([d for d in documents if isinstance(d, Text)])
        self.labels = self.task.labels([*documents, *dev_documents])
        examples, dev_examples = (
            [e for d in part for e in self.task.examples(d, self.labels, self.encoder.tokenizer)]
            for part in (documents, dev_documents)
        )
        check_enough(self.task.name, examples)
        # An example that is read in both orders teaches both answers.
        one_way = self.task.name != "specificity"
        if one_way and len({target for example in examples for target in example.targets}) < 2:
            raise TooLittleDataError(
                f"Every training example of {self.task.name} has the same label. "
                "Add examples of another."
            )
        return examples, dev_examples

    def start(self, folder: Path | None, rank: int) -> None:
        outputs = self.task.outputs(self.labels)
        manifest = self._manifest(self.task.name, labels=self.labels, outputs=outputs)
        if isinstance(self.task, Stance):
            manifest.stance_model = self.task.stance_model
        if isinstance(self.task, Sufficiency):
            manifest.reads_passages = self.task.reads_passages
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

    def logits(self, batch: Sequence[Example]) -> list[Tensor]:
        inputs = [ids for example in batch for ids in example.inputs]
        outputs = iter(self.encoder.run(inputs, self.adapter, self.task.level))
        logits = [example.read(list(islice(outputs, len(example.inputs)))) for example in batch]
        return list(map(self.adapter.path_reader, logits)) if self.adapter.path_reader else logits


class ObjectionLearner(Learner):
    """Teaches the local generator the objections that people wrote or edited."""

    def __init__(self, models: ModelShelf) -> None:
        if not isinstance(models.generator, LocalGenerator):
            raise ArguendoError("Only a local generator can be trained, not one on a server.")
        self.model = self.generator = models.generator

    def examples(
        self, documents: Sequence[Document], dev_documents: Sequence[Document]
    ) -> tuple[list[Example], list[Example]]:
        examples, dev_examples = (
            [
                self._example(prompts.argument(argument), verdict.objection or "")
                for document in part
                if isinstance(document, Text)
                for verdict, argument in judged_arguments(document)
                if is_human_objection(verdict)
            ]
            for part in (documents, dev_documents)
        )
        check_enough("objections", examples)
        return examples, dev_examples

    def _example(self, question: str, objection: str) -> Example:
        answer = self.generator.answer_ids(objection)
        ids = self.generator.question_ids(prompts.OBJECTION, question) + answer[:-1]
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


def learner_for(
    name: TaskName, models: ModelShelf, stance_model: StanceModel = "parity"
) -> Learner:
    task = Stance(stance_model) if name == "stance" else TASKS[name]
    return (
        EncoderLearner(task, models) if isinstance(task, EncoderTask) else ObjectionLearner(models)
    )
