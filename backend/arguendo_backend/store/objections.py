"""Objections are slow to write, so they outlive a version as long as their argument does."""

import json

from arguendo.document import Text, Verdict
from arguendo.settings import ModelSettings
from arguendo.tasks.sufficiency.argument import Structure
from arguendo.tasks.sufficiency.objections import question
from arguendo_backend.store import versions
from arguendo_backend.store.database import digest
from arguendo_backend.store.suggestions import Suggestion


def reuse(suggestion: Suggestion, models: ModelSettings) -> list[Verdict]:
    """Fill in the objections that were written before. Returns the verdicts that need one."""
    assert isinstance(suggestion.document, Text)
    unknown = []
    for verdict in (v for v in suggestion.document.verdicts if v.sufficient is False):
        kept = suggestion.project.value(
            "select objection from objections where project = :project and argument = :argument",
            argument=_argument(suggestion, verdict, models),
        )
        if kept is None:
            unknown.append(verdict)
        else:
            verdict.objection = json.loads(kept)
    return unknown


def keep(suggestion: Suggestion, verdict: Verdict, models: ModelSettings) -> None:
    suggestion.project.execute(
        "insert or replace into objections values (:project, :argument, :objection)",
        argument=_argument(suggestion, verdict, models),
        objection=json.dumps(verdict.objection),
    )


def _argument(suggestion: Suggestion, verdict: Verdict, models: ModelSettings) -> str:
    text = suggestion.document
    assert isinstance(text, Text)
    asked = question(text, Structure(text).argument(verdict.conclusion))
    adapter = versions.manifest(suggestion.project, suggestion.version).get("objections")
    return digest([asked, models.generator, models.generator_url, models.seed, adapter])
