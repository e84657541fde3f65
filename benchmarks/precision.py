"""How far the default precision, or ARGUENDO_PRECISION, strays from float32."""

from pathlib import Path

from arguendo import ModelSettings
from arguendo.names import TASK_NAMES
from arguendo.pipeline import Pipeline
from arguendo_exports import read
from arguendo_training.evaluation import score
from arguendo_training.gold import labelled_for, trusted
from benchmarks.tables import print_table


def main(files: list[Path]) -> None:
    """Score the quick labels against float32's, and both against the labels in the files."""
    gold = trusted(read(files))
    tasks = [task for task in TASK_NAMES if task != "objections"]
    blank = [document.unlabelled() for document in gold]
    exact = Pipeline(ModelSettings(precision="float32")).annotate(blank, tasks)
    pipeline = Pipeline()
    fast = pipeline.annotate(blank, tasks)
    precision = pipeline.models.encoder.hardware.precision
    rows = []
    for task in tasks:
        cells = []
        for reference, predicted in (exact, fast), (gold, exact), (gold, fast):
            pairs = [p for p in zip(reference, predicted, strict=True) if labelled_for(task, p[:1])]
            found = score(task, *zip(*pairs, strict=True)) if pairs else None
            cells.append(f"{100 * found.headline:.1f}" if found else "")
        rows.append([task, *cells])
    print_table(["Task", "Agreement", "Quality in float32", f"Quality in {precision}"], *rows)
