"""File locks. Each is free again once every process that holds its file has ended."""

import contextlib
import fcntl
import time
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

POLL_SECONDS = 0.02


@contextlib.contextmanager
def hold(path: Path, shared: bool = False) -> Iterator[None]:
    """Wait for the lock, and hold it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        fcntl.flock(file, fcntl.LOCK_SH if shared else fcntl.LOCK_EX)
        yield


def take(file: BinaryIO | int) -> None:
    """Wait for the lock. It is held until the file is closed."""
    fcntl.flock(file, fcntl.LOCK_EX)


def try_to_take(file: BinaryIO | int, seconds: float = 0.0) -> bool:
    """Once taken, the lock is held until the file is closed."""
    deadline = time.monotonic() + seconds
    while not _try(file, fcntl.LOCK_EX):
        if time.monotonic() >= deadline:
            return False
        time.sleep(POLL_SECONDS)
    return True


def has_holder(file: BinaryIO) -> bool:
    """To ask holds the lock for an instant, but never against another who asks."""
    if not _try(file, fcntl.LOCK_SH):
        return True
    fcntl.flock(file, fcntl.LOCK_UN)
    return False


def is_held(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return has_holder(file)
    except FileNotFoundError:
        return False


def wait_until_free(path: Path, seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while is_held(path):
        if time.monotonic() > deadline:
            return False
        time.sleep(POLL_SECONDS)
    return True


def _try(file: BinaryIO | int, mode: int) -> bool:
    try:
        fcntl.flock(file, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
