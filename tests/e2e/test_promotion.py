"""A promotion is cut short at each of its steps, and a new courier has to finish it."""

import threading
from itertools import count

import pytest
from werkzeug.serving import make_server

from arguendo_backend.service import Service
from arguendo_backend.store import versions
from arguendo_backend.studio.courier import Courier
from arguendo_backend.web import create_app
from arguendo_backend.workers.labels import Labeller
from tests.backend.examples import VERDICTS, argument
from tests.e2e.harness import Site

pytestmark = pytest.mark.label_studio


class Crash(BaseException):
    """Nothing catches it, so nothing tidies up."""


@pytest.fixture
def idle_site(admin, login, tmp_path):
    """A backend that answers Label Studio, and leaves all background work to the test."""
    names = "ARGUENDO_LABEL_STUDIO_URL", "ARGUENDO_LABEL_STUDIO_TOKEN"
    site = Site(tmp_path / "home", **{name: login[name] for name in names})
    server = make_server("127.0.0.1", site.settings.port, create_app(Service(site.settings)), True)
    threading.Thread(target=server.serve_forever).start()
    yield site
    server.shutdown()


def doomed(courier, step):
    """Each write to Label Studio is two steps: before it is sent, and before it is recorded."""
    steps, call = count(), courier.studio.call

    def crashing(method, *arguments, **options):
        if method != "GET" and next(steps) == step:
            raise Crash
        answer = call(method, *arguments, **options)
        if method != "GET" and next(steps) == step:
            raise Crash
        return answer

    courier.studio.call = crashing
    return courier


def test_a_promotion_survives_a_crash_at_any_step(idle_site, admin, tiny_settings):
    site = idle_site
    number = admin("POST", "projects/", {"title": "Crashes", "label_config": VERDICTS})["id"]
    site.run("connect", number)
    site.add(number, [{"id": str(n), "text": argument(n)} for n in range(2)])
    labeller = Labeller(site.settings, tiny_settings)

    def deliver(courier):
        for _ in range(2):  # One round publishes, and the next switches annotators over.
            courier.round()

    deliver(Courier(site.store, site.settings))
    for step in count():
        version = versions.create(site.project(number), {}, "Trained")
        while labeller.step():
            pass
        try:
            deliver(doomed(Courier(site.store, site.settings), step))
            break
        except Crash:
            deliver(Courier(site.store, site.settings))
        assert admin("GET", f"projects/{number}/")["model_version"] == version
        assert [ml["title"] for ml in admin("GET", "ml/", project=number)] == [version]
        held = admin("GET", "predictions/", project=number)
        new = [prediction["task"] for prediction in held if prediction["model_version"] == version]
        assert len(new) == len({*new}) == 2
        assert admin.open_next(number)["predictions"][0]["model_version"] == version
    assert step >= 6  # Two predictions and the model's title, at least.
