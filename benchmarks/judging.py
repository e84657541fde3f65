"""Objections and rewrites, judged blind by `rubric.md`: write a sheet, and score it once judged."""

import json
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any

from arguendo import ArguendoError, Text
from arguendo.models.generator import Prompt, Request
from arguendo.pipeline import Pipeline
from arguendo.revision import revise
from benchmarks.arguments import load
from benchmarks.tables import accuracy, print_table

Row = dict[str, Any]

# As in Liu et al. (2024): the whole text, one example, and the first answer.
DIRECT = Prompt(
    "The argument is insufficient. In one sentence, describe a specific situation that challenges "
    "its sufficiency. Do not include any explanation.",
    (
        (
            "Trams are quiet and people enjoy riding them, so the town should build a tram line.",
            "However, the line could cost far more than electric buses, which are just as quiet.",
        ),
    ),
    max_tokens=80,
)


def write_sheet(
    folder: Path,
    sheet: Path,
    key: Path,
    sets: str = "LFD,MAFALDA,Essays",
    count: int = 102,
    most_words: int = 60,
    rewrites: int = 20,
) -> None:
    """Object to arguments that both people and the verdict call insufficient, and rewrite some."""
    pipeline = Pipeline()
    by_set = [_weak(load(folder, name), most_words, pipeline) for name in sets.split(",")]
    in_turn = filter(None, chain.from_iterable(zip_longest(*by_set)))
    texts = pipeline.annotate(list(islice(in_turn, count)), ["objections"], "argument")
    objections: dict[str, Sequence[str | None]] = {
        "Arguendo": [text.verdicts[0].objection for text in texts],
        "Direct prompting": pipeline.models.complete(DIRECT, [Request(t.text) for t in texts]),
    }
    entries = [
        ({"argument": text.text, "objection": objection}, {"method": method})
        for method, written in objections.items()
        for text, objection in zip(texts, written, strict=True)
        if objection
    ]
    random.Random(0).shuffle(entries)
    pairs = list(_rewrites(texts[:rewrites], pipeline))
    for path, rows in zip((sheet, key), zip(*entries, *pairs, strict=True), strict=True):
        lines = (json.dumps({"id": number, **row}) + "\n" for number, row in enumerate(rows))
        path.write_text("".join(lines), "utf-8")
    print_table(
        [f"{len(texts)} insufficient verdicts", "Answered"],
        *([method, accuracy(list(map(bool, written)))] for method, written in objections.items()),
        ["Rewrites", f"{len(pairs)} of {len(texts[:rewrites])}"],
    )


def score_sheet(judged: Path, key: Path) -> None:
    """Score the judge's answers, which have one line for each line of the sheet."""
    answers = {row["id"]: row for row in _read(judged)}
    outcomes: dict[tuple[str, str], list[bool]] = defaultdict(list)
    for secret in _read(key):
        if not (answer := answers.get(secret["id"])):
            raise ArguendoError(f"{judged} has no answer for the id {secret['id']}.")
        if "rewrite" in secret:
            found = {
                "better": answer["better"] == secret["rewrite"],
                "tie": answer["better"] == "tie",
                "worse": answer["better"] not in (secret["rewrite"], "tie"),
                "same content": answer["same_content"],
            }
        else:
            found = {name: answer[name] for name in ("rational", "feasible")}
        for question, outcome in found.items():
            outcomes[secret["method"], question].append(outcome)
    print_table(
        ["Method", "Question", "Cases", "Yes"],
        *([*names, str(len(found)), accuracy(found)] for names, found in sorted(outcomes.items())),
    )


def _weak(gold: Sequence[Text], most_words: int, pipeline: Pipeline) -> Iterator[Text]:
    for text in gold:
        if len(text.text.split()) <= most_words and not text.verdicts[0].sufficient:
            (judged,) = pipeline.annotate([text], ["spans", "sufficiency"], "argument")
            yield from (judged for verdict in judged.verdicts if not verdict.sufficient)


def _rewrites(texts: Sequence[Text], pipeline: Pipeline) -> Iterator[tuple[Row, Row]]:
    randomness = random.Random(0)
    for revision in revise(pipeline, texts):
        if revision.after:
            old, new = randomness.sample("ab", 2)
            versions = {old: revision.before.text, new: revision.after.text}
            yield dict(sorted(versions.items())), {"method": "Rewrites", "rewrite": new}


def _read(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]
