"""The command line from start to end, imports and the loading of models included."""

import os
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.deployment import ARGUENDO
from benchmarks.tables import print_table


def main(files: list[Path]) -> None:
    """Run the commands on the files. `annotate` leaves out the objections."""
    names = [str(file.absolute()) for file in files]
    quick = "sufficiency,relations,stance,specificity"
    rows = []
    with tempfile.TemporaryDirectory() as home:
        for command in [
            ["--help"],
            ["status"],
            ["convert", *names, "--to", "jsonl"],
            ["annotate", *names, "--tasks", quick],
        ]:
            began, before = time.perf_counter(), os.times()
            variables = os.environ | {"ARGUENDO_HOME": home}
            subprocess.run([*ARGUENDO, *command], env=variables, capture_output=True, check=True)
            taken, used = time.perf_counter() - began, sum(os.times()[2:4]) - sum(before[2:4])
            rows.append([f"`{command[0]}`", f"{taken:.1f}", f"{used:.1f}"])
    print_table(["Command", "Seconds", "CPU seconds"], *rows)
