import re
from pathlib import Path

import pytest
import typer

from arguendo import ModelSettings
from arguendo_backend.cli import app
from arguendo_backend.settings import Settings

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MANUAL = "\n".join(page.read_text("utf-8") for page in PAGES)
COMMANDS = typer.main.get_command(app).commands


def test_every_command_and_setting_is_documented():
    assert [name for name in COMMANDS if f"arguendo {name}" not in MANUAL] == []
    settings = [name.upper() for name in Settings.model_fields | ModelSettings.model_fields]
    assert [name for name in settings if f"{name}`" not in MANUAL] == []


def test_the_examples_use_options_that_exist():
    for name, arguments in re.findall(r"^arguendo (\w+)([^#\n]*)", MANUAL, re.MULTILINE):
        known = {flag for option in COMMANDS[name].params for flag in option.opts}
        assert set(re.findall(r"(?<= )--?[a-z-]+", arguments)) <= known, name


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
