"""Link each span to the one that it supports or attacks, with no cycles."""

from collections import Counter
from collections.abc import Sequence

import torch
from scipy.cluster.hierarchy import DisjointSet
from torch import Tensor

from arguendo.document import Relation, Span, Text
from arguendo.models.tokens import Tokenizer
from arguendo.names import ATTACKS, CONCLUSION, PREMISE, SUPPORTS
from arguendo.tasks import metrics
from arguendo.tasks.base import NO_TARGET, EncoderTask, Example, Run, rounded
from arguendo.tasks.link_scores import Layout, output_names
from arguendo.tasks.windowed import locate, token_outputs


class Relations(EncoderTask[Text]):
    name = "relations"
    kind = Text
    level = "token"

    def clear(self, document: Text) -> None:
        document.relations = []

    def annotate(self, documents: Sequence[Text], run: Run) -> None:
        adapter, encoder = run.adapter(self.name), run.encoder(self.name)
        own_spans = "spans" in run.tasks and CONCLUSION in run.adapter("spans").manifest.labels
        linkable = [document for document in documents if len(document.spans) > 1]
        for document, tokens, outputs in token_outputs(linkable, encoder, adapter):
            if len(located := locate(document, tokens)) < 2:
                continue
            spans, units = zip(*located, strict=True)
            layout = Layout.of(document.text, tokens, encoder.tokenizer.separator, units)
            logits = layout.logits(outputs) / adapter.manifest.temperature
            _apply_roles(logits, spans, conclusions_are_roots=own_spans)
            document.relations = _decode(logits.softmax(-1), layout, spans, adapter.manifest.labels)
            if own_spans and run.template != "argument":
                _promote_supported_premises(document)

    def has_gold(self, document: Text) -> bool:
        return bool(document.relations)

    def labels(self, documents: Sequence[Text]) -> list[str]:
        found = {relation.label for document in documents for relation in document.relations}
        return sorted(found | {SUPPORTS, ATTACKS})

    def outputs(self, labels: Sequence[str]) -> list[str]:
        return output_names(labels)

    def examples(
        self, document: Text, labels: Sequence[str], tokenizer: Tokenizer
    ) -> list[Example]:
        tokens = tokenizer.text(document.text)
        located = locate(document, tokens)
        examples = []
        for window in tokenizer.windows(len(tokens.ids)):
            inside = [(s, unit) for s, unit in located if unit[0] in window and unit[-1] in window]
            if len(inside) < 2:
                continue
            spans, units = zip(*inside, strict=True)
            layout = Layout.of(document.text, tokens, tokenizer.separator, units)
            layout.units = [range(u.start - window.start, u.stop - window.start) for u in units]
            examples.append(
                Example(
                    [tokenizer.wrap(tokens.ids[window.start : window.stop])],
                    _targets(document.relations, spans, layout, labels),
                    lambda outputs, layout=layout: layout.logits(outputs[0]),  # type: ignore[misc]
                )
            )
        return examples

    def tally(self, gold: Text, predicted: Text) -> Counter[str]:
        tally: Counter[str] = Counter()
        wanted = {(link.source, link.target, link.label) for link in gold.relations}
        for name, overlap in (("exact", 1.0), ("half", 0.5)):
            ids = {k: s.id for k, s in metrics.align(gold.spans, predicted.spans, overlap).items()}
            found = {(ids.get(r.source), ids.get(r.target), r.label) for r in predicted.relations}
            tally += metrics.count_matches(
                name, len(wanted), len(predicted.relations), len(wanted & found)
            )
        return tally

    def summarise(self, tally: Counter[str]) -> dict[str, float]:
        return {"F1": metrics.f1(tally, "exact"), "F1 at half overlap": metrics.f1(tally, "half")}


def _targets(
    relations: Sequence[Relation], spans: Sequence[Span], layout: Layout, labels: Sequence[str]
) -> list[int]:
    """Each span's right choice: its nearest target, if that can be seen from here."""
    index = {span.id: number for number, span in enumerate(spans)}
    targets = [0] * len(spans)
    links = [link for link in relations if link.source in index]
    links.sort(key=lambda link: -abs(index.get(link.target, 10**6) - index[link.source]))
    for link in links:
        source, target = index[link.source], index.get(link.target, index[link.source])
        choice = layout.choice(source, target, labels.index(link.label), len(labels))
        targets[source] = choice or NO_TARGET
    return targets


def _apply_roles(logits: Tensor, spans: Sequence[Span], conclusions_are_roots: bool) -> None:
    """A premise serves something, and so does not stand alone."""
    labels = [span.label for span in spans]
    if set(labels) == {PREMISE}:
        return
    two_levels = set(labels) == {PREMISE, CONCLUSION}
    sole = labels.count(CONCLUSION) == 1
    shifts = {PREMISE: -20}
    if two_levels and (sole or conclusions_are_roots):
        shifts[CONCLUSION] = 20 if sole else 1
    logits[:, 0] += torch.tensor([shifts.get(label, 0) for label in labels])


def _decode(
    chances: Tensor, layout: Layout, spans: Sequence[Span], labels: Sequence[str]
) -> list[Relation]:
    """Take the likeliest targets first, and pass over any that would close a cycle."""
    by_label = chances[:, 1:].unflatten(1, (-1, len(labels)))
    by_target = torch.cat([chances[:, :1], by_label.sum(-1)], dim=1)
    scores, likeliest = (part.tolist() for part in by_label.max(-1))
    trees = DisjointSet(range(len(spans)))
    links: dict[int, Relation | None] = {}
    for cell in by_target.flatten().argsort(descending=True, stable=True).tolist():
        source, column = divmod(cell, by_target.shape[1])
        if len(links) == len(spans):
            break
        if source in links:
            continue
        if column == 0:
            links[source] = None
            continue
        target = layout.target(source, column - 1)
        if target in trees and trees.merge(source, target):
            links[source] = Relation(
                source=spans[source].id,
                target=spans[target].id,
                label=labels[likeliest[source][column - 1]],
                score=rounded(scores[source][column - 1]),
            )
    return [link for _, link in sorted(links.items()) if link]


def _promote_supported_premises(document: Text) -> None:
    supported = {link.target for link in document.relations if link.label == SUPPORTS}
    for span in document.spans:
        if span.label == PREMISE and span.id in supported:
            span.label = CONCLUSION
