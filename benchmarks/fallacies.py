"""Sufficiency verdicts, as shipped, on sets of arguments with and without fallacies."""

from itertools import compress
from pathlib import Path

from arguendo.pipeline import Pipeline
from arguendo_training.evaluation import score
from benchmarks import baselines
from benchmarks.arguments import load, with_probabilities
from benchmarks.tables import print_table

MEASURES = ["macro-F1", "accuracy", "mean confidence", "calibration error"]


def main(folder: Path, sets: str = "LFD,Climate", sample: int | None = None) -> None:
    """Score sets under the folder. Also MAFALDA, CoCoLoFa, Argotario and Essays can be named."""
    pipeline = Pipeline()
    for name in sets.split(","):
        gold = load(folder, name, sample)
        predicted = pipeline.annotate(gold, ["spans", "sufficiency"], "argument")
        arguments = baselines.arguments_of(predicted)
        by_nli = baselines.direct_nli(arguments, pipeline.models)
        methods = {
            f"Arguendo, {pipeline.models.settings.verdict}": predicted,
            "Direct NLI": with_probabilities(gold, by_nli),
        }
        scores = {method: score("sufficiency", gold, found) for method, found in methods.items()}
        argued = [bool(argument.premises) for argument in arguments]
        scores[f"Arguendo, on the {sum(argued)} in which it finds a premise"] = score(
            "sufficiency", [*compress(gold, argued)], [*compress(predicted, argued)]
        )
        print_table(
            [f"{name}, {len(gold)} arguments", *MEASURES],
            *([method, *map(found.describe, MEASURES)] for method, found in scores.items()),
        )
