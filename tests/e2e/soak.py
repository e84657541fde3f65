"""A team annotates two projects, while one part of the system after another is killed.

python -m tests.e2e.soak FOLDER [ANNOTATIONS]    # `test_soak.py` is the short form
"""

import json
import random
import signal
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil

from arguendo.document import parse_document
from arguendo.pipeline import Pipeline
from arguendo_backend.settings import Settings
from arguendo_backend.store import runs, versions
from arguendo_backend.studio import launch
from tests import tiny
from tests.backend.examples import argument
from tests.e2e.harness import Site, User, alive, free_port, until
from tests.e2e.team import Team, answers_in

FAULTS = ["backend", "worker", "trainer", "Label Studio"]
PATIENCE = 1200  # Seconds. Only a hang takes that long.


def records(count):
    """By template. A stance shows in the first word, so that even a tiny model gets promoted."""
    arguments = [{"id": f"a{n}", "text": argument(n)} for n in range(count // 4)]
    trees = []
    for n in range(count - len(arguments)):
        reply = {"id": "2", "parent": "1", "text": ["Yes ", "No "][n % 2] * 12}
        trees.append({"id": f"t{n}", "claims": [{"id": "1", "text": argument(n)}, reply]})
    return {"argument": arguments, "tree": trees}


class Soak:
    def __init__(self, executable, studio_home, home, models, tasks, annotations, faults):
        self.executable, self.studio_home, self.models = executable, studio_home, models
        self.chance = random.Random(0)
        self.annotations, self.records = annotations, records(tasks)
        # A fault's moment is a number of annotations, so that the seed means the same anywhere.
        kinds = (FAULTS * faults)[:faults]
        self.chance.shuffle(kinds)
        moments = sorted(
            self.chance.sample(range(annotations // 20, annotations * 9 // 10), faults)
        )
        self.plan = list(zip(moments, kinds, strict=True))
        self.login = launch.write_login(Settings(home=studio_home, label_studio_port=free_port()))
        url, token = (self.login[f"ARGUENDO_LABEL_STUDIO_{name}"] for name in ("URL", "TOKEN"))
        self.admin = User(url, token)
        self.site = Site(
            home,
            ARGUENDO_LABEL_STUDIO_URL=url,
            ARGUENDO_LABEL_STUDIO_TOKEN=token,
            ARGUENDO_CANDIDATES="2",
            ARGUENDO_PATIENCE="0",
            ARGUENDO_RETRAIN_AFTER=str(annotations // 6),
            ARGUENDO_SITUATIONS="1",
            **tiny.variables(models),
        )
        self.studio = ExitStack()
        self.started = set()

    def run(self):
        """Returns the figures. Those under `wrong` must all be 0."""
        with self.studio:
            self._start_studio()
            with self.site.running("serve"):
                for template, documents in self.records.items():
                    self.site.run("connect", template, "--template", template)
                    self.site.add(template, documents)
                team = Team(self.admin, [self._project(name).id for name in self.records], size=8)
                self._annotate(team)
                figures = self._figures(team)
                self._note_processes()
        figures["wrong"]["processes left over"] = sum(map(alive, self.started))
        integrity = self.site.store.rows("pragma integrity_check")
        figures["wrong"]["damage to the store"] = int(integrity != [{"integrity_check": "ok"}])
        return figures

    def _annotate(self, team):
        with ThreadPoolExecutor(len(team.users)) as pool:
            work = [pool.submit(team.work, email) for email in team.users]
            limits = [*(moment for moment, _ in self.plan[1:]), self.annotations]
            team.limit = self.plan[0][0]
            try:
                for (moment, kind), limit in zip(self.plan, limits, strict=True):
                    team.wait_for(moment, work, PATIENCE)
                    if kind == "trainer":
                        until(self._is_training, PATIENCE)
                    team.limit = limit  # They work through this fault, and up to the next.
                    time.sleep(2 * self.chance.random())
                    print(f"After {len(team.answers)} annotations: the {kind}", flush=True)
                    self._note_processes()
                    self._strike(kind)
                team.wait_for(self.annotations, work, PATIENCE)
                team.finished = True
                for annotator in work:
                    annotator.result(PATIENCE)
            finally:
                team.finished = team.abandoned = True

    def _strike(self, kind):
        pause = self.chance.random()
        if kind == "backend":
            self.site.stop(signal.SIGKILL)
            time.sleep(pause)
            self.site.start("serve")
        elif kind == "Label Studio":
            self.studio.close()
            self._start_studio()
        elif kind == "worker":
            role = self.chance.choice(["labels", "objections"])
            until(lambda: self._kill(role) or self._kill("labels"), PATIENCE)
        else:
            until(lambda: self._is_training() and self._kill("training"), PATIENCE)

    def _is_training(self):
        unfinished = runs.unfinished(self.site.store)
        if not unfinished:
            runs.request(self._project("tree"))
        return any(run["started_at"] for run in unfinished)

    def _kill(self, role):
        for child in psutil.Process(self.site.process.pid).children():
            with suppress(psutil.NoSuchProcess):
                if role in child.cmdline():
                    child.kill()
                    return True
        return False

    def _start_studio(self):
        running = launch.running(self.executable, self.studio_home, self.login)
        self.studio_process = self.studio.enter_context(running)

    def _note_processes(self):
        for parent in (psutil.Process(p.pid) for p in (self.site.process, self.studio_process)):
            self.started |= {parent, *parent.children(recursive=True)}

    def _project(self, name):
        return self.site.project(name)

    def _exported(self):
        """With no sync of its own: the backend has to have caught up alone."""
        options = ["--offline", "--every-annotation", "--real-names"]
        lines = "".join(self.site.run("export", name, *options) for name in self.records)
        return Counter(answers_in(map(json.loads, lines.splitlines())))

    def _figures(self, team):
        given = Counter((*who, answer) for who, answer in team.answers.items())
        for _ in range(24):
            if (exported := self._exported()) == given:
                break
            time.sleep(5)
        projects = [self._project(name) for name in self.records]
        return {
            "faults": Counter(kind for _, kind in self.plan),
            "annotations": len(given),
            "promotions": sum(len(versions.history(project)) - 1 for project in projects),
            **team.counts,
            "wrong": {
                "annotations short of the goal": max(self.annotations - len(given), 0),
                "annotations missing or outdated": (given - exported).total(),
                "annotations doubled or invented": (exported - given).total(),
                "refused requests": len(team.refusals),
                "serving versions that do not load": sum(not self._loads(p) for p in projects),
            },
            "refusals": team.refusals[:5],
        }

    def _loads(self, project):
        document = parse_document(self.records[project.title][0])
        names = [name for name in project.schema.tasks if name != "objections"]
        adapters = versions.adapters(project, project.serving)
        template = project.schema.template
        return Pipeline(self.models).annotate([document], names, template, adapters) != [document]


if __name__ == "__main__":
    folder = Path(sys.argv[1]).absolute()
    (folder / "studio").mkdir(parents=True, exist_ok=True)
    executable = Settings().label_studio_executable or launch.install()
    models = tiny.build(folder / "models")
    sizes = {"tasks": 2000, "annotations": int(sys.argv[2]) if sys.argv[2:] else 2000, "faults": 50}
    figures = Soak(executable, folder / "studio", folder / "home", models, **sizes).run()
    print(json.dumps(figures, indent=2))
    sys.exit(any(figures["wrong"].values()))
