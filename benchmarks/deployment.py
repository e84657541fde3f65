"""A real Label Studio and a real backend, for the benchmarks that go through HTTP."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from platformdirs import user_cache_path

from arguendo import Document, Text
from arguendo_backend.settings import Settings
from arguendo_backend.store import Project, Row, Store, runs
from arguendo_backend.studio import launch
from arguendo_backend.studio.client import Studio
from arguendo_backend.studio.importing import import_documents
from arguendo_backend.studio.sync import sync
from arguendo_backend.studio.wiring import Wiring
from arguendo_label_config import load_template

ARGUENDO = [sys.executable, "-P", "-c", "from arguendo_backend.cli import main; main()"]
SPANS_AND_LINKS = """<View><Text name="text" value="$text"/>
<Labels name="unit" toName="text"><Label value="Premise"/><Label value="Conclusion"/></Labels>
<Relations><Relation value="supports"/><Relation value="attacks"/></Relations></View>"""


@dataclass
class Backend:
    settings: Settings
    store: Store
    process: subprocess.Popen[bytes]

    def until(self, condition: Callable[[], object]) -> None:
        while not condition():
            if problem := self.store.value("select message from problems"):
                raise SystemExit(problem)
            if self.process.poll() is not None:
                raise SystemExit("The backend has stopped.")
            time.sleep(0.2)


@dataclass
class Deployment(Backend):
    studio: Studio
    created: list[int] = field(default_factory=list)

    def create(self, config: str) -> Row:
        body = {"title": f"Benchmark {len(self.created) + 1}", "label_config": config}
        remote: Row = self.studio.call("POST", "projects/", body)
        self.created.append(remote["id"])
        return remote

    def connect(self, config: str, documents: Sequence[Document]) -> Project:
        project, _ = Wiring(self.studio, self.settings, self.store, self.create(config)).connect()
        project.update(blind_share=0)
        import_documents(self.studio, project, documents)
        return sync(self.studio, project)

    def start_training(self, labelled: Sequence[Document]) -> Project:
        """Returns once the first step is done. Every third document is held out for the gate."""
        splits = ("train", "train", "dev")
        placed = [d.model_copy(update={"split": splits[n % 3]}) for n, d in enumerate(labelled)]
        project = self.connect(whole_config(labelled), placed)
        if not runs.unfinished(self.store, project):
            runs.request(project)
        self.until(lambda: self.training_progress(project) > 0)
        return project

    def training_progress(self, project: Project) -> float:
        for run in runs.unfinished(self.store, project):
            return float(run["progress"])
        raise SystemExit("Training has ended too soon. Give more labelled documents.")


@contextmanager
def served(**variables: object) -> Iterator[Backend]:
    """An empty backend, which knows of no Label Studio unless the variables name one."""
    with tempfile.TemporaryDirectory() as home:
        alone = {"label_studio_url": None, "label_studio_token": None}
        own = {"home": home, "host": "127.0.0.1", "port": _free_port()} | alone | variables
        named = {f"ARGUENDO_{k.upper()}": "" if v is None else str(v) for k, v in own.items()}
        settings = Settings.load(**own)
        store = Store(settings.home)
        command = [*ARGUENDO, "serve"]
        process = subprocess.Popen(command, env=os.environ | named, stdout=subprocess.DEVNULL)
        try:
            backend = Backend(settings, store, process)
            backend.until(store.address_file.exists)
            yield backend
        finally:
            process.terminate()
            process.wait()


@contextmanager
def deployed(**variables: object) -> Iterator[Deployment]:
    """The backend starts empty. Label Studio keeps its tables, which take a minute to create."""
    kept = user_cache_path("arguendo", ensure_exists=True) / "benchmarks"
    kept.mkdir(mode=0o700, exist_ok=True)
    first = Settings(home=kept, label_studio_port=_free_port())
    login = launch.write_login(first)
    url, token = login["ARGUENDO_LABEL_STUDIO_URL"], login["ARGUENDO_LABEL_STUDIO_TOKEN"]
    with (
        launch.running(first.label_studio_executable or launch.install(), kept, login),
        served(label_studio_url=url, label_studio_token=token, **variables) as backend,
    ):
        site = Deployment(**vars(backend), studio=Studio(backend.settings))
        try:
            yield site
        finally:
            site.process.terminate()  # Or it would report the projects as gone.
            for number in site.created:
                site.studio.call("DELETE", f"projects/{number}/", timeout=None)


def whole_config(documents: Sequence[Document]) -> str:
    labels = [span.label for each in documents if isinstance(each, Text) for span in each.spans]
    return load_template("essay" if isinstance(documents[0], Text) else "tree", labels).config


def quick_config(documents: Sequence[Document]) -> str:
    """It asks for the work that the plain baseline does, and for no more."""
    return SPANS_AND_LINKS if isinstance(documents[0], Text) else whole_config(documents)


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])
