"""Whether a claim supports or opposes an ancestor."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

import torch

from arguendo.document import Claim, Tree, path_to
from arguendo.document import Stance as StanceLabel
from arguendo.models.lora import Adapter
from arguendo.models.tokens import TokenIds, Tokenizer
from arguendo.names import StanceModel
from arguendo.tasks.base import SHORTENED, EncoderTask, Example, Run, rounded
from arguendo.tasks.comparisons import accuracy_by_distance, comparisons, count_answers

LABELS: tuple[StanceLabel, ...] = ("pro", "con", "neither")
NLI_RELATIVES = {"pro": "entailment", "con": "contradiction", "neither": "neutral"}
EDGE_FEATURES = 29  # With an edge's own logits, the vector that the hierarchical model reads.
FARTHEST = 4  # Of the ancestors that a tree's edges teach a model of whole paths about.


class Stance(EncoderTask[Tree]):
    """`parity` and `hierarchical` encode each edge once, for every path through it.

    `pair` reads the two ends of a path alone, and `flat` the whole path as one input.
    """

    name = "stance"
    kind = Tree
    level = "sequence"

    def __init__(self, stance_model: StanceModel = "parity") -> None:
        self.stance_model = stance_model  # The one to train. An adapter knows its own.

    def clear(self, document: Tree) -> None:
        for comparison in document.answers:
            comparison.stance = comparison.stance_score = comparison.stance_provenance = None

    def annotate(self, documents: Sequence[Tree], run: Run) -> None:
        adapter, encoder = run.adapter(self.name), run.encoder(self.name)
        model = adapter.manifest.stance_model or "parity"
        questions, inputs = [], []
        for tree in documents:
            claims = tree.claims_by_id()
            for comparison, ancestor, claim in comparisons(tree):
                path = path_to(claim.id, claims, top=ancestor.id)
                own, shortened = _inputs(path, model, encoder.tokenizer)
                questions.append((comparison, len(own)))
                inputs += own
                if shortened:
                    tree.warn(SHORTENED.format(task=self.name))
        if not inputs:
            return
        outputs = torch.stack(encoder.run(inputs, adapter, self.level))
        answers = _chances(outputs, [count for _, count in questions], adapter)
        for (comparison, _), chances in zip(questions, answers, strict=True):
            comparison.stance = LABELS[chances.index(max(chances))]
            comparison.stance_score = rounded(max(chances))

    def has_gold(self, document: Tree) -> bool:
        return any(comparison.stance for comparison, _, _ in comparisons(document))

    def labels(self, documents: Sequence[Tree]) -> list[str]:
        return list(LABELS)

    def outputs(self, labels: Sequence[str]) -> list[str]:
        features = EDGE_FEATURES if self.stance_model == "hierarchical" else 0
        return [*labels, *(f"feature {number}" for number in range(features))]

    def notes(self) -> dict[str, object]:
        return {"stance_model": self.stance_model}

    def relative(self, output: str) -> str | None:
        return NLI_RELATIVES.get(output)

    def examples(
        self, document: Tree, labels: Sequence[str], tokenizer: Tokenizer
    ) -> list[Example]:
        answers = {
            tuple(_inputs(path, self.stance_model, tokenizer)[0]): LABELS.index(stance)
            for path, stance in _labelled_paths(document)
            if len(path) == 2 or self.stance_model != "parity"
        }
        return [Example(list(inputs), [answer], torch.stack) for inputs, answer in answers.items()]

    def tally(self, gold: Tree, predicted: Tree) -> Counter[str]:
        return count_answers(gold, predicted, "stance")

    def summarise(self, tally: Counter[str]) -> dict[str, float]:
        return accuracy_by_distance(tally)


def _inputs(
    path: Sequence[Claim], model: StanceModel, tokenizer: Tokenizer
) -> tuple[list[TokenIds], bool]:
    """What the encoder reads of a path from an ancestor down, and whether it was shortened."""
    upward = [claim.text for claim in reversed(path)]
    match model:
        case "pair":
            encoded = [tokenizer.pair(upward[0], upward[-1])]
        case "flat":
            encoded = [tokenizer.pair(*upward)]
        case _:
            encoded = [tokenizer.pair(*edge) for edge in pairwise(upward)]
    return [ids for ids, _ in encoded], any(shortened for _, shortened in encoded)


def _labelled_paths(tree: Tree) -> Iterator[tuple[list[Claim], StanceLabel]]:
    """Those that parity labels, unless the tree labels pairs itself, and then the given ones."""
    claims = tree.claims_by_id()
    if not any(pair.stance for pair in tree.pairs):
        for claim in tree.claims:
            path, cons = [claim], 0
            while len(path) <= FARTHEST and path[0].parent and path[0].stance in ("pro", "con"):
                cons += path[0].stance == "con"
                path = [claims[path[0].parent], *path]
                yield path, LABELS[cons % 2]
    for comparison, ancestor, claim in comparisons(tree):
        if comparison.stance:
            yield path_to(claim.id, claims, top=ancestor.id), comparison.stance


def _chances(outputs: torch.Tensor, counts: list[int], adapter: Adapter) -> list[list[float]]:
    """The chances of `LABELS` for paths that each have the next `count` outputs."""
    if adapter.path_reader:
        logits = torch.cat([adapter.path_reader(edges) for edges in outputs.split(counts)])
        return list(adapter.chances(logits).tolist())
    rows = iter(adapter.chances(outputs).tolist())
    return [_along(list(islice(rows, count))) for count in counts]


def _along(edges: Sequence[Sequence[float]]) -> list[float]:
    """The chances of `LABELS` at the end of a path, where two cons make a pro."""
    pro, con = 1.0, 0.0
    for edge_pro, edge_con, _ in edges:
        pro, con = pro * edge_pro + con * edge_con, pro * edge_con + con * edge_pro
    # A long path is not irrelevant merely because it has many chances to be.
    neither = max(edge[2] for edge in edges)
    scale = (1 - neither) / max(pro + con, 1e-9)
    return [pro * scale, con * scale, neither]
