"""Rewrite an insufficient argument so that it meets its objection."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from pydantic import BaseModel

from arguendo.document import Text, Verdict
from arguendo.models.generator import Request
from arguendo.names import TaskName
from arguendo.pipeline import Pipeline
from arguendo.tasks.sufficiency import prompts
from arguendo.tasks.sufficiency.argument import Argument, continuing, judged_arguments
from arguendo.tasks.sufficiency.objections import is_well_formed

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
            lines.append("  No rewrite was better.")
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
                for text in _rewrites(pipeline, verdict, argument)
            ]
            rewrites = pipeline.annotate(rewrites, ["spans", "sufficiency"], "argument", adapters)
            better = [text for text in rewrites if _chance(text) > _chance(revision.before)]
            revision.after = max(better, key=_chance, default=None)
    return revisions


def _rewrites(pipeline: Pipeline, verdict: Verdict, argument: Argument) -> list[str]:
    """The generator adds evidence only. Asked for the whole text, it gives in to the objection."""
    if not verdict.objection:
        return []
    question = prompts.argument_and_objection(argument, verdict.objection)
    drawn = pipeline.models.complete(prompts.EVIDENCE, [Request(question, n) for n in range(DRAWS)])
    added = [text for text in dict.fromkeys(drawn) if is_well_formed(text, argument)]
    judgements = pipeline.models.encoder.nli([(text, argument.conclusion) for text in added])
    return [
        " ".join([*argument.premises, text, continuing("Therefore, ", argument.conclusion)])
        for text, judgement in zip(added, judgements, strict=True)
        if judgement["contradiction"] < 0.5
    ]


def _chance(document: Text) -> float:
    return max((verdict.probability or 0.0 for verdict in document.verdicts), default=0.0)
