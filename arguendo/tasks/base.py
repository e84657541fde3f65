"""What every task offers, so that prediction, training and scoring are each written once."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, Self, TypeVar

from torch import Tensor

from arguendo.document import Text, Tree
from arguendo.models.encoder import Encoder, Level
from arguendo.models.lora import Adapter
from arguendo.models.shelf import ModelShelf
from arguendo.models.tokens import TokenIds, Tokenizer
from arguendo.names import TaskName, TemplateName

D = TypeVar("D", Text, Tree)

NO_TARGET = -100  # What cross-entropy skips.
SHORTENED = "The {task} model read only the first part of a passage that exceeds its window."


@dataclass
class Run:
    """One call of the pipeline."""

    models: ModelShelf
    tasks: Collection[TaskName]
    template: TemplateName = "essay"
    adapters: Mapping[TaskName, Path] = field(default_factory=dict)

    def encoder(self, task: TaskName) -> Encoder:
        return self.models.encoder_for(self._folder(task))

    def adapter(self, task: TaskName) -> Adapter:
        return self.encoder(task).adapter(self._folder(task), task)

    def _folder(self, task: TaskName) -> Path:
        return self.adapters.get(task, self.models.settings.starters / task)


class Task(ABC, Generic[D]):
    name: TaskName
    kind: type[D]

    @abstractmethod
    def clear(self, document: D) -> None:
        """Remove this task's labels, and those that cannot stand without them."""

    @abstractmethod
    def annotate(self, documents: Sequence[D], run: Run) -> None:
        """Write this task's labels into cleared documents."""

    @abstractmethod
    def has_gold(self, document: D) -> bool:
        """Whether the document has labels of this task to learn from or to score against."""

    @abstractmethod
    def tally(self, gold: D, predicted: D) -> Counter[str]:
        """Counts that add up over documents."""

    @abstractmethod
    def summarise(self, tally: Counter[str]) -> dict[str, float]:
        """Named scores between 0 and 1, the headline first."""


@dataclass
class Example:
    """Some inputs, and the right choices among the logits that `read` makes of their outputs."""

    inputs: list[TokenIds]
    targets: list[int]
    read: Callable[[list[Tensor]], Tensor]

    @property
    def size(self) -> int:
        return sum(map(len, self.inputs))


class EncoderTask(Task[D]):
    """A task that is a LoRA adapter and a linear head on a shared encoder."""

    level: Level
    symmetric = False  # Each example is read in both orders, and so teaches both answers.

    @abstractmethod
    def labels(self, documents: Sequence[D]) -> list[str]:
        """The labels that an adapter trained on these documents can give."""

    @abstractmethod
    def examples(self, document: D, labels: Sequence[str], tokenizer: Tokenizer) -> list[Example]:
        """What there is to learn from a labelled document."""

    def outputs(self, labels: Sequence[str]) -> list[str]:
        """The names of the head's rows."""
        return list(labels)

    def suited_to(self, documents: Sequence[D]) -> Self:
        """The task as it should learn from these documents."""
        return self

    def notes(self) -> dict[str, object]:
        """What an adapter's manifest must say of the way in which it was trained."""
        return {}

    def relative(self, output: str) -> str | None:
        """The row, of an earlier head or of the NLI head, that a new row starts as a copy of."""
        return None


def rounded(probability: float | Tensor) -> float:
    return round(float(probability), 4)
