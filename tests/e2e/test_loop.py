"""The whole loop against a real Label Studio. The models are tiny, so the lesson is an easy one."""

import json
import zipfile

import pytest
from playwright.sync_api import expect

from arguendo_backend.cli.projects import train_project
from arguendo_backend.store import runs, suggestions, versions
from tests.backend.examples import debates, stance, truth
from tests.e2e import browser
from tests.e2e.harness import until

pytestmark = pytest.mark.label_studio

OTHER = {"Supports": "Opposes", "Opposes": "Supports"}


def test_the_loop(site, admin, login, connected, monkeypatch, tmp_path):
    number = connected("tree")
    site.add(number, debates())
    site.wait_for_window(number, 8)
    first = site.project(number).serving

    # The stream serves suggestions, and every tenth task blind. Annotators correct them.
    shown = []
    for _ in range(10):
        site.wait_for_window(number, 1)
        task = admin.open_next(number)
        shown.append(bool(task["predictions"][0]["result"]))
        admin.submit(task, stance(truth(task)))
        until(lambda: f"{len(shown)} of 56" in site.run("status", number))
    assert shown == [True] * 9 + [False]
    left_open = admin.open_next(number)
    rest = [t for t in admin.tasks(number) if not t["annotations"] and t["id"] != left_open["id"]]
    for task in sorted(rest, key=lambda task: task["data"]["split"])[:-6]:
        admin.submit(task, stance(truth(task)))

    # Training starts by itself, and its version reaches Label Studio with no restart.
    (passed, unlabelled) = until(lambda: runs.decisions(site.project(number)))[:2]
    assert passed["promoted"], passed["reason"]
    assert unlabelled["reason"].startswith("Not trained")
    second = site.project(number).latest
    until(lambda: admin("GET", f"projects/{number}/")["model_version"] == second)
    admin.submit(left_open, stance(truth(left_open)))

    with browser.logged_in(login) as page:
        until(lambda: suggestions.ready(site.project(number)) == 6)
        ours = "select task from suggestions where version = :serving and task != :done"
        head = site.project(number).value(
            f"{ours} order by position nulls last", done=left_open["id"]
        )
        task = browser.open_stream(page, number)
        assert (task["id"], task["predictions"][0]["model_version"]) == (head, second)
        assert browser.ticked(page, "Supports", "Opposes", "Neither") == truth(task)

        # Wrong training labels do not pass the gate.
        until(lambda: not runs.unfinished(site.store))
        for task in admin.tasks(number):
            for annotation in task["annotations"] * (task["data"]["split"] == "train"):
                wrong = {"result": stance(OTHER[truth(task)])}
                admin("PATCH", f"annotations/{annotation['id']}/", wrong)
        for name, value in site.variables.items():
            monkeypatch.setenv(name, value)
        train_project(str(number))
        assert runs.decisions(site.project(number))[-2]["reason"].startswith("No better")
        assert site.project(number).latest == second

        # The status page shows all that, rolls back and exports.
        page = page.context.browser.new_page(
            http_credentials={"username": "arguendo", "password": "backend-password"}
        )
        page.goto(site.url)
        section = page.locator("section", has_text="test_the_loop")
        expect(section).to_contain_text(passed["reason"])
        expect(section.get_by_role("img", name="Learning curve of stance")).to_be_visible()
        section.get_by_role("button", name="Roll back").click()
        with page.expect_download() as download:
            section.get_by_role("button", name="Download").click()
        download.value.save_as(tmp_path / "export.zip")

    third = site.project(number).latest
    until(lambda: admin("GET", f"projects/{number}/")["model_version"] == third)
    assert third != first
    assert versions.manifest(site.project(number), third) == {}
    with zipfile.ZipFile(tmp_path / "export.zip") as archive:
        dev = archive.read(f"project-{number}/dev.jsonl").splitlines()
    assert len(dev) == 14
    assert len([json.loads(line) for line in site.run("export", number).splitlines()]) == 50
