"""Errors and warnings."""

from dataclasses import dataclass, field


class Error(Exception):
    """A project does not load, or a run cannot go on. The text is what the command would show.

    If a callback has raised an exception, that is the ``__cause__``, with its traceback.
    """

    __module__ = "tertulia"


class Failure(Exception):
    """Raise this in an internal action to make it fail with a reason, which a plan can handle."""

    __module__ = "tertulia"


@dataclass(frozen=True)
class Diagnostic:
    """A finding of `check`. It prints as the command shows it."""

    is_error: bool
    message: str
    file: str | None
    line: int | None
    column: int | None
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text
