"""Arguendo beside plain transformers and peft: the same checkpoints, float32, one task a call."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import torch
import transformers
from peft import PeftModel

from arguendo import ModelSettings, Text, Tree
from arguendo.models.adapter import AdapterFiles
from arguendo.pipeline import Pipeline
from arguendo.tasks.comparisons import comparisons
from arguendo_exports import read
from benchmarks.common import print_table


def main(files: list[Path], device: str = "auto") -> None:
    """Time the trees and texts in the files."""
    settings = ModelSettings(device=device)
    documents = list(read(files))
    trees = [document for document in documents if isinstance(document, Tree)]
    texts = [document for document in documents if isinstance(document, Text)]
    pipeline = Pipeline(settings)
    pipeline.load(["spans", "relations", "stance", "specificity"])
    plain = PlainEncoders(settings, pipeline.models.encoder.device)
    rows = []
    if trees:
        edges = [(c.text, p.text) for t in trees for _, p, c in comparisons(t, edges_only=True)]
        ours = partial(pipeline.annotate, trees, ["stance", "specificity"])
        rows.append(_race(f"Stance and specificity, {len(edges)} edges", plain.edges, edges, ours))
    if texts:
        ours_on_texts = partial(pipeline.annotate, texts, ["spans", "relations"])
        rows.append(
            _race(f"Spans and links, {len(texts)} texts", plain.texts, texts, ours_on_texts)
        )
    print_table(["Seconds", "Plain", "Arguendo", "Ratio"], *rows)


class PlainEncoders:
    """Does the forward passes alone, and none of the decoding that Arguendo's times include."""

    def __init__(self, settings: ModelSettings, device: torch.device) -> None:
        self.device = device
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(settings.encoder)
        self.models = {
            task: load_in_plain_peft(settings.starters / task, settings.encoder).to(device)
            for task in ("spans", "relations", "stance", "specificity")
        }

    def edges(self, edges: Sequence[tuple[str, str]]) -> None:
        for claim, parent in edges:
            self._run("stance", [claim], [parent])
            self._run("specificity", [claim, parent], [parent, claim])

    def texts(self, texts: Sequence[Text]) -> None:
        for text in texts:
            for task in ("spans", "relations"):
                self._run(task, [text.text])

    @torch.no_grad()
    def _run(self, task: str, *texts: list[str]) -> None:
        inputs = self.tokenizer(*texts, padding=True, return_tensors="pt").to(self.device)
        self.models[task](**inputs).logits.cpu()


def load_in_plain_peft(folder: Path, encoder: str) -> Any:
    files = AdapterFiles.read(folder)
    by_token = files.config.task_type == "TOKEN_CLS"
    kind = "AutoModelForTokenClassification" if by_token else "AutoModelForSequenceClassification"
    base = getattr(transformers, kind).from_pretrained(
        encoder,
        num_labels=len(files.manifest.outputs),
        ignore_mismatched_sizes=True,
        dtype=torch.float32,
    )
    return PeftModel.from_pretrained(base, folder).eval()


def _race(
    name: str, plain: Callable[[Any], None], work: Sequence[Any], ours: Callable[[], object]
) -> list[str]:
    seconds = []
    for run in (partial(plain, work), ours):
        began = time.perf_counter()
        run()
        seconds.append(time.perf_counter() - began)
    return [name, *(f"{taken:.1f}" for taken in seconds), f"{seconds[0] / seconds[1]:.1f}"]
