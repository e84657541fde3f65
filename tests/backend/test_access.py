import subprocess
import sys

import pytest

from arguendo.errors import ArguendoError
from arguendo_backend.service import Service
from arguendo_backend.settings import Settings
from arguendo_backend.store import Project, tasks
from arguendo_backend.web import access, create_app
from tests.backend.examples import EVENT_PROJECT, KEY, api_task, setup_call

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


def test_large_and_deep_requests_are_refused(client):
    too_long = {"CONTENT_LENGTH": str(access.LARGEST_REQUEST + 1)}
    assert client.post("/predict", json={}, environ_overrides=too_long).status_code == 413
    deep = client.post("/predict", data="[" * 100_000, content_type="application/json")
    assert (deep.status_code, deep.json["error"]) == (400, "Nested too deeply.")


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
