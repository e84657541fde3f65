"""The whole loop against a real Label Studio. The models are tiny, so the lesson is an easy one."""

import json
import signal
import zipfile

import pytest
from playwright.sync_api import expect

from arguendo_backend.cli.learning import train_project
from arguendo_backend.store import runs, suggestions
from tests.backend.examples import debates, stance, truth
from tests.e2e import browser
from tests.e2e.harness import until

pytestmark = pytest.mark.label_studio

OTHER = {"Supports": "Opposes", "Opposes": "Supports"}


def suggested(task):
    result = task["predictions"][0]["result"]
    return next(item["value"]["choices"][0] for item in result if item["from_name"] == "stance")


def test_the_loop(site, admin, login, connected, monkeypatch, tmp_path):
    number = connected("tree")
    assert "Added 56 tasks" in site.add(number, debates())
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

    # Six tasks that the starter gets wrong are left for the next version.
    everything = {"selectedItems": {"all": True, "excluded": []}}
    admin("POST", "dm/actions", everything, id="retrieve_tasks_predictions", project=number)
    until(lambda: all(task["predictions"] for task in admin.tasks(number)))
    rest = [t for t in admin.tasks(number) if not t["annotations"] and t["id"] != left_open["id"]]
    training = [task for task in rest if task["data"]["split"] == "train"]
    hard = [task for task in training if suggested(task) != truth(task)][:6]

    # The others are annotated while the backend is down, so the first run learns from them all.
    site.stop(signal.SIGKILL)
    for task in rest:
        if task not in hard:
            admin.submit(task, stance(truth(task)))
    unheard = [task for task in training if task not in hard]
    site.start("serve")

    # Training starts by itself, and its version reaches Label Studio with no restart.
    (passed, unlabelled) = until(lambda: runs.decisions(site.project(number)))[:2]
    assert passed["promoted"], passed["reason"]
    assert unlabelled["reason"].startswith("Not trained")
    learned = site.project(number).value("select documents from decisions where project = :project")
    assert {task["id"] for task in unheard} <= {*json.loads(learned)}
    second = site.project(number).latest
    until(lambda: admin("GET", f"projects/{number}/")["model_version"] == second)
    admin.submit(left_open, stance(truth(left_open)))

    with browser.logged_in(login) as page:
        # Those six now come in our order, and with the right suggestions.
        until(lambda: suggestions.ready(site.project(number)) == 6)
        queue = "select task from suggestions where version = :serving order by position nulls last"
        ours = [row["task"] for row in site.project(number).rows(queue)]
        ours = [id_ for id_ in ours if id_ in {task["id"] for task in hard}]
        task = browser.open_stream(page, number)
        assert browser.ticked(page, "Supports", "Opposes", "Neither") == truth(task)
        assert task["predictions"][0]["model_version"] == second
        page.goto("about:blank")
        for id_ in ours[:5]:
            task = admin.open_next(number)
            assert (task["id"], task["predictions"][0]["model_version"]) == (id_, second)
            assert suggested(task) == truth(task)
            admin.submit(task, stance(truth(task)))

        # Wrong training labels do not pass the gate.
        until(lambda: not runs.unfinished(site.store))
        for task in admin.tasks(number):
            for annotation in task["annotations"] * (task["data"]["split"] == "train"):
                wrong = {"result": stance(OTHER[truth(task)])}
                admin("PATCH", f"annotations/{annotation['id']}/", wrong)
        for name, value in site.variables.items():
            monkeypatch.setenv(name, value)
        train_project(str(number))
        assert runs.decisions(site.project(number))[-2]["reason"].startswith("Worse")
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
    last = admin.open_next(number)
    assert last["predictions"][0]["model_version"] == third
    assert suggested(last) != truth(last)  # The starter is back.
    with zipfile.ZipFile(tmp_path / "export.zip") as archive:
        dev = archive.read(f"project-{number}/dev.jsonl").splitlines()
    assert len(dev) == 14
    assert len([json.loads(line) for line in site.run("export", number).splitlines()]) == 55


SPANS = """<View><Text name="text" value="$text"/><Labels name="unit" toName="text">
<Label value="Premise"/><Label value="Conclusion"/></Labels></View>"""
AWKWARD = [
    "🚲👨‍🍳 Lorries  rattle\n  the windows, so the crêpe stall has to move.",
    "<b onclick=alert(2)> is markup, so {{6*6}} stays as it was typed.",
    "=2+2 makes four, so\r\nadding is simple.",
]


def test_spans_of_awkward_texts_are_highlighted_and_submitted_as_suggested(site, admin, login):
    number = admin("POST", "projects/", {"title": "Awkward", "label_config": SPANS})["id"]
    site.run("connect", number)
    site.add(number, [{"id": str(n), "text": text} for n, text in enumerate(AWKWARD)])
    site.wait_for_window(number, len(AWKWARD))
    offered = {}
    with browser.logged_in(login) as page:
        for _ in AWKWARD:
            task = browser.open_stream(page, number)
            text, result = task["data"]["text"], task["predictions"][0]["result"]
            offered[text] = [(item["value"]["start"], item["value"]["end"]) for item in result]
            highlights = page.locator(".htx-highlight")
            expect(highlights.first).to_be_visible()
            words = "".join(text[start:end] for start, end in offered[text])
            lit = "".join(highlights.all_text_contents())
            assert "".join(lit.split()) == "".join(words.split())  # Line breaks become tags.
            browser.submit(page)
    saved = map(json.loads, site.run("export", number).splitlines())
    assert {d["text"]: [(s["start"], s["end"]) for s in d["spans"]] for d in saved} == offered
