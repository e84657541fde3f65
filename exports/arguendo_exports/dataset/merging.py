"""The merge rule: the adjudicator wins, then the majority. A tie gives no label."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

from arguendo.document import Document, Provenance, Relation, Span, Text, Tree, Verdict
from arguendo_exports.dataset.answers import (
    QUESTIONS,
    Answer,
    comparisons,
    extent,
    is_predicted,
)

T = TypeVar("T")

# Of several equal labels, the one with the most human work in it is kept.
_ORIGINS = ["manual", "edited", "accepted", "derived", "predicted"]


def merge(answers: Sequence[Answer]) -> Document:
    for answer in answers:
        if answer.adjudicates or len(answers) == 1:
            return answer.document
    trees = [answer.document for answer in answers if isinstance(answer.document, Tree)]
    texts = [answer.document for answer in answers if isinstance(answer.document, Text)]
    return _merge_trees(trees) if trees else _merge_texts(texts)


def _majority(votes: Sequence[T], value: Callable[[T], Hashable], voters: int = 0) -> list[T]:
    """The votes for the value that more than half chose, if there is one."""
    by_value = defaultdict(list)
    for vote in votes:
        by_value[value(vote)].append(vote)
    most = max(by_value.values(), key=len, default=[])
    return most if 2 * len(most) > (voters or len(votes)) else []


def _rank(provenance: Provenance | None) -> int:
    return _ORIGINS.index(provenance.origin) if provenance else 0


def _merge_trees(trees: list[Tree]) -> Tree:
    merged = trees[0].unlabelled()
    given = [comparisons(tree) for tree in trees]
    for about, labels in comparisons(merged).items():
        for fields in QUESTIONS.values():
            votes = [[getattr(each[about], f) for f in fields] for each in given if about in each]
            winners = _majority([vote for vote in votes if vote[0] is not None], lambda v: v[0])
            if winners:
                best = min(winners, key=lambda vote: _rank(vote[2]))
                for field, value in zip(fields, best, strict=True):
                    setattr(labels, field, value)
    return merged


def _merge_texts(texts: list[Text]) -> Text:
    merged = texts[0].unlabelled()
    if winners := _majority(texts, lambda text: text.argumentative):
        merged.argumentative = winners[0].argumentative

    # For each annotator: their span's id, and the id of the merged span that it counts for.
    ids: list[dict[str, str]] = [{} for _ in texts]
    for group in _same_spans(texts):
        spans = list(group.values())
        if agreed := _majority(spans, lambda span: span.label, voters=len(texts)):
            best = min(_majority(agreed, extent) or agreed, key=lambda span: _rank(span.provenance))
            merged.spans.append(best.model_copy(update={"id": f"s{len(merged.spans) + 1}"}))
            for voter, span in group.items():
                ids[voter][span.id] = merged.spans[-1].id
        elif 2 * len(spans) >= len(texts):
            merged.warn("A span is left out because its annotators are tied.")
    merged.relations = _merge_relations(texts, ids)
    merged.verdicts = _merge_verdicts(texts, ids)
    return merged


def _same_spans(texts: list[Text]) -> list[dict[int, Span]]:
    """Group spans that mostly overlap, at most one from each annotator, in the text's order."""
    groups: list[dict[int, Span]] = []
    for voter, text in enumerate(texts):
        for span in text.spans:
            fits = [
                (max(_overlap(span, other) for other in group.values()), index)
                for index, group in enumerate(groups)
                if voter not in group
            ]
            overlap, index = max(fits, default=(0, 0))
            if overlap > 0.5:
                groups[index][voter] = span
            else:
                groups.append({voter: span})
    return sorted(groups, key=lambda group: min(map(extent, group.values())))


def _overlap(a: Span, b: Span) -> float:
    shared = min(a.end, b.end) - max(a.start, b.start)
    return shared / (max(a.end, b.end) - min(a.start, b.start))


def _merge_relations(texts: list[Text], ids: list[dict[str, str]]) -> list[Relation]:
    """Everyone who marked both ends of a link has a vote on it."""
    votes: dict[tuple[str, str], dict[int, Relation]] = defaultdict(dict)
    for voter, (text, own) in enumerate(zip(texts, ids, strict=True)):
        for link in text.relations:
            if link.source in own and link.target in own:
                votes[own[link.source], own[link.target]][voter] = link
    relations = []
    for (source, target), links in votes.items():
        voters = sum({source, target} <= set(own.values()) for own in ids)
        if winners := _majority(list(links.values()), lambda link: link.label, voters):
            best = min(winners, key=lambda link: _rank(link.provenance))
            relations.append(best.model_copy(update={"source": source, "target": target}))
    return relations


def _merge_verdicts(texts: list[Text], ids: list[dict[str, str]]) -> list[Verdict]:
    votes: dict[str | None, list[Verdict]] = defaultdict(list)
    for text, own in zip(texts, ids, strict=True):
        for verdict in text.verdicts:
            if verdict.conclusion is None or verdict.conclusion in own:
                votes[own.get(verdict.conclusion or "")].append(verdict)
    merged = (_merge_verdict(conclusion, given) for conclusion, given in votes.items())
    return [verdict for verdict in merged if verdict.sufficient is not None or verdict.objection]


def _merge_verdict(conclusion: str | None, given: list[Verdict]) -> Verdict:
    """Objections are free text, so one is taken from those who gave the winning verdict."""
    judged = [verdict for verdict in given if verdict.sufficient is not None]
    judged = [verdict for verdict in judged if not is_predicted(verdict.provenance)] or judged
    winners = _majority(judged, lambda verdict: verdict.sufficient)
    best = min(winners, key=lambda verdict: _rank(verdict.provenance), default=Verdict())
    objector = min(
        (verdict for verdict in (winners if judged else given) if verdict.objection),
        key=lambda verdict: (bool(verdict.objection_outdated), _rank(verdict.objection_provenance)),
        default=Verdict(),
    )
    objection = {name: value for name, value in objector if name.startswith("objection")}
    return best.model_copy(update={"conclusion": conclusion, **objection})
