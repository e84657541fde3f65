"""The verdict: do the premises, if true, give enough reason to accept the conclusion?"""

from collections import Counter
from collections.abc import Sequence
from typing import Self

import torch

from arguendo.document import Text, Verdict
from arguendo.models.generator import GeneratorError
from arguendo.models.tokens import TokenIds, Tokenizer
from arguendo.tasks import metrics
from arguendo.tasks.base import SHORTENED, EncoderTask, Example, Run, rounded
from arguendo.tasks.sufficiency import casa
from arguendo.tasks.sufficiency.argument import Argument, Structure, judged_arguments

LABELS = ("insufficient", "sufficient")
NLI_RELATIVES = {"insufficient": "contradiction", "sufficient": "entailment"}
CALIBRATION_BINS = 10
TECHNICAL = "This text is about scientific or technical matters."
MOST_DOUBT = 0.8


class Sufficiency(EncoderTask[Text]):
    name = "sufficiency"
    kind = Text
    level = "sequence"

    def __init__(self, reads_passages: bool = False) -> None:
        self.reads_passages = reads_passages  # How to train. An adapter knows its own way.

    def suited_to(self, documents: Sequence[Text]) -> Self:
        """An adapter that learns from people's spans must be served spans alone."""
        passages = sum(Structure(document).passage() is not None for document in documents)
        return type(self)(reads_passages=2 * passages > len(documents))

    def notes(self) -> dict[str, object]:
        return {"reads_passages": self.reads_passages}

    def clear(self, document: Text) -> None:
        document.verdicts = []

    def annotate(self, documents: Sequence[Text], run: Run) -> None:
        for document in documents:
            conclusions: list[str | None] = [*Structure(document).conclusions]
            if run.template == "argument" and len(conclusions) != 1:
                conclusions = [None]
            document.verdicts = [Verdict(conclusion=conclusion) for conclusion in conclusions]
        self._judge_by_adapter(documents, run)
        if run.models.settings.verdict == "casa":
            self._judge_by_casa(documents, run)

    def _judge_by_adapter(self, documents: Sequence[Text], run: Run) -> None:
        adapter, encoder = run.adapter(self.name), run.encoder(self.name)
        judged, inputs = [], []
        for document in documents:
            passage = Structure(document).passage() if adapter.manifest.reads_passages else None
            for verdict, argument in judged_arguments(document):
                ids, shortened = _input(passage, argument, encoder.tokenizer)
                unmarked = not document.spans and "spans" in run.tasks
                bare = unmarked or (verdict.conclusion is not None and not argument.premises)
                judged.append((verdict, argument, bare))
                inputs.append(ids)
                if shortened:
                    document.warn(SHORTENED.format(task=self.name))
        outputs = encoder.run(inputs, adapter, self.level)
        # A project's own adapter was calibrated in its own field, however technical that is.
        is_starter = self.name not in run.adapters
        doubts = _doubts([a for _, a, _ in judged], run) if is_starter else [0.0] * len(judged)
        for (verdict, _, bare), logits, doubt in zip(judged, outputs, doubts, strict=True):
            chance = float(adapter.chances(logits)[1])
            # A bare claim never suffices. It keeps some chance, as a premise may have been missed.
            verdict.probability = rounded(chance / 2 if bare else chance + doubt * (0.5 - chance))
            verdict.sufficient = verdict.probability > 0.5

    def _judge_by_casa(self, documents: Sequence[Text], run: Run) -> None:
        """Where CASA has nothing to vote on, the adapter's verdict stands."""
        judged = [(d, *pair) for d in documents for pair in judged_arguments(d)]
        try:
            traces = casa.assess([argument for _, _, argument in judged], run.models)
        except GeneratorError as error:
            for document, _, _ in judged:
                document.warn(f"The verdicts are not CASA's. {error}")
            return
        for (document, verdict, _), trace in zip(judged, traces, strict=True):
            verdict.trace = trace.model_dump()
            if trace.probability is None:
                document.warn("CASA had no situation to vote on, so a verdict is the adapter's.")
            else:
                verdict.probability = rounded(trace.probability)
                verdict.sufficient = trace.probability > 0.5

    def has_gold(self, document: Text) -> bool:
        return any(verdict.sufficient is not None for verdict in document.verdicts)

    def labels(self, documents: Sequence[Text]) -> list[str]:
        return list(LABELS)

    def relative(self, output: str) -> str | None:
        return NLI_RELATIVES[output]

    def examples(
        self, document: Text, labels: Sequence[str], tokenizer: Tokenizer
    ) -> list[Example]:
        passage = Structure(document).passage() if self.reads_passages else None
        return [
            Example(
                [_input(passage, argument, tokenizer)[0]], [int(verdict.sufficient)], torch.stack
            )
            for verdict, argument in judged_arguments(document)
            if verdict.sufficient is not None
        ]

    def tally(self, gold: Text, predicted: Text) -> Counter[str]:
        given = {verdict.conclusion: verdict for verdict in predicted.verdicts}
        if len(given) == 1:
            given[None] = predicted.verdicts[0]
        tally: Counter[str] = Counter()
        for wanted in gold.verdicts:
            if wanted.sufficient is None:
                continue
            verdict = given.get(wanted.conclusion) or given.get(None) or Verdict()
            right = verdict.sufficient == wanted.sufficient
            tally.update(asked=1, right=right)
            for label, answer in zip(LABELS, (False, True), strict=True):
                is_gold, is_given = wanted.sufficient is answer, verdict.sufficient is answer
                tally.update(
                    metrics.count_matches(f"class {label}", is_gold, is_given, is_gold * right)
                )
            if verdict.probability is not None:
                # Tallies are whole numbers, so confidence is counted in thousandths.
                confidence = round(1000 * max(verdict.probability, 1 - verdict.probability))
                level = min(confidence * CALIBRATION_BINS // 1000, CALIBRATION_BINS - 1)
                tally.update({f"confidence {level}": confidence, f"right {level}": right})
        return tally

    def summarise(self, tally: Counter[str]) -> dict[str, float]:
        asked, levels = max(tally["asked"], 1), range(CALIBRATION_BINS)
        gaps = (abs(tally[f"confidence {n}"] / 1000 - tally[f"right {n}"]) for n in levels)
        return {
            "macro-F1": metrics.mean(list(metrics.f1_by_suffix(tally, "class ").values())),
            "accuracy": tally["right"] / asked,
            "mean confidence": sum(tally[f"confidence {n}"] for n in levels) / 1000 / asked,
            "calibration error": sum(gaps) / asked,
        }


def _doubts(arguments: Sequence[Argument], run: Run) -> list[float]:
    """How far toward even odds each verdict moves, because judging it may take an expert.

    Only the first premise is read, so that further ones cannot weaken a verdict.
    """
    topics = [" ".join([*argument.premises[:1], argument.conclusion]) for argument in arguments]
    found = run.models.encoder.nli([(topic, TECHNICAL) for topic in topics])
    return [MOST_DOUBT * nli["entailment"] ** 2 for nli in found]


def _input(passage: str | None, argument: Argument, tokenizer: Tokenizer) -> tuple[TokenIds, bool]:
    """What the adapter reads, and whether that had to be shortened."""
    if passage:
        ids, shortened = tokenizer.pair(passage, argument.conclusion)
        if not shortened:
            return ids, False
    return tokenizer.pair(argument.grounds, argument.conclusion)
