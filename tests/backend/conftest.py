import os
import threading

import pytest

from arguendo_backend.service import Service
from arguendo_backend.settings import Settings
from arguendo_backend.store import Store, registry
from arguendo_backend.web import create_app
from tests.backend.examples import KEY, config


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    for name in Settings.model_fields:
        monkeypatch.delenv(f"ARGUENDO_{name.upper()}", raising=False)
    monkeypatch.setenv("ARGUENDO_HOME", os.fspath(tmp_path / "home"))


@pytest.fixture
def settings():
    return Settings(window=4, candidates=3, retrain_after=5, min_dev=2)


@pytest.fixture
def store(settings):
    return Store(settings.home)


@pytest.fixture
def project(store):
    """A project of the argument template, as `connect` leaves it."""
    project = registry.register(store, KEY, config("argument"))
    project.update(title="Arguments", wiring={"url": "-"}, synced_at="2027-01-02T06:00:00+00:00")
    return project


@pytest.fixture
def client(settings):
    return create_app(Service(settings)).test_client()


@pytest.fixture
def labeller(settings, tiny_settings):
    from arguendo_backend.workers.labels import Labeller

    return Labeller(settings, tiny_settings)


@pytest.fixture
def objector(settings, tiny_settings):
    from arguendo_backend.workers.objections import Objector

    return Objector(settings, tiny_settings)


@pytest.fixture
def work(labeller, objector):
    """Run both workers until they have nothing left to do."""

    def run():
        while labeller.step() or objector.step():
            pass

    return run


@pytest.fixture
def working(work):
    """Keep the workers running beside the test."""
    stopping = threading.Event()

    def loop():
        while not stopping.wait(0.02):
            work()

    thread = threading.Thread(target=loop)
    thread.start()
    yield
    stopping.set()
    thread.join()
