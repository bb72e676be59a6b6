"""The two files that take a process's output, read as they grow."""

import os
from collections.abc import Callable
from pathlib import Path

from mam_invoke.agents.headless import Output
from mam_invoke.system.limits import MIB

_LONGEST_LINE = 4 * MIB
_SAFE = os.O_NOFOLLOW | os.O_NONBLOCK


def log_paths(folder: Path, attempt: int) -> tuple[Path, Path]:
    return folder / f"stdout-{attempt}.log", folder / f"stderr-{attempt}.log"


class Logs:
    """They are held open, so it does no harm when `git clean` deletes them."""

    def __init__(self, folder: Path, attempt: int, output: Output) -> None:
        stdout, stderr = log_paths(folder, attempt)
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._stdout = _Log(stdout, output.read_stdout)
        self._stderr = _Log(stderr, output.read_stderr)

    @property
    def descriptors(self) -> tuple[int, int]:
        return self._stdout.descriptor, self._stderr.descriptor

    @property
    def size(self) -> int:
        """The bytes read so far."""
        return self._stdout.offset + self._stderr.offset

    def read(self) -> None:
        self._stdout.read()
        self._stderr.read()

    def close(self) -> None:
        self._stdout.close()
        self._stderr.close()


class _Log:
    def __init__(self, path: Path, take: Callable[[str], None]) -> None:
        self.descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_APPEND | _SAFE, 0o600)
        self.offset = 0
        self._take = take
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
            self._take(line.decode(errors="replace").strip())
