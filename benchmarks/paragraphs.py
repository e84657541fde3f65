"""Training on the 1,029 essay paragraphs with sufficiency labels (Stab and Gurevych 2017)."""

from pathlib import Path

from arguendo import Text, Verdict
from arguendo.pipeline import Pipeline
from arguendo_training.evaluation import evaluate
from benchmarks.adapters import trained
from benchmarks.arguments import tab_rows
from benchmarks.tables import print_table


def main(folder: Path, folds: int = 5, epochs: int | None = None) -> None:
    """Train and score on the first official folds."""
    splits = {name: columns for name, *columns in tab_rows(folder / "data-splitting.tsv")}
    texts = {
        f"essay{int(essay):03}_{number}": (text, annotation != "insufficient")
        for essay, number, text, annotation in tab_rows(folder / "data-tokenized.tsv")[1:]
    }
    rows = [["Gurcke et al. 2021", "88.5"]]
    for fold in range(folds):
        documents = [
            Text.model_validate(
                {
                    "id": name,
                    "text": text,
                    "verdicts": [Verdict(sufficient=sufficient)],
                    "split": splits[name][fold].lower(),
                }
            )
            for name, (text, sufficient) in texts.items()
        ]
        test = [document for document in documents if document.split == "test"]
        with trained(documents, ["sufficiency"], epochs) as adapters:
            scores = evaluate(Pipeline(), test, ["sufficiency"], "argument", adapters)
        rows.append([f"Arguendo, fold {fold + 1}", scores["sufficiency"].describe("macro-F1")])
    print_table(["Essay paragraphs", "Macro-F1"], *rows)
