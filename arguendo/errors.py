"""The error that users see."""

from pydantic import ValidationError

HALF_A_PAIR = "an id holds half of a surrogate pair, which is no character"


class ArguendoError(Exception):
    """A problem that the user can fix. The message names the cause and needs no traceback."""


def describe(error: ValidationError) -> str:
    """Say in one line which fields are wrong and why, without quoting the input."""
    problems = []
    for problem in error.errors():
        place = ".".join(str(step) for step in problem["loc"])
        message = problem["msg"].removeprefix("Value error, ")
        problems.append(f"{place}: {message}" if place else message)
    return "; ".join(problems)
