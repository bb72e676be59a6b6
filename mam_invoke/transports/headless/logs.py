"""A file that takes a process's output, read as it grows."""

import os
from collections.abc import Callable
from pathlib import Path

from mam_invoke.system.limits import MIB

_LONGEST_LINE = 4 * MIB


class Log:
    """It is held open, so it does no harm when `git clean` deletes it."""

    def __init__(self, path: Path, take_line: Callable[[str], None]) -> None:
        flags = os.O_RDWR | os.O_CREAT | os.O_APPEND | os.O_NOFOLLOW | os.O_NONBLOCK
        self.descriptor = os.open(path, flags, 0o600)
        self.offset = 0
        self._take_line = take_line
        self._unfinished = b""

    def read(self) -> None:
        size = os.fstat(self.descriptor).st_size
        # A program that floods its output is followed only at the end of it.
        self.offset = max(self.offset, size - 16 * _LONGEST_LINE)
        while self.offset < size:
            data = os.pread(self.descriptor, min(size - self.offset, MIB), self.offset)
            if not data:
                break
            self.offset += len(data)
            *lines, self._unfinished = (self._unfinished + data).split(b"\n")
            self._unfinished = self._unfinished[:_LONGEST_LINE]
            for line in lines:
                self._pass_on(line)

    def close(self) -> None:
        self.read()
        self._pass_on(self._unfinished)
        os.close(self.descriptor)

    def _pass_on(self, line: bytes) -> None:
        if line.strip():
            self._take_line(line.decode(errors="replace").strip())
