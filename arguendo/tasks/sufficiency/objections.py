"""An objection for each insufficient verdict: several are drawn, checked and ranked."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import sentencex

from arguendo.document import Text, Verdict
from arguendo.models.generator import GeneratorError, Request
from arguendo.tasks import metrics
from arguendo.tasks.base import Run, Task
from arguendo.tasks.sufficiency import prompts
from arguendo.tasks.sufficiency.argument import Argument, Structure, judged_arguments
from arguendo.tasks.sufficiency.casa import Trace
from arguendo.tasks.sufficiency.drafts import (
    denies_premise,
    is_well_formed,
    stances,
    stems,
)

NO_GOOD_DRAFT = "A verdict has no objection: no draft was good enough, or its argument is too long."
ROUNDS = 3
DRAWS_A_ROUND = 3
MOST_READ_WHOLE = 1000  # Characters.
LEADING_BUT = re.compile(r"^(?:However,|But|Yet) (\w)")


class Objections(Task[Text]):
    name = "objections"
    kind = Text

    def clear(self, document: Text) -> None:
        for verdict in document.verdicts:
            verdict.objection = verdict.objection_provenance = verdict.objection_outdated = None

    def annotate(self, documents: Sequence[Text], run: Run) -> None:
        warning = NO_GOOD_DRAFT
        try:
            for round_ in range(ROUNDS):
                cases = [
                    (verdict, argument, question(document, argument))
                    for document in documents
                    for verdict, argument in _lacking(document)
                    if not argument.is_question
                ]
                self._draw(cases, round_, run)
        except GeneratorError as error:
            warning = f"No objection was written. {error}"
        for document in documents:
            if _lacking(document):
                document.warn(warning)

    def _draw(self, cases: Sequence[tuple[Verdict, Argument, str]], round_: int, run: Run) -> None:
        samples = range(round_ * DRAWS_A_ROUND, (round_ + 1) * DRAWS_A_ROUND)
        requests = [Request(asked, n) for _, _, asked in cases for n in samples]
        drawn = iter(run.models.complete(prompts.OBJECTION, requests, run.adapters.get(self.name)))
        candidates = [
            (verdict, argument, LEADING_BUT.sub(lambda first: first[1].upper(), text))
            for verdict, argument, _ in cases
            for text in [*(next(drawn) for _ in samples), *_from_trace(verdict, argument)]
            if is_well_formed(text, argument)
        ]
        merits = merit([(argument, text) for _, argument, text in candidates], run)
        ranked = sorted(zip(merits, candidates, strict=True), key=lambda pair: -pair[0])
        for value, (verdict, argument, text) in ranked:
            if value and not verdict.objection and not denies_premise(text, argument, run):
                verdict.objection = text

    def has_gold(self, document: Text) -> bool:
        return any(map(is_human_objection, document.verdicts))

    def tally(self, gold: Text, predicted: Text) -> Counter[str]:
        tally: Counter[str] = Counter()
        for wanted, given in zip(gold.verdicts, predicted.verdicts, strict=True):
            if is_human_objection(wanted):
                theirs, ours = (stems(verdict.objection or "") for verdict in (wanted, given))
                tally += metrics.count_matches("words", len(theirs), len(ours), len(theirs & ours))
                tally.update(asked=1, answered=given.objection is not None)
        return tally

    def summarise(self, tally: Counter[str]) -> dict[str, float]:
        return {
            "word F1": metrics.f1(tally, "words"),
            "answered": tally["answered"] / max(tally["asked"], 1),
        }


def question(document: Text, argument: Argument) -> str:
    """What the generator reads: a short text as written, unless a person has marked its spans."""
    whole = len(document.text) <= MOST_READ_WHOLE and Structure(document).passage()
    return " ".join(document.text.split()) if whole else argument.prose


def is_human_objection(verdict: Verdict) -> bool:
    """Written or edited by a person, for the premises as they now stand."""
    origin = verdict.objection_provenance.origin if verdict.objection_provenance else "manual"
    current = verdict.sufficient is False and not verdict.objection_outdated
    return bool(verdict.objection) and current and origin in ("manual", "edited")


def merit(candidates: Sequence[tuple[Argument, str]], run: Run) -> list[float]:
    """How clearly each text opposes its argument; 0 if it does not.

    NLI misses objections that undercut without denying, so the stance adapter has a say too.
    """
    found = stances([(text, argument.prose) for argument, text in candidates], run)
    judgements = run.models.encoder.nli([(text, a.conclusion) for a, text in candidates])
    return [
        stance["con"] + nli["contradiction"] - nli["entailment"]
        if stance["con"] > 0.5 > nli["entailment"]
        else 0.0
        for stance, nli in zip(found, judgements, strict=True)
    ]


def _lacking(document: Text) -> list[tuple[Verdict, Argument]]:
    return [
        (verdict, argument)
        for verdict, argument in judged_arguments(document)
        if verdict.sufficient is False and verdict.objection is None
    ]


def _from_trace(verdict: Verdict, argument: Argument) -> Iterator[str]:
    """CASA's situations that contradict the conclusion, less what restates the premises."""
    premise_stems = stems(argument.grounds)
    for test in Trace.model_validate(verdict.trace).tests if verdict.trace else ():
        for situation in test.situations:
            if situation.vote == "contradiction":
                sentences = sentencex.segment("en", situation.revised)
                yield " ".join(s.strip() for s in sentences if stems(s) - premise_stems)
