"""Output appears whole or not at all, and replaces nothing unasked."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from arguendo.errors import ArguendoError


@contextmanager
def staged(output: Path, overwrite: bool) -> Iterator[Path]:
    """Give a path to write in place of `output`. It and its siblings are moved there at the end."""
    _check_free(output, overwrite)  # Now, as well as later: the work between may take hours.
    output = output.resolve()
    # On the same file system, so that moving is renaming.
    nearest = next(folder for folder in [output, *output.parents] if folder.is_dir())
    with TemporaryDirectory(prefix=".arguendo-", dir=nearest) as scratch:
        new, old = Path(scratch, "new"), Path(scratch, "old")
        new.mkdir()
        old.mkdir()
        yield new / output.name
        moves = {made: output.with_name(made.name) for made in new.iterdir()}
        for made, target in moves.items():
            _check_free(target, overwrite)
            _check_same_kind(made, target)
        output.parent.mkdir(parents=True, exist_ok=True)
        for made, target in moves.items():
            if target.is_dir():  # The folder itself stays: it may be mounted, or someone's cwd.
                _move_contents(target, old)
                _move_contents(made, target)
            else:
                made.replace(target)


@contextmanager
def printed(suffix: str) -> Iterator[Path]:
    """Give a path to write, and copy that file to standard output at the end."""
    with TemporaryDirectory() as scratch:
        path = Path(scratch, f"output{suffix}")
        yield path
        if list(Path(scratch).iterdir()) != [path]:
            raise ArguendoError("this output is several files: name a folder for them with -o")
        sys.stdout.flush()
        with path.open("rb") as file:
            shutil.copyfileobj(file, sys.stdout.buffer)
        sys.stdout.buffer.flush()


def _check_free(target: Path, overwrite: bool) -> None:
    if target.exists() and not (target.is_file() or target.is_dir()):
        raise ArguendoError(f"{target} is neither a file nor a folder. Leave out -o to print")
    taken = visible_entries(target) if target.is_dir() else target.exists()
    if taken and not overwrite:
        raise ArguendoError(f"{target} exists. Choose another name, or add --overwrite")


def _check_same_kind(made: Path, target: Path) -> None:
    """A slip such as `-o . --overwrite` must not delete a folder of other work."""
    if not target.is_dir():
        return
    if not made.is_dir():
        raise ArguendoError(f"{target} is a folder, and this output is one file")
    suffixes = {path.suffix for path in made.rglob("*") if path.is_file()}
    for path in (path for entry in visible_entries(target) for path in [entry, *entry.rglob("*")]):
        if path.is_file() and path.suffix not in suffixes:
            raise ArguendoError(
                f"{target} holds other work, such as {path.name}, so it is not replaced. "
                "Choose another folder"
            )


def visible_entries(folder: Path) -> list[Path]:
    """Hidden files, such as `.git` and our own scratch folder, are left alone."""
    return sorted(entry for entry in folder.iterdir() if not entry.name.startswith("."))


def _move_contents(source: Path, target: Path) -> None:
    for entry in visible_entries(source):
        entry.rename(target / entry.name)
