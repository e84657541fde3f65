import re

import pytest
import typer
from typer.testing import CliRunner

from arguendo import ModelSettings, limits
from arguendo_backend.cli import app
from arguendo_backend.settings import Settings
from tests import manual
from tests.manual import PAGES, ROOT

MANUAL = "\n".join(page.read_text("utf-8") for page in PAGES)
COMMANDS = typer.main.get_command(app).commands
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.fixture
def furnished(tiny_env, tmp_path, monkeypatch):
    for name, value in tiny_env.items():
        monkeypatch.setenv(name, value)
    manual.furnish(tmp_path)
    monkeypatch.chdir(tmp_path)


def test_every_command_and_setting_is_documented():
    assert [name for name in COMMANDS if f"arguendo {name}" not in MANUAL] == []
    settings = [name.upper() for name in Settings.model_fields | ModelSettings.model_fields]
    assert [name for name in settings if f"{name}`" not in MANUAL] == []


def test_every_limit_is_stated():
    page = (ROOT / "docs" / "limits.md").read_text("utf-8")
    numbers = [value for value in vars(limits).values() if isinstance(value, int)]
    assert [number for number in numbers if f" {number:,} " not in page] == []


@each_page
def test_the_commands_run(page, furnished):
    """Those that need Label Studio are only parsed here, and run in `tests/e2e`."""
    for name, *arguments in manual.commands(page):
        if name in manual.SERVERS or manual.needs_project([name, *arguments]):
            COMMANDS[name].make_context(name, arguments)
        else:
            result = CliRunner().invoke(app, [name, *arguments], catch_exceptions=False)
            assert result.exit_code == 0, result.output


@each_page
def test_the_python_examples_run(page, furnished):
    for example in manual.blocks(page, "python"):
        if "label_studio_ml" not in example:  # Not on PyPI in a release that works.
            exec(compile(example, page.name, "exec"), {})


@each_page
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings], path
