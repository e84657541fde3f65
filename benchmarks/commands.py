"""The commands that need no model, from start to end."""

import os
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.deployment import ARGUENDO
from benchmarks.tables import print_table
from benchmarks.timing import seconds


def main(files: list[Path]) -> None:
    """Time `--help`, `status`, and `convert` of the files."""
    rows = []
    with tempfile.TemporaryDirectory() as home:
        variables = os.environ | {"ARGUENDO_HOME": home}
        run = partial(subprocess.run, env=variables, capture_output=True, check=True)
        for command in [["--help"], ["status"], ["convert", *map(str, files), "--to", "jsonl"]]:
            rows.append([f"`{command[0]}`", f"{seconds(run, [*ARGUENDO, *command]):.1f}"])
    print_table(["Command", "Seconds"], *rows)
