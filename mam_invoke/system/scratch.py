"""Temporary folders that a later run removes, if their process was killed."""

import contextlib
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from mam_invoke.system import locks

_PREFIX, _LOCK = "mam-index-", "in-use"


@contextlib.contextmanager
def folder() -> Iterator[Path]:
    path = Path(tempfile.mkdtemp(prefix=_PREFIX))
    try:
        with locks.hold(path / "locking"):
            (path / "locking").rename(path / _LOCK)  # so that nobody finds it before it is held
            yield path
    finally:
        shutil.rmtree(path, ignore_errors=True)


def remove_leftovers() -> None:
    for path in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        # It may be another user's, or be made or removed at this moment.
        with contextlib.suppress(OSError), (path / _LOCK).open("rb") as lock:
            if not locks.has_holder(lock):
                shutil.rmtree(path)
