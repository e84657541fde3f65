"""Whether NLI or the generator adds anything to the adapter's verdict, on the starter's dev set."""

import random
from pathlib import Path

import numpy as np
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import cross_val_predict

from arguendo import Text
from arguendo.pipeline import Pipeline
from arguendo_training.evaluation import score
from arguendo_training.gold import gold_for
from benchmarks import baselines
from benchmarks.arguments import with_probabilities
from benchmarks.tables import print_table
from recipes.mixes import MIXES, is_dev

COMBINATIONS = [
    ["NLI"],
    ["generator"],
    ["adapter"],
    ["adapter", "NLI"],
    ["adapter", "generator"],
    ["adapter", "NLI", "generator"],
]
SUREST = 1e-4


def main(corpora: Path, sample: int | None = None) -> None:
    """Cross-validate a logistic regression on each combination. CORPORA holds argotario."""
    pipeline = Pipeline()
    dev = [text for text in MIXES["sufficiency"].documents(corpora) if is_dev(text)]
    random.Random(0).shuffle(dev)
    marked = gold_for("sufficiency", dev, pipeline)
    gold = [text for text in marked if isinstance(text, Text) and len(text.verdicts) == 1][:sample]
    predicted = pipeline.annotate(gold, ["sufficiency"], "argument")
    signals = {
        "adapter": [text.verdicts[0].probability or 0.0 for text in predicted],
        "NLI": baselines.direct_nli(baselines.arguments_of(gold), pipeline.models),
        "generator": baselines.prompting(gold, baselines.ZERO_SHOT, pipeline.models),
    }
    truth = [text.verdicts[0].sufficient for text in gold]
    rows = []
    for names in COMBINATIONS:
        features = logit(np.clip([signals[name] for name in names], SUREST, 1 - SUREST)).T
        regression = LogisticRegression()
        chances = cross_val_predict(regression, features, truth, method="predict_proba")[:, 1]
        scores = score("sufficiency", gold, with_probabilities(gold, chances.tolist()))
        fit = (f"{measure(truth, chances):.3f}" for measure in (roc_auc_score, log_loss))
        rows.append([" + ".join(names), scores.describe("macro-F1"), *fit])
    print_table([f"{len(gold)} dev arguments", "Macro-F1", "AUC", "Log loss"], *rows)
