"""Real processes, and the API calls of the people who use them."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
import psutil
from typer.testing import CliRunner

from arguendo.errors import ArguendoError
from arguendo_backend.cli import app
from arguendo_backend.settings import Settings
from arguendo_backend.store import Project, Store, suggestions
from arguendo_backend.web.server import listen

_ports = iter(range(18200, 18280))


def free_port():
    while True:
        try:
            with listen("127.0.0.1", port := next(_ports), "-"):
                return port
        except ArguendoError:
            continue


def until(condition, seconds=300):
    """The limit is only there to end a test that would hang."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.25)
    return result


class Site:
    """One state folder with its variables, and the backend that runs on it."""

    def __init__(self, home, **variables):
        self.home = home
        self.variables = {"ARGUENDO_HOME": str(home), "ARGUENDO_PORT": str(free_port())} | variables
        self.url = f"http://127.0.0.1:{self.variables['ARGUENDO_PORT']}"
        self.store = Store(home)
        self.command = Path(sys.executable).with_name("arguendo")
        self.log = home.with_suffix(".log")

    @property
    def settings(self):
        named = {name.removeprefix("ARGUENDO_").lower(): v for name, v in self.variables.items()}
        return Settings(**{name: named[name] for name in Settings.model_fields if name in named})

    def start(self, *arguments, ready="Serving on"):
        command = [self.command, *arguments]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                command,
                env=os.environ | self.variables,
                stdout=log,
                stderr=log,
                cwd=self.home.parent,
            )
        until(lambda: ready in self.log.read_text() or self.process.poll() is not None, 900)
        assert self.process.poll() is None, self.log.read_text()

    def stop(self, how=signal.SIGINT):
        """No process may outlive the backend, however it ends."""
        if self.process.poll() is None:
            children = psutil.Process(self.process.pid).children(recursive=True)
            self.process.send_signal(how)
            self.process.wait(60)
            until(lambda: not any(map(alive, children)), 60)

    @contextmanager
    def running(self, *arguments, **options):
        try:
            self.start(*arguments, **options)
            yield self
        finally:
            self.stop()
            print(self.log.read_text())

    def run(self, *arguments, **variables):
        """A command's output. Its error is raised."""
        words = list(map(str, arguments))
        result = CliRunner().invoke(
            app, words, env=self.variables | variables, catch_exceptions=False
        )
        assert result.exit_code == 0, result.output
        return result.stdout

    def project(self, name):
        return Project.find(self.store, str(name))

    def add(self, name, records):
        path = self.home.with_suffix(".jsonl")
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
        return self.run("import", name, path)

    def wait_for_window(self, name, size):
        def ready():
            project = self.project(name)
            failures = [
                p for p in self.store.problems(project.key) if p["source"] != "Label Studio"
            ]
            assert not failures
            return suggestions.ready(project) >= size

        until(ready)


class User:
    def __init__(self, url, token=None):
        self.url = url
        headers = {"Authorization": f"Token {token}"} if token else {}
        self.http = httpx.Client(base_url=url, headers=headers, timeout=120, trust_env=False)

    def __call__(self, method, path, body=None, **params):
        response = self.http.request(method, f"/api/{path}", json=body, params=params)
        assert response.is_success, response.text
        return response.json() if response.content else None

    def sign_up(self, email, token=""):
        form = f"/user/signup/?token={token}"
        csrf = self.http.get(form).cookies["csrftoken"]
        fields = {"email": email, "password": "a-long-password", "csrfmiddlewaretoken": csrf}
        return self.http.post(form, data=fields)

    def invite(self, email):
        colleague = User(self.url)
        assert colleague.sign_up(email, self("GET", "invite")["token"]).is_redirect
        # As a browser does. The first such requests collide in Label Studio if they come at once.
        colleague("GET", "current-user/whoami")
        return colleague

    def open_next(self, project):
        """What the labelling stream serves, or None at its end."""
        response = self.http.get(f"/api/projects/{project}/next/")
        return None if response.status_code == 404 else response.raise_for_status().json()

    def submit(self, task, result=None):
        """By default the suggestions, unedited."""
        shown = (task.get("predictions") or [{}])[0]
        body = {"result": shown["result"] if result is None else result}
        return self(
            "POST",
            f"tasks/{task['id']}/annotations/",
            body | {"parent_prediction": shown.get("id")},
        )

    def tasks(self, project):
        return self("GET", "tasks/", project=project, fields="all", page_size=1000)["tasks"]


def alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
