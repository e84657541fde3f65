"""The baselines of Liu et al. (2024). Each gives every argument's probability of sufficiency."""

from collections.abc import Sequence

import torch
from torch.nn.functional import cross_entropy

from arguendo import ArguendoError, Text
from arguendo.models.generator import Prompt
from arguendo.models.local_generator import LocalGenerator
from arguendo.models.shelf import ModelShelf
from arguendo.tasks.sufficiency.argument import Argument, Structure
from arguendo.tasks.sufficiency.negation import negate

ROWS = 4
INSTRUCTION = "Is the reasoning in the argument logically sound? Answer Yes or No."
ZERO_SHOT = Prompt(INSTRUCTION, (), max_tokens=1)
ONE_SHOT = Prompt(
    INSTRUCTION, (("Both dentists I met were rude, so dentists are rude.", "No"),), max_tokens=1
)


def arguments_of(texts: Sequence[Text]) -> list[Argument]:
    return [Structure(text).argument(None) for text in texts]


def direct_nli(arguments: Sequence[Argument], models: ModelShelf) -> list[float]:
    """Whether the premises entail the conclusion rather than contradict it."""
    found = models.encoder.nli([(a.grounds, a.conclusion) for a in arguments])
    return [nli["entailment"] / (nli["entailment"] + nli["contradiction"]) for nli in found]


@torch.no_grad()
def prompting(texts: Sequence[Text], prompt: Prompt, models: ModelShelf) -> list[float]:
    """The chance that the generator's answer starts with Yes rather than No."""
    generator = _local(models)
    prefix = generator.read_prefix(prompt)
    answers = [generator.answer_ids(word)[0] for word in ("Yes", "No")]
    rows = [generator.question_ids(prompt, text.text) for text in texts]
    by_length, chances = sorted(rows, key=len), dict[tuple[int, ...], float]()
    for batch in (by_length[first : first + ROWS] for first in range(0, len(rows), ROWS)):
        logits = generator.read_rows(prefix, batch)[0][:, -1, answers]
        chances.update(zip(batch, logits.softmax(-1)[:, 0].tolist(), strict=True))
    return [chances[row] for row in rows]


@torch.no_grad()
def perplexity(arguments: Sequence[Argument], models: ModelShelf) -> list[float]:
    """Whether the premises read more easily with the conclusion than with its negation."""
    generator, chances = _local(models), []
    for argument in arguments:
        endings = (argument.conclusion, negate(argument.conclusion))
        rows = [generator.answer_ids(f"{argument.grounds} {end}".strip())[:-1] for end in endings]
        outputs = generator.read_rows({}, rows, keep=max(map(len, rows)))[0].cpu()
        losses = [
            cross_entropy(logits[-len(row) : -1], torch.tensor(row[1:]))
            for row, logits in zip(rows, outputs, strict=True)
        ]
        chances.append(float((losses[1] - losses[0]).sigmoid()))
    return chances


def _local(models: ModelShelf) -> LocalGenerator:
    if not isinstance(models.generator, LocalGenerator):
        raise ArguendoError("The baselines read logits, so they need a local generator.")
    return models.generator
