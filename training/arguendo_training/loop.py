"""The one LoRA training loop."""

import math
import random
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from pydantic import BaseModel, Field
from torch import Tensor

from arguendo import ArguendoError, Document, ModelSettings
from arguendo.batching import Load, batches
from arguendo.models.adapter import AdapterFiles, Manifest
from arguendo.models.hardware import in_halves
from arguendo.models.shelf import ModelShelf
from arguendo.names import StanceModel, TaskName
from arguendo.pipeline import Pipeline
from arguendo.tasks import TASKS
from arguendo.tasks.base import EncoderTask, Example
from arguendo.tasks.stance import Stance
from arguendo_training.calibration import calibrate, summed_loss
from arguendo_training.gold import gold_for
from arguendo_training.learners import EncoderLearner, Learner, ObjectionLearner

FEWEST_STEPS = 60  # Small data sets get smaller batches, and then more epochs, to reach this.
MOST_EPOCHS = 12
WARM_UP_SHARE = 0.08
PATIENCE = 2  # Epochs without a better dev loss.


class TrainingSettings(BaseModel):
    epochs: int | None = Field(default=None, ge=1)  # By default, from the amount of data.
    learning_rate: float = Field(default=6e-4, gt=0)
    batch_tokens: int = Field(default=800, ge=1)
    rank: int = Field(default=16, ge=1)  # Of a new adapter; a continued one keeps its own.
    from_scratch: bool = False
    on_large_encoder: bool = False  # Likewise only of a new adapter.
    stance_model: StanceModel | None = None  # By default, that of the adapter continued.
    seed: int = 0


class Report(BaseModel):
    documents: int
    examples: int
    dev_examples: int
    epochs: int
    kept_epoch: int
    dev_loss: float | None
    seconds: float

    def describe(self) -> str:
        kept = f"epoch {self.kept_epoch} of {self.epochs} had the best dev loss, {self.dev_loss}"
        outcome = kept if self.dev_examples else "too few to hold any out, so it is not calibrated"
        return f"{self.examples:,} examples in {self.seconds:.0f} s; {outcome}."


@dataclass
class Epoch:
    number: int
    files: AdapterFiles
    dev_loss: float = math.inf


def train(
    task: TaskName,
    documents: Sequence[Document],
    dev_documents: Sequence[Document],
    output: Path,
    settings: TrainingSettings | None = None,
    models: ModelSettings | Pipeline | None = None,
    start: Path | None = None,
    on_progress: Callable[[float], None] = lambda fraction: None,
) -> Report:
    """Continue from `start`, or from the task's starter, and write the adapter to `output`.

    The dev documents choose the epoch to keep, and the temperature that calibrates it. Given a
    pipeline as `models`, it uses what that has loaded and cached.
    """
    if output.exists():
        raise ArguendoError(f"{output} exists, and an adapter is never overwritten.")
    began = time.monotonic()
    settings = settings or TrainingSettings()
    pipeline = models if isinstance(models, Pipeline) else Pipeline(models)
    torch.manual_seed(settings.seed)
    documents, dev_documents = (gold_for(task, d, pipeline) for d in (documents, dev_documents))
    has_starter = isinstance(TASKS[task], EncoderTask)
    starter = pipeline.models.settings.starters / task if has_starter else None
    start = None if settings.from_scratch else start or starter
    learner = _learner(task, pipeline.models, start, settings)
    examples, dev_examples = learner.examples(documents, dev_documents)
    learner.start(start, settings.rank)

    try:
        learner.prevent_collapse(examples, new=start is None)
        best, epochs = _fit(
            learner, _plan(examples, settings), dev_examples, settings.learning_rate, on_progress
        )
    finally:
        learner.model.detach(learner.adapter)
    report = Report(
        documents=len(documents),
        examples=len(examples),
        dev_examples=len(dev_examples),
        epochs=epochs,
        kept_epoch=best.number,
        dev_loss=round(best.dev_loss, 4) if dev_examples else None,
        seconds=round(time.monotonic() - began, 1),
    )
    best.files.manifest.training = settings.model_dump() | report.model_dump(exclude={"seconds"})
    best.files.write(output)
    on_progress(1.0)
    return report


