"""What running a CLI for one turn takes: its arguments, and a reader for what it prints."""

import json
from collections import deque
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

Event = Mapping[str, Any]


class Call(NamedTuple):
    """One start of a CLI."""

    line: str
    folder: Path
    options: tuple[str, ...]  # its permissions, the member's `args`, and the conversation to resume


class Output:
    """What one process has said so far. This class knows no format, and suits any program."""

    def __init__(self) -> None:
        self.conversation = ""
        self.activity = ""  # empty until the model has answered something
        self.error = ""  # why its latest request failed; a later answer clears it
        self.status: int | None = None  # the HTTP status of `error`, where the CLI gives it
        self.resets_at = 0.0  # when the limit in `error` ends, if a field says so
        self.finished = False  # it has reported the end of its turn
        # By the field names of `Usage`. A CLI reports each figure in one of the two ways.
        self.used: dict[str, float] = {}  # by this process
        self.totals: dict[str, float] = {}  # by the whole conversation
        self.last_lines: deque[str] = deque(maxlen=12)

    def read_stdout(self, line: str) -> None:
        self.activity = line
        self.last_lines.append(line)

    def read_stderr(self, line: str) -> None:
        if not line.startswith(("at ", 'File "')):  # the frames of a stack trace
            self.last_lines.append(line)

    def failed(self, error: object, status: int | None = None) -> None:
        self.error, self.status = str(error), status

    def close(self, exit_code: int | None) -> None:
        """The process has ended. Only the loop that started it learns its exit code."""


class EventOutput(Output):
    """The output of a CLI that prints one JSON object on each line."""

    def read_stdout(self, line: str) -> None:
        try:
            self.read_event(json.loads(line))
        except (AttributeError, LookupError, TypeError, ValueError, RecursionError):
            # Plain text, or an event that a release has changed. That costs a figure, not the turn.
            self.last_lines.append(line)

    def read_event(self, event: Event) -> None:
        raise NotImplementedError

    def answered(self, activity: str) -> None:
        self.activity, self.finished = str(activity), False
        self.error, self.status, self.resets_at = "", None, 0.0

    def add_tokens(self, read: int, written: int) -> None:
        self.used["input_tokens"] = self.used.get("input_tokens", 0) + int(read)
        self.used["output_tokens"] = self.used.get("output_tokens", 0) + int(written)


def tool_use(name: str, arguments: Event) -> str:
    """A tool's call in a few words, such as `Bash pytest -q`."""
    keys = ("command", "file_path", "filePath", "pattern", "path")
    return " ".join([name, *[str(arguments[key]) for key in keys if key in arguments][:1]])


class HeadlessMode(msgspec.Struct, frozen=True):
    arguments: Callable[[Call], list[str]]  # after the profile's command
    output: type[Output]
    resume: str  # the argument before a conversation's id, headless and interactive alike
    install: str  # a command
    log_in: str  # an instruction
    tied_to_folder: bool = False  # it opens a conversation only where that began
