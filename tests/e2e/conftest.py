import sqlite3
from contextlib import closing

import pytest

from arguendo_backend.settings import Settings
from arguendo_backend.studio import launch
from tests.backend.examples import VERDICTS
from tests.e2e.harness import Site, User, free_port

DATABASE = "label-studio/label_studio.sqlite3"


@pytest.fixture(scope="session")
def executable():
    return Settings().label_studio_executable or launch.install()


@pytest.fixture(scope="session")
def studio_home(tmp_path_factory):
    return tmp_path_factory.mktemp("studio")


@pytest.fixture(scope="session")
def login(executable, studio_home):
    """A real Label Studio, started as `up` does it."""
    login = launch.write_login(Settings(home=studio_home, label_studio_port=free_port()))
    with launch.running(executable, studio_home, login):
        with closing(sqlite3.connect(studio_home / DATABASE)) as database:
            database.execute("vacuum into ?", [str(studio_home / "new.sqlite3")])
        yield login


@pytest.fixture
def new_home(login, studio_home, tmp_path):
    """A state folder whose Label Studio is spared the minute that it takes to create its tables."""
    home = tmp_path / "home"
    (home / DATABASE).parent.mkdir(parents=True)
    (home / DATABASE).write_bytes((studio_home / "new.sqlite3").read_bytes())
    (home / "login.env").write_text(
        "".join(f"{name}={login[name]}\n" for name in ("PASSWORD", "ARGUENDO_LABEL_STUDIO_TOKEN"))
    )
    return home


@pytest.fixture(scope="session")
def admin(login):
    return User(login["ARGUENDO_LABEL_STUDIO_URL"], login["ARGUENDO_LABEL_STUDIO_TOKEN"])


@pytest.fixture(scope="session")
def site(admin, tiny_env, tmp_path_factory):
    """`arguendo serve` on tiny models, with a password and a personal access token."""
    site = Site(
        tmp_path_factory.mktemp("site") / "home",
        ARGUENDO_LABEL_STUDIO_URL=admin.url,
        ARGUENDO_LABEL_STUDIO_TOKEN=admin("POST", "token/")["token"],
        ARGUENDO_PASSWORD="backend-password",
        ARGUENDO_WINDOW="8",
        ARGUENDO_CANDIDATES="2",
        ARGUENDO_RETRAIN_AFTER="40",
        **tiny_env,
    )
    with site.running("serve"):
        yield site


@pytest.fixture
def connected(site, admin, request):
    """Create a project from a template, and return its number."""

    def create(template, *options):
        title = request.node.name[:50]
        if template == "verdicts":
            admin("POST", "projects/", {"title": title, "label_config": VERDICTS})
        else:
            options = ("--template", template, *options)
        site.run("connect", title, *options)
        return site.project(title).id

    return create
