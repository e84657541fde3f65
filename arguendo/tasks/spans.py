"""Find premises and conclusions, or whatever other units the training data marks."""

import math
from collections import Counter
from collections.abc import Sequence
from operator import itemgetter

import torch
from torch import Tensor

from arguendo.document import Span, Text
from arguendo.errors import ArguendoError
from arguendo.models.tokens import TokenizedText, Tokenizer, means
from arguendo.names import CONCLUSION, PREMISE, is_conclusion
from arguendo.tasks import metrics
from arguendo.tasks.base import EncoderTask, Example, Run, rounded
from arguendo.tasks.windowed import overlapping, token_outputs

# The head has one row for OUTSIDE, then a BEGIN and an INSIDE row for each label.
OUTSIDE, BEGIN, INSIDE = range(3)


class Spans(EncoderTask[Text]):
    """A tagger. It marks an intermediate conclusion as the premise that it also is.

    Its Conclusions are thus the main ones, and the links then show which premises are supported.
    """

    name = "spans"
    kind = Text
    level = "token"

    def clear(self, document: Text) -> None:
        document.spans, document.relations, document.verdicts = [], [], []
        document.argumentative = None

    def annotate(self, documents: Sequence[Text], run: Run) -> None:
        adapter, encoder = run.adapter(self.name), run.encoder(self.name)
        labels = adapter.manifest.labels
        for document, tokens, logits in token_outputs(documents, encoder, adapter):
            tags = adapter.chances(logits)
            units = _segment(document.text, tokens, tags, at_least_one=run.template == "argument")
            if not units:
                continue
            # One row a unit, and one column a label.
            chances = means(tags, units)[:, 1:].unflatten(1, (-1, 2)).sum(2)
            names = [labels[index] for index in chances.argmax(1).tolist()]
            scores = chances.amax(1)
            if CONCLUSION in labels and (run.template == "argument" or set(names) == {PREMISE}):
                concluding = chances[:, labels.index(CONCLUSION)]
                main = int(concluding.argmax())
                names = [PREMISE if name == CONCLUSION else name for name in names]
                names[main], scores[main] = CONCLUSION, concluding[main]
            document.spans = [
                Span(
                    id=f"s{number}",
                    start=tokens.starts[unit[0]],
                    end=tokens.ends[unit[-1]],
                    label=name,
                    score=rounded(score),
                )
                for number, (unit, name, score) in enumerate(
                    zip(units, names, scores.tolist(), strict=True), start=1
                )
            ]

    def has_gold(self, document: Text) -> bool:
        return bool(document.spans) or document.argumentative is False

    def labels(self, documents: Sequence[Text]) -> list[str]:
        return sorted({label for document in documents for label in _roles(document).values()})

    def outputs(self, labels: Sequence[str]) -> list[str]:
        return ["O", *(f"{position}-{label}" for label in labels for position in "BI")]

    def relative(self, output: str) -> str | None:
        return output[:2] + (CONCLUSION if is_conclusion(output[2:]) else PREMISE)

    def examples(
        self, document: Text, labels: Sequence[str], tokenizer: Tokenizer
    ) -> list[Example]:
        if clash := overlapping(document):
            raise ArguendoError(
                f"Spans {' and '.join(clash)} of document {document.id} overlap, and the span "
                "model gives each word one label. Shorten or remove one of them."
            )
        tokens = tokenizer.text(document.text)
        tags = [OUTSIDE] * len(tokens.ids)
        roles = _roles(document)
        for span in document.spans:
            for piece in span.pieces:
                for offset, token in enumerate(tokens.covering(*piece)):
                    tags[token] = 2 * labels.index(roles[span.id]) + (INSIDE if offset else BEGIN)
        parts = [slice(window.start, window.stop) for window in tokenizer.windows(len(tags))]
        return [
            Example([tokenizer.wrap(tokens.ids[p])], tags[p], itemgetter(0)) for p in parts if tags
        ]

    def tally(self, gold: Text, predicted: Text) -> Counter[str]:
        tally: Counter[str] = Counter()
        for label in {span.label for span in [*gold.spans, *predicted.spans]}:
            wanted, found = ([s for s in d.spans if s.label == label] for d in (gold, predicted))
            for name, overlap in (("exact", 1.0), (f"half {label}", 0.5)):
                matched = len(metrics.align(wanted, found, overlap))
                tally += metrics.count_matches(name, len(wanted), len(found), matched)
        return tally

    def summarise(self, tally: Counter[str]) -> dict[str, float]:
        by_label = metrics.f1_by_suffix(tally, "half ")
        return {
            "exact F1": metrics.f1(tally, "exact"),
            "mean F1 at half overlap": metrics.mean(list(by_label.values())),
            **{f"{label} F1 at half overlap": score for label, score in by_label.items()},
        }


def _roles(document: Text) -> dict[str, str]:
    """The label that the tagger should give each span."""
    ours = {span.id for span in document.spans if span.label in (PREMISE, CONCLUSION)}
    # Under a team's own label, such as MajorClaim, a Conclusion is a level of its own.
    serving = {link.source for link in document.relations if link.target in ours}
    return {
        span.id: PREMISE if span.label == CONCLUSION and span.id in serving else span.label
        for span in document.spans
    }


def _segment(text: str, tokens: TokenizedText, tags: Tensor, at_least_one: bool) -> list[list[int]]:
    """The tokens of each unit. Labels play no part, so doubt about one cannot split a unit."""
    merged = torch.stack([tags[:, 0], tags[:, 1::2].sum(1), tags[:, 2::2].sum(1)], dim=1)
    in_word = [
        start == previous_end and text[start - 1 : start + 1].isalnum()
        for start, previous_end in zip(tokens.starts, [-1, *tokens.ends], strict=False)
    ]
    scores = merged.clamp(min=1e-9).log()
    # Where an argument is promised, staying outside costs more until a unit appears.
    for reluctance in (0, 2, 4, 8, 32) if at_least_one else (0,):
        units: list[list[int]] = []
        costed = (scores - torch.tensor([reluctance, 0, 0])).tolist()
        for token, state in enumerate(_likeliest_states(costed, in_word)):
            if state == BEGIN:
                units.append([])
            if state != OUTSIDE and tokens.starts[token] < tokens.ends[token]:
                units[-1].append(token)
        if units := [unit for unit in units if _has_words(text, tokens, unit)]:
            break
    return units


def _has_words(text: str, tokens: TokenizedText, unit: Sequence[int]) -> bool:
    return any(text[tokens.starts[token] : tokens.ends[token]].isalnum() for token in unit)


def _likeliest_states(scores: Sequence[Sequence[float]], in_word: Sequence[bool]) -> list[int]:
    """Viterbi. A unit has two tokens or more, and neither starts nor ends inside a word."""
    best = [0, -math.inf, -math.inf]
    back = []
    for (outside, begin, inside), glued in zip(scores, in_word, strict=True):
        closed = OUTSIDE if glued or best[OUTSIDE] >= best[INSIDE] else INSIDE
        opened = BEGIN if best[BEGIN] >= best[INSIDE] else INSIDE
        back.append((closed, closed, opened))
        begun = -math.inf if glued else best[closed] + begin
        best = [best[closed] + outside, begun, best[opened] + inside]
    states = [OUTSIDE if best[OUTSIDE] >= best[INSIDE] else INSIDE]
    for pointers in back[:0:-1]:
        states.append(pointers[states[-1]])
    return states[::-1]
