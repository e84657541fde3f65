"""The examples in the manual, and a folder with the files that they name."""

import json
import re
import shlex
from pathlib import Path

from arguendo import Text
from arguendo_exports import write
from tests.backend.examples import argument
from tests.exports import samples

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SERVERS = {"up", "serve"}  # They never return. `tests/e2e` starts both.
ON_PROJECTS = {
    "connect",
    "disconnect",
    "import",
    "export",
    "status",
    "rollback",
    "freeze",
    "backup",
}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def commands(page):
    """The arguments of each `arguendo` line, without what the shell would take."""
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ")
    found = re.findall(r"^(?:\w+=\S+ )*arguendo ([^&>|\n]*)", lines, re.M)
    split = [shlex.split(line, comments=True) for line in found]
    assert not any(word.startswith(("/", "~", "..")) for words in split for word in words), page
    return split


def needs_project(words):
    return words[0] in ON_PROJECTS or "--project" in words


def labelled(number):
    text = argument(number)
    cut = text.index(", so ")
    spans = [(0, cut, "Premise"), (cut + 5, len(text) - 1, "Conclusion")]
    return samples.text(spans, words=text, id=str(number), sufficient=number % 2 == 0)


def furnish(folder):
    for name in "essays", "my-essays":
        (folder / name).mkdir()
        (folder / name / "trams.txt").write_text(argument(0))
    (folder / "argument.txt").write_text(argument(0))
    (folder / "survey.csv").write_text(f'Name,Answer\nAda,"{argument(0)}"\n')
    (folder / "project-export.json").write_text(json.dumps([samples.task(*[samples.text()] * 3)]))
    write([Text(id="1", text=argument(0))], "csv", folder / "arguments.csv")
    write([samples.tree()], "kialo", folder / "debate.txt")
    write(map(labelled, range(8)), "jsonl", folder / "labelled.jsonl")
    write(map(labelled, range(8, 12)), "jsonl", folder / "held-out.jsonl")
