"""What is too large is refused with its reason, by a process that has little memory."""

import io
import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

from arguendo import ArguendoError, Claim, Tree, limits
from arguendo_backend.service import Service
from arguendo_backend.settings import Settings
from arguendo_backend.status import Status
from arguendo_backend.store import Project
from arguendo_backend.web import access, create_app
from arguendo_exports import read, write
from arguendo_label_config import Schema, to_tasks
from tests.backend.examples import KEY, config, predict_call, setup_call

ROOM = 400 * 2**20  # Beyond what the imports take. The largest request alone is a third of it.
DEEP = "[" * 100_000 + "]" * 100_000
NESTED = "[" * 300 + "]" * 300  # Python reads this, and could not write it again.
EXPECTED = {
    "a request of too many bytes": "413",
    "a request of too many values": "5,000,000 values",
    "a request of too many tasks": "at most 100000 items",
    "a deep request": "Nested too deeply",
    "a long task": "over 200,000 characters",
    "a nested task": "nested more than 100 deep",
    "a long config": "1,000,000 characters",
    "a config of many tags": "5,000 tags",
    "a nested config": "nested more than 100 deep",
    "a deep line": "line 1: it is nested more than 100 deep",
    "a nested line": "line 1: it is nested more than 100 deep",
    "a deep array": "nested more than 100 deep",
    "a nested item": "item 1: it is nested more than 100 deep",
    "a nested cell": "line 2: it is nested more than 100 deep",
    "a tree of many claims": "100,001 claims",
    "a deep tree": "19,999 levels",
    "a tree of long paths": "characters in the paths",
}


def tree(size, parent, thesis="A thesis."):
    replies = (Claim(id=str(n), parent=str(parent(n)), text="A reply.") for n in range(1, size))
    return Tree(id="big", claims=[Claim(id="0", text=thesis), *replies])


def attempts(folder):
    """In the order of `EXPECTED`. Each returns its refusal, or raises it."""
    service = Service(Settings(home=folder, label_studio_token=None, password=None))
    client, schema = create_app(service).test_client(), Schema.parse(config("tree"))

    def post(path, body, **options):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        answer = client.post(
            path, input_stream=io.BytesIO(data), content_type="application/json", **options
        )
        return f"{answer.status_code} {answer.text}"

    def notice(data):
        post("/predict", predict_call([{"id": 1, "data": data}]))
        return str(Status(Project.get(service.store, KEY), service.settings).notices)

    def convert(name, content):
        (folder / name).write_text(content)
        write(read(folder / name), output=folder / "out.jsonl")

    length = {"CONTENT_LENGTH": str(access.LARGEST_REQUEST + 1)}
    return [
        lambda: post("/predict", {}, environ_overrides=length),
        lambda: post("/predict", b"{}," * (access.LARGEST_REQUEST // 3)),
        lambda: post("/predict", predict_call([0] * 100_001)),
        lambda: post("/predict", DEEP.encode()),
        lambda: notice({"text": "word " * 2_000_000}),
        lambda: notice({"text": "A text.", "own": json.loads(NESTED)}),
        lambda: post("/setup", setup_call(schema="x" * 10_000_000)),
        lambda: post("/setup", setup_call(schema="<Labels>" * 50_000 + "</Labels>" * 50_000)),
        lambda: post("/setup", setup_call(schema="<Labels>" * 4000 + "</Labels>" * 4000)),
        lambda: convert("a.jsonl", f'{{"text": "A text.", "own": {DEEP}}}'),
        lambda: convert("a.jsonl", f'{{"text": "A text.", "own": {NESTED}}}'),
        lambda: convert("a.json", DEEP),
        lambda: convert("a.json", f'[{{"text": "A text.", "own": {NESTED}}}]'),
        lambda: convert("a.csv", f"text,spans\nA text.,{NESTED}"),
        lambda: to_tasks(tree(100_001, lambda _: 0), schema),
        lambda: to_tasks(tree(20_000, lambda n: n - 1), schema),
        lambda: to_tasks(tree(5000, lambda _: 0, thesis="word " * 30_000), schema),
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the cap")
def test_each_limit_holds_under_a_memory_cap():
    root = Path(__file__).parent.parent
    lines = subprocess.check_output([sys.executable, "-m", "tests.test_limits"], cwd=root)
    refusals = dict(zip(EXPECTED, map(json.loads, lines.splitlines()), strict=True))
    assert {case: why for case, why in refusals.items() if EXPECTED[case] not in why} == {}


def test_a_tree_at_the_limit_becomes_tasks():
    deepest = tree(limits.DEEPEST_CLAIM + 1, lambda n: n - 1)
    assert len(to_tasks(deepest, Schema.parse(config("tree")))) == limits.DEEPEST_CLAIM


def test_the_pairs_of_a_deeper_tree_stop_at_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr("arguendo_exports.formats.pairs.DEEPEST_CLAIM", 3)
    written = write([tree(1000, lambda n: n - 1)], "pairs", tmp_path / "pairs.jsonl")
    assert len((tmp_path / "pairs.jsonl").read_text().splitlines()) == 6
    assert written.left_out.total() == 996


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        prepared = attempts(Path(scratch))
        cap = psutil.Process().memory_info().vms + ROOM
        resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
        for attempt in prepared:
            try:
                print(json.dumps(str(attempt())[:300]))
            except ArguendoError as error:
                print(json.dumps(str(error)))
