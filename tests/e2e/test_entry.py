"""The script that Compose starts the backend with, run without a container."""

import os
import subprocess
import sys
from pathlib import Path

from arguendo_backend import demo
from tests.e2e.harness import Site, until

ENTRY = [sys.executable, Path(__file__).parents[2] / "docker/entry.py"]


def test_it_wires_the_demos_and_reports_its_health(login, admin, tiny_env, tmp_path):
    studio = {name: login[name] for name in login if name.endswith(("STUDIO_URL", "STUDIO_TOKEN"))}
    site = Site(tmp_path / "home", ARGUENDO_PASSWORD="backend-password", **studio, **tiny_env)
    variables = os.environ | site.variables
    with site.log.open("w") as log, subprocess.Popen(ENTRY, env=variables, stderr=log) as backend:
        try:
            until(lambda: "Wired" in site.log.read_text() or backend.poll() is not None)
            assert subprocess.call([*ENTRY, "health"], env=variables) == 0
        finally:
            backend.terminate()
    for title in demo.TITLES.values():
        (hook,) = admin("GET", "webhooks/", project=site.project(title).id)
        assert hook["url"] == f"{site.url}/webhook"
    assert subprocess.call([*ENTRY, "health"], env=variables, stderr=subprocess.DEVNULL) == 1
