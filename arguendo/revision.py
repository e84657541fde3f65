"""Rewrite an insufficient argument so that it meets its objection.

The generator writes one sentence at a time: more evidence, or a narrower conclusion. Asked for the
whole text, it gives in to the objection and drops the writer's words.
"""

import re
from collections.abc import Iterable, Mapping
from itertools import product
from pathlib import Path

from pydantic import BaseModel

from arguendo.document import Relation, Span, Text
from arguendo.models.generator import GeneratorError, Prompt, Request
from arguendo.names import PREMISE, TaskName
from arguendo.pipeline import Pipeline
from arguendo.tasks.base import Run
from arguendo.tasks.sufficiency import prompts
from arguendo.tasks.sufficiency.argument import Argument, Structure, continuing, judged_arguments
from arguendo.tasks.sufficiency.drafts import is_sentence, is_well_formed, stances

DRAWS = 3
KEPT = 2  # Of each kind of sentence. Every combination of them is judged.
EVIDENCE_OPENING = " After all, "
NEW_OPENING = re.compile(r"([A-Z][a-z]+),? [a-z]")
GIVING_IN = re.compile(r"^(While|Although|However)\b|, (but|though|although)\b")


class Revision(BaseModel):
    """`after` is the rewrite with its own verdict, or None if none was needed or any good."""

    before: Text
    after: Text | None = None

    def describe(self) -> str:
        lines = [self.before.id]
        for name, document in (("Before", self.before), ("After", self.after)):
            for verdict in document.verdicts if document else ():
                assert document
                judgement = "sufficient" if verdict.sufficient else "insufficient"
                lines.append(f"  {name} ({judgement}, {verdict.probability:.2f}): {document.text}")
                if verdict.objection:
                    lines.append(f"  Objection: {verdict.objection}")
        if not self.after and any(not verdict.sufficient for verdict in self.before.verdicts):
            lines.append("  No rewrite was better.")
        return "\n".join(lines)


def revise(
    pipeline: Pipeline, documents: Iterable[Text], adapters: Mapping[TaskName, Path] | None = None
) -> list[Revision]:
    """A text that comes with one marked conclusion keeps its spans."""
    marked = [
        text
        if len(Structure(text).conclusions) == 1
        else pipeline.annotate([text], ["spans"], "argument", adapters)[0]
        for text in documents
    ]
    judged = pipeline.annotate(marked, ["sufficiency", "objections"], "argument", adapters)
    revisions = [Revision(before=document) for document in judged]
    for revision in revisions:
        try:
            rewrites = _rewrites(revision.before, Run(pipeline.models, ()))
            rewrites = pipeline.annotate(rewrites, ["sufficiency"], "argument", adapters)
        except GeneratorError as error:
            revision.before.warn(f"Nothing was rewritten. {error}")
            continue
        better = [text for text in rewrites if _chance(text) > _chance(revision.before)]
        # The smallest change that suffices, or else the one that comes nearest.
        sufficient = (text for text in better if text.verdicts[0].sufficient)
        revision.after = next(sufficient, max(better, key=_chance, default=None))
    return revisions


def _rewrites(document: Text, run: Run) -> list[Text]:
    """Those that keep the conclusion come first."""
    rewrites = []
    for verdict, argument in judged_arguments(document):
        if verdict.objection and verdict.conclusion:
            question = prompts.evidence(argument, verdict.objection)
            findings = _in_favour(prompts.EVIDENCE, question, argument, run)
            evidence = [text for text in findings if is_well_formed(text, argument)]
            question = prompts.narrower_claim(argument)
            claims = _in_favour(prompts.NARROWER_CLAIM, question, argument, run)
            rewrites += [
                _rewritten(document, verdict.conclusion, claim, sentence)
                for claim, sentence in product([None, *claims[:KEPT]], [None, *evidence[:KEPT]])
                if claim or sentence
            ]
    return rewrites


def _in_favour(prompt: Prompt, question: str, argument: Argument, run: Run) -> list[str]:
    """The drafts that stay on the writer's side, those most clearly for the conclusion first."""
    drawn = run.models.complete(prompt, [Request(question, n) for n in range(DRAWS)])
    drafts = [
        text
        for text in dict.fromkeys(drawn)
        if is_sentence(text) and text != argument.conclusion and not GIVING_IN.search(text)
    ]
    found = stances([(text, argument.conclusion) for text in drafts], run)
    support = {text: stance["pro"] for text, stance in zip(drafts, found, strict=True)}
    return sorted((text for text in drafts if support[text] > 0.5), key=lambda t: -support[t])


def _rewritten(original: Text, conclusion: str, claim: str | None, evidence: str | None) -> Text:
    """The writer's own text, with another conclusion, one more premise, or both."""
    text = original.unlabelled()
    text.spans = [span.model_copy() for span in original.spans]
    text.relations = list(original.relations)
    target = next(span for span in text.spans if span.id == conclusion)
    if claim:
        words = claim if text.text[target.start].isupper() else _run_on(claim, original.text)
        _replace(text, target, words if text.words(target).endswith(".") else words.rstrip("."))
    if evidence:
        opening = text.text.rstrip()
        opening += ("." if opening[-1].isalnum() else "") + EVIDENCE_OPENING
        text.text = opening + _run_on(evidence, original.text)
        start, end = len(opening), len(text.text) - 1
        text.spans.append(Span(id="added", start=start, end=end, label=PREMISE, score=target.score))
        if text.relations:
            text.relations.append(Relation(source="added", target=conclusion))
    return text


def _run_on(sentence: str, source: str) -> str:
    """As it reads after "so". A name is in the writer's text, or has a second capital."""
    opening = NEW_OPENING.match(sentence)
    if opening and opening[1] not in source:
        return sentence[0].lower() + sentence[1:]
    return continuing("", sentence)


def _replace(document: Text, target: Span, words: str) -> None:
    start, end = target.start, target.end

    def moved(offset: int) -> int:
        return offset + len(words) - (end - start) if offset >= end else min(offset, start)

    document.text = document.text[:start] + words + document.text[end:]
    target.fragments = None
    for span in document.spans:
        span.start, span.end = moved(span.start), moved(span.end)
        span.fragments = span.fragments and [(moved(a), moved(b)) for a, b in span.fragments]
    document.drop_spans({span.id for span in document.spans if span.start >= span.end})


def _chance(document: Text) -> float:
    return max((verdict.probability or 0.0 for verdict in document.verdicts), default=0.0)
