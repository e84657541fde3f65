"""The manual's commands on projects, each against one that has annotations."""

import pytest

from tests import manual

pytestmark = pytest.mark.label_studio

COMMANDS = [w for page in manual.PAGES for w in manual.commands(page) if manual.needs_project(w)]


def test_the_commands_run(site, admin, tmp_path, monkeypatch):
    site.run("connect", "Essays", "--template", "essay")
    number = site.project("Essays").id
    site.add(number, [manual.labelled(n).model_dump() for n in range(20, 24)])
    # What a reader would put their own in place of.
    ours = dict.fromkeys(["PROJECT", "7", "my-essays (essay)"], number)
    ours |= {"ada@example.org": admin("GET", "current-user/whoami")["email"]}
    ours |= {"2027-03-01": "2020-01-01"}
    assert len(COMMANDS) > 5
    for step, words in enumerate(COMMANDS):
        (folder := tmp_path / str(step)).mkdir()
        manual.furnish(folder)
        monkeypatch.chdir(folder)
        site.run(*(ours.get(word, word) for word in words))
