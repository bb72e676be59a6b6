"""The errors that become one message and an exit code, never a traceback."""

import difflib
from collections.abc import Iterable


class MamError(Exception):
    """Its text gives the cause and the next step. Exit 1 before a run starts, 3 within one."""


class Interrupted(BaseException):
    """A signal ended the run. Not an Exception, so that nothing swallows it on the way up."""

    def __init__(self, signal_number: int) -> None:
        super().__init__(signal_number)
        self.signal_number = signal_number


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence that suggests the nearest known word, or lists them all."""
    choices = list(known)
    if nearest := difflib.get_close_matches(word, choices, n=1):
        return f"Did you mean '{nearest[0]}'?"
    return f"Use one of: {', '.join(choices)}."


def os_problem(error: OSError) -> str:
    """The cause of a failed system call, with the file that it concerns."""
    cause = error.strerror or str(error)
    return f"{error.filename}: {cause}" if error.filename else cause
