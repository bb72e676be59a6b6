"""What a CLI writes about its own session. The formats are internal, so any answer may be None."""

import contextlib
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from mam_invoke.agents.screen import Activity
from mam_invoke.journal.usage import Usage
from mam_invoke.system.processes import Process

# What reading a file raises once a release has moved it, or has changed its shape.
UNREADABLE = (OSError, ValueError, LookupError, TypeError, AttributeError)


class CliStatus(NamedTuple):
    activity: Activity
    detail: str = ""
    background: bool = False  # a command of its runs on


class Count(NamedTuple):
    usage: Usage | None
    final: bool = True  # otherwise the CLI has yet to write the end of the turn


class CliRecords:
    """Those of a CLI that keeps none."""

    def __init__(self, process: Process) -> None:
        self.process = process

    def status(self) -> CliStatus | None:
        return None

    def count(self, turn: str) -> Count:
        """The tokens of the turn, with those of its reminders."""
        return Count(None)

    def folder(self, variable: str, in_home: str) -> Path:
        """Where the CLI keeps its files. Its environment may differ from ours."""
        environment = self.process.environment
        home = environment.get("HOME") or os.path.expanduser("~")
        return Path(environment.get(variable) or os.path.join(home, in_home))


def entries(path: Path, *words: bytes) -> Iterator[Any]:
    """The JSON lines that hold one of `words`. The last line may be half written."""
    with path.open("rb") as file:
        for line in file:
            if any(word in line for word in words):
                with contextlib.suppress(ValueError):
                    yield json.loads(line)
