"""`arguendo up`, from the command to a correction in the store."""

import signal
import socket
import stat
import subprocess

import psutil
import pytest
from dotenv import dotenv_values
from playwright.sync_api import expect

from arguendo.errors import ArguendoError
from arguendo_backend import datasets, demo
from arguendo_backend.store import Project, suggestions, tasks
from arguendo_backend.studio import launch
from tests.e2e import browser
from tests.e2e.harness import Site, User, free_port, until
from tests.e2e.installing import git_url, install
from tests.manual import ROOT

pytestmark = pytest.mark.label_studio

READY = "Ctrl-C stops everything"
ARGUMENT = "My grandfather smoked every day and lived to ninety, so smoking must be harmless."
ESSAY = (
    "Every school should ban phones. My cousin's school banned them last year, and her grades "
    "went up."
)
TREE = """Discussion Title: Cars

1. City centres should be closed to private cars.
1.1. Con: A ban would be unfair to disabled people, who cannot reach the centre without a car.
"""


@pytest.fixture
def site_with(new_home, executable):
    return lambda **variables: Site(
        new_home,
        ARGUENDO_LABEL_STUDIO_EXECUTABLE=str(executable),
        ARGUENDO_LABEL_STUDIO_PORT=str(free_port()),
        **variables,
    )


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    sources = {"wheel": ROOT, "git": git_url()}
    return {
        name: install(source, tmp_path_factory.mktemp(name)) for name, source in sources.items()
    }


@pytest.mark.real_models
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_annotates_with_its_starters(installed, source, tmp_path):
    (tmp_path / "debate.txt").write_text(TREE)
    command = [installed[source], "annotate", "debate.txt", "--to", "html"]
    page = subprocess.check_output(command, cwd=tmp_path, text=True)
    assert "more specific" in page


def demos(site):
    login = dotenv_values(site.settings.login_file)
    user = User(login["ARGUENDO_LABEL_STUDIO_URL"], login["ARGUENDO_LABEL_STUDIO_TOKEN"])
    assert login["PASSWORD"] in site.log.read_text()
    assert stat.S_IMODE(site.settings.login_file.stat().st_mode) == 0o600
    assert User(user.url).sign_up("stranger@example.org").status_code == 403
    assert all(suggestions.ready(project) == 2 for project in Project.live(site.store))

    processes = psutil.Process(site.process.pid).children(recursive=True)
    visible = str([*(p.cmdline() for p in processes), (site.home / launch.LOG).read_text()])
    assert login["PASSWORD"] not in visible
    assert login["ARGUENDO_LABEL_STUDIO_TOKEN"] not in visible + site.log.read_text()
    listed = user("GET", "projects/")["results"]
    return {p["title"]: (p["id"], p["task_number"], p["model_version"]) for p in listed}


def test_the_demos_outlast_a_kill_and_a_restore(site_with, installed, tiny_env, tmp_path):
    site = site_with(ARGUENDO_WINDOW="2", ARGUENDO_CANDIDATES="1", **tiny_env)
    with (
        socket.create_server(("127.0.0.1", site.settings.label_studio_port)),
        pytest.raises(ArguendoError, match="--label-studio-port"),
    ):
        site.run("up")

    site.command = installed["wheel"]
    with site.running("up", ready=READY):
        first = demos(site)
        assert first.keys() == {*demo.TITLES.values()}
        with pytest.raises(ArguendoError, match="Another backend"):
            site.run("up")
        site.run("backup", tmp_path / "monday")
        site.stop(signal.SIGKILL)  # Which waits for Label Studio and the workers to end too.

    restored = Site(tmp_path / "monday", **site.variables | {"ARGUENDO_HOME": f"{tmp_path}/monday"})
    restored.command = installed["git"]
    with restored.running("up", ready=READY):
        assert demos(restored) == first
    assert restored.process.returncode == 0


def stored(site, name):
    until(lambda: tasks.count(site.project(name), "labels is not null"))
    return datasets.build(site.project(name)).documents[0]


@pytest.mark.real_models
def test_an_annotator_corrects_real_suggestions_in_each_template(site_with, tmp_path):
    site = site_with()
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "essay.txt").write_text(ESSAY)
    (tmp_path / "mine" / "tree.txt").write_text(TREE)
    with site.running("up", tmp_path / "mine", ready=READY):
        site.run("connect", "arguments", "--template", "argument")
        site.add("arguments", [{"id": "smoking", "text": ARGUMENT}])
        site.wait_for_window("arguments", 1)
        with browser.logged_in(dotenv_values(site.settings.login_file)) as page:
            correct_argument(page, site)
            correct_essay(page, site)
            correct_tree(page, site)


def suggested(task, control):
    result = task["predictions"][0]["result"]
    return [item for item in result if item.get("from_name", item["type"]) == control]


def correct_argument(page, site):
    task = browser.open_stream(page, site.project("arguments").id)
    expect(page.locator(".htx-highlight", has_text="smoking must be harmless")).to_be_visible()
    expect(page.locator(".htx-highlight", has_text="grandfather smoked")).to_be_visible()
    assert browser.ticked(page, "Sufficient", "Insufficient") == "Insufficient"
    (objection,) = suggested(task, "objection")
    expect(page.get_by_text(objection["value"]["text"][0])).to_be_visible()
    browser.tick(page, "Sufficient")
    browser.submit(page)
    (verdict,) = stored(site, "arguments").verdicts
    assert (verdict.sufficient, verdict.provenance.origin) == (True, "edited")


def correct_essay(page, site):
    task = browser.open_stream(page, site.project("mine (essay)").id)
    assert suggested(task, "relation")
    expect(page.locator(".relations-overlay path[stroke-linecap]").first).to_be_attached()
    page.locator(".htx-highlight", has_text="should ban phones").click()
    assert browser.ticked(page, "Sufficient", "Insufficient") == "Insufficient"
    expect(
        page.get_by_text(suggested(task, "objection")[0]["value"]["text"][0]).first
    ).to_be_visible()
    browser.tick(page, "Sufficient")
    browser.submit(page)
    essay = stored(site, "mine (essay)")
    assert {relation.provenance.origin for relation in essay.relations} == {"accepted"}
    assert [(v.sufficient, v.provenance.origin) for v in essay.verdicts] == [(True, "edited")]


def correct_tree(page, site):
    browser.open_stream(page, site.project("mine (tree)").id)
    assert browser.ticked(page, "Supports", "Opposes", "Neither") == "Opposes"
    assert browser.ticked(page, "Claim", "Ancestor", "Equally specific") == "Claim"
    browser.tick(page, "Equally specific")
    browser.submit(page)
    claim = stored(site, "mine (tree)").claims[-1]
    assert (claim.stance, claim.stance_provenance.origin) == ("con", "accepted")
    assert (claim.more_specific, claim.specificity_provenance.origin) == ("equal", "edited")
