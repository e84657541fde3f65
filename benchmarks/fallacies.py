"""Sufficiency verdicts, as shipped, on the two test sets of CASA (Liu et al. 2024)."""

import json
import random
from pathlib import Path

from arguendo import Text, Verdict
from arguendo.pipeline import Pipeline
from arguendo.tasks.sufficiency.argument import judged_arguments
from arguendo_training.evaluation import score
from benchmarks.common import print_table

PUBLISHED = {
    "Bigbench-LFD": {"CASA, Llama2-7B": "73.4", "prompting": "68.6", "direct NLI": "65.5"},
    "Climate": {"CASA, Llama2-7B": "61.2", "prompting": "51.1", "direct NLI": "53.2"},
}
MEASURES = ["macro-F1", "accuracy", "mean confidence", "calibration error"]


def main(folder: Path, sample: int | None = None) -> None:
    """Score the folder's Bigbench-LFD.json and Climate.json. ARGUENDO_VERDICT picks the method."""
    pipeline = Pipeline()
    for name, published in PUBLISHED.items():
        rows = json.loads((folder / f"{name}.json").read_bytes())
        gold = [
            Text(
                id=name,
                text=row["text"],
                verdicts=[Verdict(sufficient=row["reference"] == "Valid")],
            )
            for row in random.Random(0).sample(rows, min(sample or len(rows), len(rows)))
        ]
        predicted = pipeline.annotate(gold, ["spans", "sufficiency"], "argument")
        methods = {
            "Direct NLI, our encoder": _by_nli(predicted, pipeline),
            f"Arguendo, {pipeline.models.settings.verdict}": predicted,
        }
        scores = {method: score("sufficiency", gold, found) for method, found in methods.items()}
        print_table(
            [f"{name}, {len(gold)} arguments", *MEASURES],
            *([f"Paper: {method}", figure] for method, figure in published.items()),
            *([method, *map(found.describe, MEASURES)] for method, found in scores.items()),
        )


def _by_nli(documents: list[Text], pipeline: Pipeline) -> list[Text]:
    """Sufficient if the premises entail the conclusion rather than contradict it."""
    copies = [document.model_copy(deep=True) for document in documents]
    judged = [pair for document in copies for pair in judged_arguments(document)]
    judgements = pipeline.models.encoder.nli([(a.grounds, a.conclusion) for _, a in judged])
    for (verdict, _), nli in zip(judged, judgements, strict=True):
        verdict.probability = nli["entailment"] / (nli["entailment"] + nli["contradiction"])
        verdict.sufficient = verdict.probability > 0.5
    return copies
