import subprocess
import sys

import pytest
from pydantic import SecretStr, ValidationError
from werkzeug import Response
from werkzeug.utils import redirect

from arguendo.errors import ArguendoError, describe
from arguendo_backend import answering
from arguendo_backend.service import Service
from arguendo_backend.settings import Settings
from arguendo_backend.store import Project, suggestions, tasks
from arguendo_backend.web import access, create_app
from tests.backend.examples import EVENT_PROJECT, KEY, api_task, predict_call, setup_call
from tests.servers import serving

LOGIN = ("arguendo", "pässword")


@pytest.fixture
def app():
    return create_app(Service(Settings(password=LOGIN[1])))


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "192.0.2.7", "example.org", ""])
def test_another_address_needs_a_password(host):
    with pytest.raises(ArguendoError, match="ARGUENDO_PASSWORD"):
        access.check_exposure(Settings(host=host))
    access.check_exposure(Settings(host=host, password="secret"))


@pytest.mark.parametrize("login", [None, ("arguendo", "wrong"), ("other", LOGIN[1])])
def test_the_password_guards_every_route_but_health(app, login):
    urls = app.url_map.bind("localhost")
    for rule in app.url_map.iter_rules():
        path = urls.build(rule.endpoint, dict.fromkeys(rule.arguments, 1))
        method = "POST" if "POST" in rule.methods else "GET"
        status = app.test_client().open(path, method=method, auth=login).status_code
        assert status == (200 if path == "/health" else 401), path


def test_the_password_admits_any_host_name_but_no_other_site(app):
    call = {"json": setup_call(), "auth": LOGIN, "base_url": "http://backend.example.org"}
    assert app.test_client().post("/setup", **call).status_code == 200
    other = {"Origin": "http://other.example.org"}
    assert app.test_client().post("/setup", headers=other, **call).status_code == 403


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 303),
        ({"Origin": "http://localhost"}, 303),
        ({"Origin": "http://localhost", "Sec-Fetch-Site": "same-origin"}, 303),
        ({"Origin": "http://other.example.org"}, 403),
        ({"Origin": "http://localhost:18299"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Host": "other.example.org", "Sec-Fetch-Site": "same-origin"}, 403),
        ({"Host": "127.0.0.1.example.org"}, 403),
        ({"Host": "[::1]:18299"}, 303),
    ],
)
def test_other_sites_cannot_press_a_button(client, project, headers, status):
    assert client.post(f"/projects/{KEY}/train", headers=headers).status_code == status
    assert project.value("select count(*) from runs") == (status == 303)


def test_other_sites_can_link_to_the_page_but_not_read_or_frame_it(client):
    fetched = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "cors"}
    assert client.get("/", headers=fetched).status_code == 403
    page = client.get("/", headers=fetched | {"Sec-Fetch-Mode": "navigate"})
    assert page.status_code == 200
    assert "frame-ancestors 'none'" in page.headers["Content-Security-Policy"]


@pytest.mark.parametrize("key", ["../3", "3/..", "3.1\n", "", "٣"])
def test_a_project_key_cannot_name_a_path(client, store, key):
    assert client.post("/setup", json=setup_call(project=key)).status_code == 400
    assert Project.where(store) == []


def test_a_config_expands_no_entities(client):
    config = '<!DOCTYPE View [<!ENTITY a "Premise">]>' + setup_call()["schema"]
    assert client.post("/setup", json=setup_call(schema=config)).status_code == 400


def test_secrets_in_calls_are_neither_kept_nor_logged(client, store, caplog):
    caplog.set_level("DEBUG")
    client.post("/setup", json=setup_call())
    refusal = client.post("/setup", json=setup_call(project=None))
    event = {"action": "TASKS_CREATED", "project": EVENT_PROJECT, "tasks": [api_task(1)]}
    client.post("/webhook", json=event)
    assert tasks.count(Project.get(store, KEY)) == 1
    assert "their-secret" not in "".join([*store.db.iterdump(), caplog.text, refusal.text])


def test_the_saved_token_goes_only_to_the_saved_address(store, settings, monkeypatch):
    saved = "ARGUENDO_LABEL_STUDIO_URL=http://127.0.0.1:18298\nARGUENDO_LABEL_STUDIO_TOKEN=ours\n"
    settings.login_file.write_text(saved)
    assert Settings.load().label_studio_token.get_secret_value() == "ours"
    monkeypatch.setenv("ARGUENDO_LABEL_STUDIO_URL", "http://127.0.0.1:18299")
    assert Settings.load().label_studio_token is None


def test_the_web_process_imports_no_torch():
    code = "import sys, arguendo_backend.cli, arguendo_backend.web.server; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "flask" in modules
    assert "torch" not in modules


@pytest.mark.parametrize(
    "wrong",
    [{"label_studio_url": "http://ada:secret@localhost"}, {"label_studio_token": "sec\nret"}],
)
def test_a_secret_that_would_be_quoted_is_refused_unquoted(wrong):
    with pytest.raises(ValidationError) as refusal:
        Settings(**wrong)
    assert "sec" not in describe(refusal.value)
    assert Settings(label_studio_token="abc\n").label_studio_token.get_secret_value() == "abc"


def test_no_address_in_a_call_a_task_or_a_redirect_is_visited(settings, work, store, monkeypatch):
    monkeypatch.setattr(answering, "DEADLINE", 0)
    with (
        serving(lambda _: Response("{}")) as (elsewhere, visits),
        serving(lambda _: redirect(elsewhere)) as (studio, calls),
    ):
        own = {"label_studio_url": studio, "label_studio_token": SecretStr("ours")}
        service = Service(settings.model_copy(update=own))
        client = create_app(service).test_client()
        client.post("/setup", json=setup_call(hostname=elsewhere))
        texts = [elsewhere, __file__]
        sent = [api_task(number, data={"text": text}) for number, text in enumerate(texts)]
        client.post("/predict", json=predict_call(sent))
        work()
        service.courier.round()
    made = suggestions.for_tasks(Project.get(store, KEY), [0, 1], unsent=False)
    assert [suggestion.document.text for suggestion in made] == texts
    assert {call.headers["Authorization"].strip() for call in calls} == {"Token ours"}
    assert visits == []
