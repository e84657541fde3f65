"""Ten times the text, or ten times the tree."""

from functools import partial
from pathlib import Path

from arguendo import Document, Text, Tree
from arguendo.names import TaskName
from arguendo.pipeline import Pipeline
from arguendo_backend import demo
from arguendo_exports import read
from benchmarks.tables import print_table
from benchmarks.timing import cpu_seconds

QUICK_TASKS: list[TaskName] = ["spans", "relations", "sufficiency", "stance", "specificity"]


def main(files: list[Path], characters: int = 1000, claims: int = 12) -> None:
    """The quick labels for the files' texts joined into one, and for their largest tree."""
    documents = [document.unlabelled() for document in read(files)]
    joined = "\n\n".join(each.text for each in documents if isinstance(each, Text))
    trees = (each.claims for each in documents if isinstance(each, Tree))
    largest = max(trees, key=len, default=[])
    cases: dict[str, list[Document]] = {}
    if len(joined) >= 10 * characters:  # Ten short texts, and the long one that they make.
        starts = range(0, 10 * characters, characters)
        parts = [joined[start : start + characters] for start in starts]
        name = f"Text of {characters:,} characters"
        cases[name] = [Text(id="1", text=text) for text in [*parts, "".join(parts)]]
    if len(largest) > 10 * claims:
        sizes = (claims + 1, 10 * claims + 1)
        cases[f"Tree of {claims} edges"] = [Tree(id="1", claims=largest[:size]) for size in sizes]
    rows = []
    for name, (*small, large) in cases.items():
        seconds = []
        for group in small, [large]:
            pipeline = Pipeline()  # A new one remembers nothing.
            annotate = partial(pipeline.annotate, tasks=QUICK_TASKS)
            annotate(demo.documents("argument" if isinstance(large, Text) else "tree")[:1])
            seconds.append(sum(cpu_seconds(partial(annotate, [d])) for d in group) / len(group))
        rows.append([name, *(f"{s:.2f}" for s in seconds), f"{seconds[1] / seconds[0]:.1f}"])
    print_table(["CPU seconds", "Once", "Ten times as long", "Ratio"], *rows)
