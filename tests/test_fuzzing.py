"""Damaged input gives documents that can be written again, or a message. Never a traceback."""

import json
import os
import random
import re
from contextlib import suppress

import pytest

from arguendo import ArguendoError
from arguendo_exports import ReadOptions, read, write
from arguendo_exports.formats import FORMATS
from arguendo_label_config import (
    TEMPLATE_NAMES,
    Schema,
    count_edits,
    load_template,
    read_annotation,
    to_tasks,
)
from tests.exports import samples

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "150"))
TEXT, TREE = samples.text(sufficient=False, objection="Gardens feed them."), samples.tree()
PIECES = [*"\"'\\,;|\t\n\r\0 #$<>[]{}.:-", "-1", "0", "9" * 5000, "1e999", "²", "\ufeff", "\\ud83d"]
VALUES = [None, True, -1, 10**30, 1.5, float("nan"), "", "x", "\ud83d", [], [None], [[]], {}]
VALUES += [{"id": None}, [{}], ["x"]]
KEYS = ["arguendo", "data", "id", "meta", "other_keys", "split", "text", "tree_keys", "sources"]


def damage_text(text, chance):
    pieces = re.findall(r"\w+|\W", text)
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(pieces) + 1)
        pieces[at : at + chance.choice([0, 1, 1, 8])] = [chance.choice(PIECES + pieces)]
    return "".join(pieces)


def damage_json(value, chance):
    """Valid JSON of the wrong shape gets further than damaged characters do."""
    value = json.loads(json.dumps(value))
    holders = [value]
    for holder in holders:
        members = holder.values() if isinstance(holder, dict) else holder
        holders += [member for member in members if member and isinstance(member, dict | list)]
    holder = chance.choice(holders)
    key = chance.choice([*holder, chance.choice(KEYS)] if isinstance(holder, dict) else [0, -1])
    if chance.random() < 0.2:
        with suppress(KeyError):
            del holder[key]
    else:
        holder[key] = chance.choice(VALUES)
    return value


def damage_file(content, chance):
    with suppress(ValueError):
        if chance.random() < 0.8:
            return json.dumps(damage_json(json.loads(content), chance))
    return damage_text(content, chance)


def clean_files():
    for name, format in FORMATS.items():
        for document in TEXT, TREE:
            if format.reads and isinstance(document, format.writes):
                yield pytest.param(format, document, id=f"{name}-{type(document).__name__}")


@pytest.mark.parametrize(("format", "document"), list(clean_files()))
def test_readers(format, document, tmp_path):
    chance, path = random.Random(0), tmp_path / f"file{format.suffixes[0]}"
    write([document], format.name, path)
    clean = path.read_bytes()
    assert list(read(path))
    writers = [name for name, each in FORMATS.items() if isinstance(document, each.writes)]
    for number in range(ROUNDS):
        if format.name == "parquet":
            at = chance.randrange(len(clean))
            path.write_bytes(clean[:at] + chance.randbytes(1) + clean[at + 1 :])
        else:
            path.write_text(damage_file(clean.decode("utf-8-sig"), chance), "utf-8")
        with suppress(ArguendoError):
            documents = list(read(path, ReadOptions(chance.choice([None, format.name]))))
            write(documents, chance.choice(writers), tmp_path / str(number))


@pytest.mark.parametrize("template", TEMPLATE_NAMES)
def test_configs(template):
    chance = random.Random(0)
    clean = re.sub(r"<Style>.*?</Style>", "", load_template(template).config, flags=re.DOTALL)
    document, accepted = TREE if template in ("tree", "pair") else TEXT, 0
    values = [*re.findall(r'="([^"]*)"', clean), "", "$a.b", "$text.x", "$arguendo", "$id"]
    for _ in range(ROUNDS):
        swapped = re.sub(
            r'(?<==")[^"]*',
            lambda m: m[0] if chance.random() > 0.05 else chance.choice(values),
            clean,
        )
        with suppress(ArguendoError):
            schema = Schema.parse(chance.choice([swapped, damage_text(clean, chance)]))
            for task in to_tasks(document, schema):
                for annotation in task.get("annotations", ()):
                    read_annotation(task, annotation, schema)
            accepted += 1
    assert accepted


@pytest.mark.parametrize("schema", [samples.ESSAY, samples.TREE], ids=["essay", "tree"])
def test_annotations(schema):
    """Label Studio stores any result that is sent to it, and any data."""
    chance = random.Random(0)
    is_tree = schema.holds_trees
    clean = samples.tree_tasks(TREE)[-1] if is_tree else samples.task(TEXT, suggestion=TEXT)
    assert read_annotation(clean, clean["annotations"][0], schema)
    for _ in range(ROUNDS * 3):
        task = json.loads(json.dumps(clean))
        holders = [*task["annotations"], *task.get("predictions", ())]
        holder, key = chance.choice([(task, "data"), *((each, "result") for each in holders)])
        holder[key] = damage_json(holder[key], chance)
        with suppress(ArguendoError):
            read_annotation(task, task["annotations"][0], schema)
            count_edits(task, task["annotations"][0], schema)
