"""CPU time and peak memory of `arguendo convert` as the input grows."""

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.tables import print_table

SIZES = (10_000, 100_000)
COMMAND = [sys.executable, "-c", "from arguendo_backend.cli import main; main()", "convert"]
# Each step reads what an earlier one wrote.
STEPS = [
    ("in.jsonl", "out.jsonl"),
    ("in.jsonl", "out.csv"),
    ("out.csv", "csv.jsonl"),
    ("in.jsonl", "out.conll"),
    ("out.conll", "conll.jsonl"),
    ("in.jsonl", "out.parquet"),
    ("out.parquet", "parquet.jsonl"),
]


def main() -> None:
    """Convert 10,000 and 100,000 labelled texts, each in a process of its own."""
    results: dict[tuple[str, str], list[str]] = {step: [] for step in STEPS}
    for size in SIZES:
        with TemporaryDirectory() as folder:
            with Path(folder, "in.jsonl").open("w", encoding="utf-8") as file:
                file.writelines(json.dumps(_record(number)) + "\n" for number in range(size))
            for source, target in STEPS:
                results[source, target].append(_measure([source, "-o", target], folder))
    print_table(
        ["Conversion", *(f"{size:,} documents" for size in SIZES)],
        *([" to ".join(Path(f).suffix[1:] for f in step), *results[step]] for step in STEPS),
    )


def _record(number: int) -> dict[str, object]:
    premise, conclusion = f"Bus {number} is late on most mornings", "the route needs its own lane"
    text = f"{premise}, so {conclusion}."
    start = text.index(conclusion)
    return {
        "id": f"d{number}",
        "text": text,
        "spans": [
            {"id": "s1", "start": 0, "end": len(premise), "label": "Premise"},
            {"id": "s2", "start": start, "end": start + len(conclusion), "label": "Conclusion"},
        ],
        "relations": [{"source": "s1", "target": "s2", "label": "supports"}],
        "verdicts": [{"conclusion": "s2", "sufficient": False, "objection": "It may leave late."}],
    }


def _measure(arguments: list[str], folder: str) -> str:
    process = subprocess.Popen([*COMMAND, *arguments], cwd=folder)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"convert {' '.join(arguments)} failed")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return f"{usage.ru_utime + usage.ru_stime:.1f} s, {megabytes:.0f} MB"
