"""The user's keys, and masking them in whatever this process writes.

A key is an unbroken run of 16 or more letters and digits, with some of both, that HEAD does not
hold. They belong to the process, so that no writer can forget them: `text.printable`,
`files.write_private`, the journal and requests all mask. Other programs' files get `mask_file`.
"""

import contextlib
import hashlib
import os
import re
import stat
import threading
from collections.abc import Callable, Collection
from pathlib import Path

from mam_invoke.system.errors import MamError
from mam_invoke.system.limits import MIB

SHORTEST = 16
_MASK = re.compile(r"\(masked:[0-9a-f]{6}\)")  # no longer than a key, so it fits in its place
_SHAPES = bytes(ord("a") if bytes([code]).isalnum() else ord(" ") for code in range(256))
_LONG_SHAPE = re.compile(b"a" * SHORTEST + b"a*")


def runs_in(data: bytes) -> set[str]:
    """The stretches that have a key's form."""
    # Ten times as fast as a pattern with a character class.
    runs = (data[m.start() : m.end()] for m in _LONG_SHAPE.finditer(data.translate(_SHAPES)))
    return {run.decode() for run in runs if not (run.isalpha() or run.isdigit())}


def fingerprint(key: str) -> str:
    return hashlib.sha256(f"mam key {key}".encode()).hexdigest()[:16]


class Keys:
    def __init__(
        self,
        candidates: Collection[str] = (),
        lost: Collection[str] = (),
        held_by_head: Callable[[Collection[str]], Collection[str]] = lambda candidates: (),
    ) -> None:
        """`lost` has the fingerprints of keys whose source is gone. Each is known on sight.

        HEAD is searched only once a candidate turns up, which in most runs is never.
        """
        self._keys = set(candidates)
        self._unjudged = set(candidates)
        self._lost = set(lost)
        self._held_by_head = held_by_head
        self._lock = threading.RLock()

    def __bool__(self) -> bool:
        return bool(self._keys or self._lost)

    def found_in(self, data: bytes) -> list[str]:
        """The longest first, since one key may hold another."""
        runs = runs_in(data) if self else None
        if not runs:
            return []
        with self._lock:
            if self._lost:
                back = {run for run in runs - self._keys if fingerprint(run) in self._lost}
                self._lost.difference_update(map(fingerprint, back))
                self._keys |= back
                self._unjudged |= back
            joined = " ".join(runs)
            found = {key for key in self._keys if key in joined}
            if found & self._unjudged:
                asked, self._unjudged = self._unjudged, set()
                self._keys.difference_update(self._held_by_head(asked))
            return sorted(found & self._keys, key=len, reverse=True)

    def behind(self, mask: str) -> str | None:
        with self._lock:
            return next((key for key in self._keys if _mask(key) == mask), None)


_current = Keys()


def use(keys: Keys) -> None:
    global _current
    _current = keys


def current() -> Keys:
    return _current


def masked(text: str) -> str:
    if _current and len(text) >= SHORTEST:
        for key in _current.found_in(text.encode(errors="replace")):
            text = text.replace(key, _mask(key))
    return text


def unmasked(command: str) -> str:
    """A command as the user typed it. A resume reads it from the journal, with its keys masked."""
    for mask in _MASK.findall(command):
        if not (key := _current.behind(mask)):
            raise MamError(
                f"The command `{command}` holds a key that is no longer in your files or "
                "variables. Put it back there, or give the command again."
            )
        command = command.replace(mask, key)
    return command


def mask_file(path: Path) -> None:
    """Overwrite the keys where they stand, so that a program may still be appending."""
    if not _current:
        return
    with contextlib.suppress(OSError):  # it is gone, or a link
        descriptor = os.open(path, os.O_RDWR | os.O_NOFOLLOW | os.O_NONBLOCK)
        try:
            status = os.fstat(descriptor)
            if stat.S_ISREG(status.st_mode) and status.st_nlink == 1:  # or it may be the user's
                for offset in range(0, status.st_size, 4 * MIB):
                    _mask_part(descriptor, offset, 4 * MIB + MIB // 8)
        finally:
            os.close(descriptor)


def _mask_part(descriptor: int, offset: int, size: int) -> None:
    data = os.pread(descriptor, size, offset)
    if found := _current.found_in(data):
        for key in found:
            data = data.replace(key.encode(), _mask(key).ljust(len(key), "*").encode())
        os.pwrite(descriptor, data, offset)


def _mask(key: str) -> str:
    return f"(masked:{fingerprint(key)[:6]})"
