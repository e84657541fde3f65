"""Which of two claims is the more specific. Swapping them swaps the answer."""

from collections import Counter
from collections.abc import Sequence

import torch
from torch import Tensor

from arguendo.document import Claim, Tree
from arguendo.document import Specificity as Answer
from arguendo.models.tokens import TokenIds, Tokenizer
from arguendo.tasks.base import SHORTENED, EncoderTask, Example, Run, rounded
from arguendo.tasks.comparisons import accuracy_by_distance, comparisons, count_answers

ANSWERS: dict[str, Answer] = {"first": True, "second": False, "equal": "equal"}
SWAPPED = [1, 0, 2]


class Specificity(EncoderTask[Tree]):
    """Reads each pair in both orders, so it cannot learn that the deeper claim always wins."""

    name = "specificity"
    kind = Tree
    level = "sequence"
    symmetric = True

    def clear(self, document: Tree) -> None:
        for comparison in document.answers:
            comparison.more_specific = comparison.specificity_score = None
            comparison.specificity_provenance = None

    def annotate(self, documents: Sequence[Tree], run: Run) -> None:
        adapter, encoder = run.adapter(self.name), run.encoder(self.name)
        questions, inputs = [], []
        for tree in documents:
            for comparison, ancestor, claim in comparisons(tree):
                orders, shortened = _both_orders(claim, ancestor, encoder.tokenizer)
                questions.append(comparison)
                inputs += orders
                if shortened:
                    tree.warn(SHORTENED.format(task=self.name))
        if not inputs:
            return
        chances = adapter.chances(_combine(encoder.run(inputs, adapter, self.level))).tolist()
        for comparison, row in zip(questions, chances, strict=True):
            likeliest = list(ANSWERS.values())[row.index(max(row))]
            comparison.more_specific = "equal" if row[0] == row[1] else likeliest
            comparison.specificity_score = rounded(max(row))

    def has_gold(self, document: Tree) -> bool:
        return any(asked.more_specific is not None for asked, _, _ in comparisons(document))

    def labels(self, documents: Sequence[Tree]) -> list[str]:
        return list(ANSWERS)

    def examples(
        self, document: Tree, labels: Sequence[str], tokenizer: Tokenizer
    ) -> list[Example]:
        answers = list(ANSWERS.values())
        return [
            Example(
                _both_orders(claim, ancestor, tokenizer)[0],
                [answers.index(comparison.more_specific)],
                _combine,
            )
            for comparison, ancestor, claim in comparisons(document)
            if comparison.more_specific is not None
        ]

    def tally(self, gold: Tree, predicted: Tree) -> Counter[str]:
        return count_answers(gold, predicted, "more_specific")

    def summarise(self, tally: Counter[str]) -> dict[str, float]:
        return accuracy_by_distance(tally)


def _both_orders(claim: Claim, other: Claim, tokenizer: Tokenizer) -> tuple[list[TokenIds], bool]:
    forward, shortened = tokenizer.pair(claim.text, other.text)
    return [forward, tokenizer.pair(other.text, claim.text)[0]], shortened


def _combine(outputs: list[Tensor]) -> Tensor:
    """One row of logits for each two outputs."""
    rows = torch.stack(outputs)
    return rows[0::2] + rows[1::2, SWAPPED]
