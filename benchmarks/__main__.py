import sys
from pkgutil import resolve_name

import typer

COMMANDS = {
    "microtexts": "microtexts:main",
    "essays": "essays:main",
    "kialo": "kialo:main",
    "fallacies": "fallacies:main",
    "signals": "signals:main",
    "casa": "casa:main",
    "write-sheet": "judging:write_sheet",
    "score-sheet": "judging:score_sheet",
    "paragraphs": "paragraphs:main",
    "loop": "loop:main",
    "speed": "speed:labels",
    "speed-casa": "speed:casa",
    "speed-training": "speed:training",
    "precision": "precision:main",
    "conversion": "conversion:main",
    "unprepared": "waiting:unprepared",
    "prepared": "waiting:prepared",
    "interfaces": "interfaces:main",
    "commands": "commands:main",
    "tasks": "growth:main",
    "length": "length:main",
    "memory": "memory:main",
}

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.callback()(lambda: None)  # Or a single command would lose its name.
# Only the one that is asked for: a child process inherits the peak memory of importing torch.
for name in COMMANDS.keys() & sys.argv[1:2] or COMMANDS:
    app.command(name)(resolve_name(f"benchmarks.{COMMANDS[name]}"))
app()
