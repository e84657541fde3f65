"""How long an annotator waits: for a task that is not prepared yet, and for one that is."""

import random
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean, median

import httpx

from arguendo import Document, ModelSettings, Text
from arguendo.models.hardware import Hardware
from arguendo_backend.store import Project, Row, suggestions, tasks
from arguendo_exports import read
from arguendo_label_config import read_for_models
from benchmarks.deployment import Deployment, deployed, quick_config
from benchmarks.plain import PlainEncoders
from benchmarks.tables import print_table
from benchmarks.timing import seconds

WINDOW = 3
THINKING_SECONDS = 0.4  # Between two tasks, so that other work gets under way.


def unprepared(files: list[Path], count: int = 8, learn_from: int = 45) -> None:
    """Time /predict for quick labels, idle and while training runs, beside the idle baseline.

    The files hold labelled texts, or labelled trees. The last --learn-from are trained on.
    """
    documents = list(read(files))
    learning = documents[-learn_from:]
    pool = [document.unlabelled() for document in documents[: 2 * count + WINDOW + 1]]
    with deployed(window=WINDOW, candidates=1) as site:
        project = site.connect(quick_config(pool), pool)
        plain = PlainEncoders(ModelSettings(), Hardware(ModelSettings()).device)
        site.until(lambda: suggestions.ready(project) >= WINDOW)
        unseen = tasks.bodies(project, "id not in (select task from suggestions)")
        warm_up, *chosen = random.Random(0).sample(list(unseen), 2 * count + 1)

        def baseline(task: Row) -> None:
            document = read_for_models(task, project.schema)
            if isinstance(document, Text):
                plain.texts([document])
            else:
                plain.edges([(document.claims[-1].text, document.claims[-2].text)])

        with httpx.Client(base_url=site.settings.address, timeout=100, trust_env=False) as http:
            ask = partial(_predict, http, project)
            baseline(warm_up)
            ask(warm_up)
            # No task is asked for twice, as the models would remember it.
            groups = chosen[:count], chosen[count:]
            plains = [_mean_seconds(baseline, group, 0) for group in groups]
            ours = [_mean_seconds(ask, groups[0], THINKING_SECONDS)]
            learner = site.start_training(learning)
            ours.append(_mean_seconds(ask, groups[1], THINKING_SECONDS))
            site.training_progress(learner)
    print_table(
        [f"Milliseconds a task, mean of {count}", "Plain, idle", "Arguendo over HTTP", "Ratio"],
        *(
            [name, f"{1000 * theirs:.0f}", f"{1000 * own:.0f}", f"{theirs / own:.1f}"]
            for name, theirs, own in zip(["Idle", "While training runs"], plains, ours, strict=True)
        ),
    )


def prepared(files: list[Path], count: int = 20) -> None:
    """Time the labelling stream's calls in a connected project, and in one with no backend."""
    pool: list[Document] = [document.unlabelled() for document in read(files)]
    with deployed(window=WINDOW, candidates=2, retrain_after=10 * count) as site:
        project = site.connect(quick_config(pool), pool)
        bare = site.create(project.config)["id"]
        same = [{"data": task["data"]} for task in tasks.bodies(project)]
        site.studio.call("POST", f"projects/{bare}/import", same, timeout=None)
        if len(same) < count + 2 * WINDOW:
            raise SystemExit(f"The files must make at least {count + 2 * WINDOW} tasks.")
        site.until(lambda: suggestions.ready(project) >= WINDOW)
        opened = {number: _next(site, number) for number in (bare, project.id)}
        waits: dict[int, list[list[float]]] = {bare: [], project.id: []}
        for done in range(1, count + 1):
            # An annotator who draws the labels submits as much as one who accepts them.
            (shown,) = opened[project.id]["predictions"]
            for number, answer in [(bare, {}), (project.id, {"parent_prediction": shown["id"]})]:
                # Before both, as TCP delays a request that follows another at once by 40 ms.
                time.sleep(THINKING_SECONDS)
                began = time.perf_counter()
                path = f"tasks/{opened[number]['id']}/annotations/"
                site.studio.call("POST", path, answer | {"result": shown["result"]})
                submitted = time.perf_counter()
                opened[number] = _next(site, number)
                waits[number].append([submitted - began, time.perf_counter() - submitted])
            site.until(partial(_has_caught_up, project, done))
    rows = []
    for name, first, end in [("Submit", 0, 1), ("Next task", 1, 2), ("Both", 0, 2)]:
        alone, ours = (median(sum(w[first:end]) for w in each) for each in waits.values())
        rows.append([name, f"{1000 * alone:.0f}", f"{1000 * ours:.0f}", f"{ours / alone:.2f}"])
    title = f"Milliseconds, median of {count} among {len(same):,} tasks"
    print_table([title, "No backend", "Arguendo", "Ratio"], *rows)


def _predict(http: httpx.Client, project: Project, task: Row) -> None:
    call = {"project": project.key, "label_config": project.config, "tasks": [task]}
    (answer,) = http.post("/predict", json=call).raise_for_status().json()["results"]
    if not answer:
        raise SystemExit(f"Task {task['id']} got no prediction.")


def _mean_seconds(work: Callable[[Row], None], chosen: Sequence[Row], pause: float) -> float:
    taken = []
    for task in chosen:
        time.sleep(pause)
        taken.append(seconds(work, task))
    return fmean(taken)


def _next(site: Deployment, project: int) -> Row:
    return dict(site.studio.get(f"projects/{project}/next/"))


def _has_caught_up(project: Project, done: int) -> bool:
    return tasks.count(project, "touched") == done and suggestions.ready(project) >= WINDOW