def _learner(
    name: TaskName, models: ModelShelf, start: Path | None, settings: TrainingSettings
) -> Learner:
    """One for the model that `start` was made for."""
    earlier = Manifest.read(start) if start else None
    stance_model = settings.stance_model or (earlier and earlier.stance_model) or "parity"
    task = Stance(stance_model) if name == "stance" else TASKS[name]
    if not isinstance(task, EncoderTask):
        return ObjectionLearner(models.generator_for(start))
    return EncoderLearner(task, models, (earlier or settings).on_large_encoder)


def _fit(
    learner: Learner,
    plan: Sequence[Sequence[Sequence[Example]]],
    dev_examples: Sequence[Example],
    learning_rate: float,
    on_progress: Callable[[float], None],
) -> tuple[Epoch, int]:
    """The epoch with the best dev loss, or else the last, and how many ran."""
    optimizer = torch.optim.AdamW(learner.parameter_groups(learning_rate), fused=True)
    steps = sum(map(len, plan))
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / (WARM_UP_SHARE * steps), 1 - step / steps)
    )
    best: Epoch | None = None
    for number, planned in enumerate(plan, start=1):
        for batch in planned:
            _step(learner, batch, optimizer)
            schedule.step()
            on_progress(schedule.last_epoch / steps)
        epoch = Epoch(number, learner.snapshot())
        if dev_examples:
            calibrated = calibrate(learner.logits, dev_examples)
            epoch.files.manifest.temperature, epoch.dev_loss = calibrated
        if best is None or not dev_examples or epoch.dev_loss < best.dev_loss:
            best = epoch
        elif number - best.number >= PATIENCE:
            break
    assert best
    return best, number


def _step(learner: Learner, batch: Sequence[Example], optimizer: torch.optim.Optimizer) -> None:
    weights = [weight for group in optimizer.param_groups for weight in group["params"]]

    def measure(part: Sequence[Example]) -> list[tuple[Tensor, int, Sequence[Tensor]]]:
        # The sum, and not the mean, whose gradients would underflow in float16.
        loss, count = summed_loss(learner.logits(part), part)
        return [(loss.detach(), count, torch.autograd.grad(loss, weights, materialize_grads=True))]

    losses, counts, gradients = zip(*in_halves(measure, batch), strict=True)
    for weight, (first, *others) in zip(weights, zip(*gradients, strict=True), strict=True):
        weight.grad = sum(others, first) / max(sum(counts), 1)
    if not (sum(losses) + torch.nn.utils.clip_grad_norm_(weights, 1.0).cpu()).isfinite():
        raise ArguendoError(
            "The loss turned NaN, so no adapter was written. "
            "Try a lower learning rate, or ARGUENDO_PRECISION=float32."
        )
    optimizer.step()


def _plan(examples: Sequence[Example], settings: TrainingSettings) -> list[list[list[Example]]]:
    """Every epoch's batches. Examples of like length go together, so that little is padding."""
    randomness = random.Random(settings.seed)
    tokens = sum(example.size for example in examples)
    batch_tokens = min(settings.batch_tokens, max(settings.batch_tokens // 3, tokens // 20))

    def is_nearer(load: Load) -> bool:
        return load.padded - load.last / 2 <= batch_tokens

    def shuffled_batches() -> list[list[Example]]:
        ordered = sorted(examples, key=lambda e: e.size * randomness.uniform(0.93, 1.07))
        parts = list(batches(ordered, lambda e: e.size, is_nearer))
        randomness.shuffle(parts)
        return parts

    needed = math.ceil(FEWEST_STEPS / len(shuffled_batches()))
    return [shuffled_batches() for _ in range(settings.epochs or min(max(needed, 4), MOST_EPOCHS))]
