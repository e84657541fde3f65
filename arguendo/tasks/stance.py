"""Whether a claim supports or opposes its parent, and by parity any ancestor."""

from collections import Counter
from collections.abc import Sequence

import torch

from arguendo.document import Stance as StanceLabel
from arguendo.document import Tree, path_to
from arguendo.models.tokens import Tokenizer
from arguendo.tasks.base import SHORTENED, EncoderTask, Example, Run, rounded
from arguendo.tasks.comparisons import accuracy_by_distance, comparisons, count_answers

LABELS: tuple[StanceLabel, ...] = ("pro", "con", "neither")
NLI_RELATIVES = {"pro": "entailment", "con": "contradiction", "neither": "neutral"}


class Stance(EncoderTask[Tree]):
    """Each edge is encoded once, and serves every path through it."""

    name = "stance"
    kind = Tree
    level = "sequence"

    def clear(self, document: Tree) -> None:
        for comparison in [*document.claims, *document.pairs]:
            comparison.stance = comparison.stance_score = comparison.stance_provenance = None

    def annotate(self, documents: Sequence[Tree], run: Run) -> None:
        adapter, encoder = run.adapter(self.name), run.models.encoder
        inputs = []
        for tree in documents:
            for _, parent, claim in comparisons(tree, edges_only=True):
                ids, shortened = encoder.tokenizer.pair(claim.text, parent.text)
                inputs.append(ids)
                if shortened:
                    tree.warn(SHORTENED.format(task=self.name))
        logits = iter(encoder.run(inputs, adapter, self.level))
        for tree in documents:
            claims = tree.claims_by_id()
            edges = {
                claim.id: (next(logits) / adapter.manifest.temperature).softmax(-1).tolist()
                for claim in tree.claims
                if claim.parent is not None
            }
            for comparison, ancestor, claim in comparisons(tree):
                path = path_to(claim.id, claims, top=ancestor.id)
                chances = _along([edges[step.id] for step in path[1:]])
                comparison.stance = LABELS[chances.index(max(chances))]
                comparison.stance_score = rounded(max(chances))

    def has_gold(self, document: Tree) -> bool:
        return any(comparison.stance for comparison, _, _ in comparisons(document))

    def labels(self, documents: Sequence[Tree]) -> list[str]:
        return list(LABELS)

    def relative(self, output: str) -> str | None:
        return NLI_RELATIVES[output]

    def examples(
        self, document: Tree, labels: Sequence[str], tokenizer: Tokenizer
    ) -> list[Example]:
        answers = {
            (claim.text, parent.text): LABELS.index(comparison.stance)
            for comparison, parent, claim in comparisons(document)
            if comparison.stance and claim.parent == parent.id
        }
        return [
            Example([tokenizer.pair(*texts)[0]], [answer], torch.stack)
            for texts, answer in answers.items()
        ]

    def tally(self, gold: Tree, predicted: Tree) -> Counter[str]:
        return count_answers(gold, predicted, "stance")

    def summarise(self, tally: Counter[str]) -> dict[str, float]:
        return accuracy_by_distance(tally)


def _along(edges: Sequence[Sequence[float]]) -> list[float]:
    """The chances of `LABELS` at the end of a path, where two cons make a pro."""
    pro, con = 1.0, 0.0
    for edge_pro, edge_con, _ in edges:
        pro, con = pro * edge_pro + con * edge_con, pro * edge_con + con * edge_pro
    # A long path is not irrelevant merely because it has many chances to be.
    neither = max(edge[2] for edge in edges)
    scale = (1 - neither) / max(pro + con, 1e-9)
    return [pro * scale, con * scale, neither]
