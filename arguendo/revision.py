"""Rewrite an insufficient argument so that it meets its objection."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from pydantic import BaseModel

from arguendo.document import Text, Verdict
from arguendo.models.generator import Request
from arguendo.names import TaskName
from arguendo.pipeline import Pipeline
from arguendo.tasks.sufficiency import prompts
from arguendo.tasks.sufficiency.argument import Argument, judged_arguments

DRAWS = 3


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
            lines.append("  No rewrite was both better and faithful.")
        return "\n".join(lines)


def revise(
    pipeline: Pipeline, documents: Iterable[Text], adapters: Mapping[TaskName, Path] | None = None
) -> list[Revision]:
    judged = pipeline.annotate(
        documents, ["spans", "sufficiency", "objections"], "argument", adapters
    )
    revisions = [Revision(before=document) for document in judged]
    for revision in revisions:
        for verdict, argument in judged_arguments(revision.before):
            rewrites = [
                Text(id=revision.before.id, text=text)
                for text in _faithful_rewrites(pipeline, verdict, argument)
            ]
            rewrites = pipeline.annotate(rewrites, ["spans", "sufficiency"], "argument", adapters)
            better = [text for text in rewrites if _chance(text) > _chance(revision.before)]
            revision.after = max(better, key=_chance, default=None)
    return revisions


def _faithful_rewrites(pipeline: Pipeline, verdict: Verdict, argument: Argument) -> list[str]:
    """Rewrites that still state the conclusion and the premises."""
    if not verdict.objection:
        return []
    question = prompts.argument_and_objection(argument, verdict.objection)
    drawn = pipeline.models.complete(prompts.REWRITE, [Request(question, n) for n in range(DRAWS)])
    content = [*argument.premises, argument.conclusion]
    return [
        text
        for text in dict.fromkeys(filter(None, drawn))
        if all(
            judgement["entailment"] > 0.5
            for judgement in pipeline.models.encoder.nli([(text, claim) for claim in content])
        )
    ]


def _chance(document: Text) -> float:
    return max((verdict.probability or 0.0 for verdict in document.verdicts), default=0.0)
