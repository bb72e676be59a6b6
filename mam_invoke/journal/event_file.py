"""A run's events, one JSON object a line. A writer holds its lock for as long as it lives."""

import json
import os
import time
from collections.abc import Iterator
from io import BufferedReader
from pathlib import Path

import msgspec

from mam_invoke.journal import events
from mam_invoke.journal.events.event import Event, fold
from mam_invoke.journal.state import RunState
from mam_invoke.system import locks
from mam_invoke.system.errors import MamError

FORMAT = 1
_DAMAGE = (msgspec.ValidationError, ValueError, LookupError, TypeError, RecursionError)


class Reader:
    """Folds a journal, and goes on from there when it has grown."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.state = RunState()
        self.offset = 0  # after the last whole line; a crash may leave a torn one
        self._lines = 0

    def events_in(self, file: BufferedReader) -> Iterator[Event]:
        """The new ones in the open journal. Each is folded into `state` before it is given out."""
        file.seek(self.offset)
        for line in file:
            if not line.endswith(b"\n"):
                return
            event = self._fold(line, is_last=not file.peek(1))
            if event is None:
                return
            self.offset, self._lines = self.offset + len(line), self._lines + 1
            yield event

    def new_events(self) -> Iterator[Event]:
        with self.path.open("rb") as file:
            yield from self.events_in(file)

    def catch_up(self) -> RunState:
        for _ in self.new_events():
            pass
        return self.state

    def _fold(self, line: bytes, is_last: bool) -> Event | None:
        try:
            fields = json.loads(line)
            if self._lines == 0 and fields["format"] > FORMAT:
                raise MamError(
                    f"{self.path} has format {fields['format']}, from a newer mam_invoke; this one "
                    f"reads up to format {FORMAT}. Upgrade mam_invoke to open it."
                )
            event = events.decode(fields)
            fold(self.state, event)
        except _DAMAGE as error:
            if self._lines == 0:
                raise MamError(
                    f"{self.path}:1: this line is damaged, so the run cannot be opened. "
                    "Start a new run. Your files are not affected."
                ) from None
            if is_last and isinstance(error, json.JSONDecodeError | UnicodeDecodeError):
                return None
            raise MamError(
                f"{self.path}:{self._lines + 1}: this line is damaged. Delete it and all below it "
                "to go on from there, or start a new run. Your files are not affected."
            ) from None
        return event


class Writer:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._descriptor = _open_locked(path)
        self.state = RunState()
        try:
            self._read_back()
        except BaseException:
            self.close()
            raise

    def append(self, event: Event) -> Event:
        """Fold the event, and only then write it: one that cannot be folded is never stored."""
        event.at = event.at or round(time.time(), 4)
        line = events.encode(event)
        # Read back from the line, so that a live run and a resumed one cannot differ.
        stored = events.decode(json.loads(line))
        try:
            fold(self.state, stored)
            self.write(line)
            self._size += len(line)
        except BaseException as error:
            self._read_back()
            if isinstance(error, OSError):
                raise OSError(error.errno, error.strerror, str(self.path)) from None
            raise
        return stored

    def write(self, data: bytes) -> None:
        _write_all(self._descriptor, data)

    def _read_back(self) -> None:
        """Make the state that of the whole lines on disk, and cut off a torn one."""
        reader = Reader(self.path)
        with open(self._descriptor, "rb", closefd=False) as file:
            for _ in reader.events_in(file):
                pass
        vars(self.state).update(vars(reader.state))
        self._size = reader.offset
        os.ftruncate(self._descriptor, self._size)

    @property
    def was_deleted(self) -> bool:
        return os.fstat(self._descriptor).st_nlink == 0

    def write_again(self) -> None:
        """Bring back a journal that was deleted under us, from the file that we still hold."""
        fresh = _open_locked(self.path)
        try:
            os.ftruncate(fresh, 0)
            _write_all(fresh, os.pread(self._descriptor, self._size, 0))
        except BaseException:
            os.close(fresh)
            raise
        os.close(self._descriptor)
        self._descriptor = fresh

    def close(self) -> None:
        os.close(self._descriptor)


def _open_locked(path: Path) -> int:
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_APPEND | os.O_NOFOLLOW, 0o600)
    # A reader that asks whether the run is live holds the lock for an instant.
    if not locks.try_to_take(descriptor, seconds=1):
        os.close(descriptor)
        raise MamError(f"Run {path.parent.name} is still live. Wait for it.")
    return descriptor


def _write_all(descriptor: int, data: bytes) -> None:
    rest = memoryview(data)
    while rest:
        rest = rest[os.write(descriptor, rest) :]
