"""What can be held to in docker/ without an engine."""

import re
import tomllib
from pathlib import Path
from urllib.parse import urlsplit

import yaml

from arguendo_backend.studio import launch

ROOT = Path(__file__).parent.parent
SERVICES = yaml.safe_load((ROOT / "docker/compose.yaml").read_text())["services"]


def test_only_loopback_is_published_and_no_secret_has_a_default():
    ports = [port for service in SERVICES.values() for port in service.get("ports", [])]
    assert ports == ["127.0.0.1:8080:8080", "127.0.0.1:9090:9090"]
    variables = [pair for service in SERVICES.values() for pair in service["environment"].items()]
    secrets = [value for name, value in variables if name.endswith(("PASSWORD", "TOKEN"))]
    assert len(secrets) == 6
    assert all(re.fullmatch(r"\$\{\w+:\?.*\}", value) for value in secrets)


def test_label_studio_is_set_up_as_up_does_it():
    studio = SERVICES["label-studio"]
    assert studio["image"].endswith(f":{launch.RELEASE}")
    given = {name.removeprefix("LABEL_STUDIO_"): v for name, v in studio["environment"].items()}
    different = {name for name, value in launch.ENVIRONMENT.items() if given.get(name) != value}
    assert different == {"ALLOWED_HOSTS", "DJANGO_DB"}


def test_the_backend_has_a_name_that_gets_webhooks():
    backend = SERVICES["backend"]
    host = urlsplit(backend["environment"]["ARGUENDO_BACKEND_URL"]).hostname
    assert "." in host
    assert host in backend["networks"]["default"]["aliases"]


def test_the_images_get_every_package():
    build = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]
    admitted = (ROOT / "docker/Dockerfile.dockerignore").read_text().splitlines()
    assert {f"!{package}" for package in build["targets"]["wheel"]["packages"]} <= set(admitted)
