"""The same work through the library, the command line and HTTP, on a small and a large input."""

import gc
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count
from pathlib import Path

import httpx

from arguendo import Document, Text, Tree
from arguendo.names import TaskName, with_prerequisites
from arguendo.pipeline import Pipeline
from arguendo_backend import demo
from arguendo_backend.store import registry, suggestions, tasks
from arguendo_exports import read, write
from arguendo_label_config import Schema, load_template, to_tasks
from benchmarks.deployment import ARGUENDO, SPANS_AND_LINKS, served
from benchmarks.tables import print_table
from benchmarks.timing import seconds

Inputs = Sequence[Sequence[Document]]
WARM_UP_DOCUMENTS = 3


def main(files: list[Path], arguments: Path | None = None) -> None:
    """Time the files' texts and trees, and the short texts in --arguments: one, and the others.

    The library and the backend have their models loaded, and the command starts from nothing.
    """
    documents = [document.unlabelled() for document in read(files)]
    texts, trees = ([d for d in documents if isinstance(d, kind)] for kind in (Text, Tree))
    short = [document.unlabelled() for document in (read([arguments]) if arguments else ())]
    for name, config, chosen in [
        ("Spans and links", SPANS_AND_LINKS, texts),
        ("Stance and specificity", load_template("tree").config, trees),
        ("Verdicts and objections", load_template("argument").config, short),
    ]:
        if not chosen:
            continue
        schema, inputs = Schema.parse(config), [[_one_task(chosen[0])], chosen[1:] or chosen]
        timings = _library(schema, inputs), _command(schema, inputs), _http(config, inputs)
        rows = []
        for part, *times in zip(inputs, *map(list, timings), strict=True):
            size = sum(len(to_tasks(document, schema)) for document in part)
            rows.append([f"{size:,}", *(f"{time:.2f}" for time in times)])
        print_table([f"{name}: tasks, and seconds", "Library", "Command line", "HTTP"], *rows)


def _library(schema: Schema, inputs: Inputs) -> Iterator[float]:
    annotate = partial(Pipeline().annotate, tasks=_tasks(schema), template=schema.template)
    annotate(_warm_up(schema))
    yield from (seconds(annotate, documents) for documents in inputs)
    del annotate
    gc.collect()  # The command and the backend load models of their own.


def _command(schema: Schema, inputs: Inputs) -> Iterator[float]:
    options = ["--tasks", ",".join(_tasks(schema)), "--template", schema.template]
    for documents in inputs:
        with tempfile.TemporaryDirectory() as scratch:
            write(documents, output=(path := Path(scratch) / "input.jsonl"))
            command = [*ARGUENDO, "annotate", str(path), *options]
            yield seconds(partial(subprocess.run, command, capture_output=True, check=True))


def _http(config: str, inputs: Inputs) -> Iterator[float]:
    """From one call of /predict until all is done, which may be after it has answered."""
    with (
        served() as backend,
        httpx.Client(base_url=backend.settings.address, timeout=100, trust_env=False) as http,
    ):
        project, numbers = registry.register(backend.store, "1.1", config), count(1)

        def ask(documents: Sequence[Document]) -> None:
            made = (task for document in documents for task in to_tasks(document, project.schema))
            sent = [{"id": next(numbers), "data": task["data"]} for task in made]
            call = {"project": project.key, "label_config": config, "tasks": sent}
            http.post("/predict", json=call).raise_for_status()
            ids = [task["id"] for task in sent]
            # Tasks that were answered without their objections would be left so.
            project.execute("update suggestions set sent_at = null where not complete")
            tasks.want(project, ids, tasks.Wanted.SOON)
            backend.until(lambda: not suggestions.outstanding(project, ids, complete=True))

        ask(_warm_up(project.schema))
        yield from (seconds(ask, documents) for documents in inputs)


def _tasks(schema: Schema) -> list[TaskName]:
    return with_prerequisites(schema.tasks, schema.template)


def _warm_up(schema: Schema) -> list[Document]:
    return demo.documents(schema.template)[:WARM_UP_DOCUMENTS]


def _one_task(document: Document) -> Document:
    if isinstance(document, Tree):
        return Tree(id=document.id, claims=document.claims[:2])
    return document
