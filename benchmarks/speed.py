"""Arguendo beside the plain baseline, through the library."""

import gc
import random
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from arguendo import Claim, ModelSettings, Text, Tree
from arguendo.models.local_generator import LocalGenerator
from arguendo.names import TaskName
from arguendo.pipeline import Pipeline
from arguendo.tasks.comparisons import comparisons
from arguendo_exports import read
from arguendo_training.evaluation import evaluate
from arguendo_training.loop import TrainingSettings, train
from benchmarks.plain import Edge, PlainEncoders, PlainGenerator, PlainTrainer
from benchmarks.tables import print_table
from benchmarks.timing import seconds

Sample = Annotated[int, typer.Option(help="The plain side is timed on this many items.")]
HEADER = ["Milliseconds each", "Items", "Plain", "Arguendo", "Ratio"]


def labels(files: list[Path], device: str = "auto", sample: Sample = 100) -> None:
    """Time the quick labels of the trees and the texts in the files."""
    pipeline = _pipeline(ModelSettings(device=device))
    pipeline.load(["spans", "relations", "stance", "specificity"])
    plain = PlainEncoders(pipeline.models.settings, pipeline.models.encoder.device)
    documents = list(read(files))
    rows = []
    if trees := [document for document in documents if isinstance(document, Tree)]:
        edges = [(c.text, p.text) for t in trees for _, p, c in comparisons(t, edges_only=True)]
        ours = partial(pipeline.annotate, tasks=["stance", "specificity"])
        ours([_tree(("A warm-up.", "It is not timed."), "pro")])
        times = _plain(plain.edges, edges, sample), seconds(ours, trees) / len(edges)
        rows.append(_row("Stance and specificity, an edge", len(edges), *times))
    if texts := [document for document in documents if isinstance(document, Text)]:
        ours = partial(pipeline.annotate, tasks=["spans", "relations"])
        ours([Text(id="warm-up", text="This is a warm-up, so it is not timed.")])
        times = _plain(plain.texts, texts, sample), seconds(ours, texts) / len(texts)
        rows.append(_row("Spans and links, a text", len(texts), *times))
    print_table(HEADER, *rows)


def casa(files: list[Path], device: str = "auto", sample: Sample = 2) -> None:
    """Time CASA with objections. The plain side has the same prompts, checks and redraws."""
    settings = ModelSettings(device=device, verdict="casa")
    pipeline = _pipeline(settings)
    texts = (document for document in read(files) if isinstance(document, Text))
    arguments = pipeline.annotate(texts, ["spans"], "argument")
    tasks: list[TaskName] = ["sufficiency", "objections"]
    pipeline.load(tasks)
    ours = seconds(partial(pipeline.annotate, tasks=tasks, template="argument"), arguments)

    generator = pipeline.models.generator
    assert isinstance(generator, LocalGenerator), "Unset ARGUENDO_GENERATOR_URL."
    name, place = generator.name, generator.device
    print(f"Arguendo took {ours:.1f} s. On a CPU the plain side takes minutes an argument.")
    del pipeline, generator  # The plain generator alone takes four bytes a weight.
    gc.collect()

    plain = Pipeline(settings.model_copy(update={"precision": "float32"}))
    plain.models.generator = PlainGenerator(name, place)
    plain.load(tasks)
    chosen = arguments[:sample]
    taken = [seconds(plain.annotate, [text], tasks, "argument") for text in chosen]
    times = sum(taken) / len(chosen), ours / len(arguments)
    print_table(HEADER, _row(f"CASA with objections, {name}", len(arguments), *times))


def training(
    files: list[Path], device: str = "auto", edges: int = 160, dev_edges: int = 300, epochs: int = 3
) -> None:
    """Time a new stance adapter to the dev accuracy that the plain side has after its epochs."""
    found: dict[Edge, str] = {
        (claim.text, parent.text): claim.stance
        for tree in read(files)
        if isinstance(tree, Tree)
        for _, parent, claim in comparisons(tree, edges_only=True)
        if claim.stance in ("pro", "con")
    }
    if len(found) < edges + dev_edges:
        raise SystemExit(f"The files hold {len(found)} edges, fewer than --edges and --dev-edges.")
    chosen = random.Random(0).sample(list(found.items()), edges + dev_edges)
    learning, dev = chosen[:edges], chosen[edges:]
    trees, dev_trees = ([_tree(*edge) for edge in part] for part in (learning, dev))
    models, settings = ModelSettings(device=device), TrainingSettings(from_scratch=True)
    encoder = _pipeline(models).models.encoder
    config = encoder.lora_config(settings.rank, "sequence")
    plain = PlainTrainer(encoder.name, config, encoder.device)
    theirs = seconds(plain.train, dict(learning), epochs, settings.learning_rate)
    goal = plain.accuracy(dict(dev))

    rows = [[f"Plain, {epochs}", f"{100 * goal:.1f}", f"{theirs:.1f}"]]
    for count in range(1, epochs + 1):
        settings.epochs = count
        pipeline = Pipeline(models)  # A new one, which has cached nothing.
        pipeline.load(["stance"])
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch) / "stance"
            ours = seconds(train, "stance", trees, [], folder, settings, pipeline)
            scores = evaluate(pipeline, dev_trees, ["stance"], adapters={"stance": folder})
        reached = scores["stance"].headline
        figures = 100 * reached, ours, theirs / ours
        rows.append([f"Arguendo, {count}", *(f"{figure:.1f}" for figure in figures)])
        if reached >= goal:
            break
    print_table([f"Epochs of {edges} edges", "Dev accuracy", "Seconds", "Ratio"], *rows)


def _pipeline(settings: ModelSettings) -> Pipeline:
    pipeline = Pipeline(settings)
    hardware = pipeline.models.encoder.hardware
    print(f"The encoder runs in {hardware.precision} on {hardware.device}.")
    return pipeline


def _tree(edge: Edge, stance: Any) -> Tree:
    claim = Claim(id="2", parent="1", text=edge[0], stance=stance)
    return Tree(id="edge", claims=[Claim(id="1", text=edge[1]), claim])


def _plain(work: Callable[[Any], None], items: Sequence[Any], sample: int) -> float:
    """Seconds an item. One call is like another, so a sample of them will do."""
    chosen = random.Random(0).sample(items, min(sample, len(items)))
    work(chosen[:1])
    return seconds(work, chosen) / len(chosen)


def _row(name: str, count: int, plain: float, ours: float) -> list[str]:
    return [
        name,
        f"{count:,}",
        f"{1000 * plain:,.2f}",
        f"{1000 * ours:,.2f}",
        f"{plain / ours:.1f}",
    ]
