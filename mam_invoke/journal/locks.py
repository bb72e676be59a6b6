"""One run at a time for each working tree and each agent. A lock dies with its process."""

import contextlib
import hashlib
import os
import re
import stat
import time
from collections.abc import Iterator
from pathlib import Path

from mam_invoke.system.errors import MamError
from mam_invoke.system.locks import has_holder, try_to_take


def private_folder() -> Path:
    """The same for all of a user's shells, whatever TMPDIR, and out of reach of `git clean`."""
    folder = Path(f"/tmp/mam-invoke-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.getuid() or status.st_mode & 0o077:
        raise MamError(f"{folder} is not a private folder of yours. Remove it.")
    return folder


def private_path(key: str, suffix: str = "") -> Path:
    return private_folder() / (
        hashlib.sha256(key.encode("utf-8", "surrogateescape")).hexdigest()[:20] + suffix
    )


class InUse(MamError):
    """A live process holds the lock."""


@contextlib.contextmanager
def hold(key: str, what: str, holder: str) -> Iterator[None]:
    """Hold `key`. Whoever comes second is told that `what` is in use by `holder`."""
    path = private_path(key, ".lock")
    descriptor = _acquire(path, what)
    try:
        with contextlib.suppress(OSError):  # a full disk costs only the holder's name
            os.ftruncate(descriptor, 0)
            os.write(descriptor, os.fsencode(f"{holder} (pid {os.getpid()})"))
        yield
    finally:
        path.unlink(missing_ok=True)
        os.close(descriptor)


def holder_pid(key: str) -> int | None:
    """The process that holds `key`, once it has written its name."""
    with contextlib.suppress(FileNotFoundError), private_path(key, ".lock").open("rb") as file:
        if has_holder(file):
            found = re.search(rb"\(pid (\d+)\)$", file.read())
            return int(found[1]) if found else None
    return None


def hold_tree(top: Path, holder: str) -> contextlib.AbstractContextManager[None]:
    return hold(f"tree {top}", f"The working tree {top}", holder)


def tree_holder(top: Path) -> int | None:
    return holder_pid(f"tree {top}")


def refuse_if_tree_is_held(top: Path) -> None:
    """Its files are half made, and nobody has reviewed them."""
    if tree_holder(top):
        with hold_tree(top, "a run that is starting"):
            pass


def hold_session(socket: str, name: str, holder: str) -> contextlib.AbstractContextManager[None]:
    return hold(f"session {socket} {name}", f"Session '{name}'", holder)


def _acquire(path: Path, what: str) -> int:
    deadline = time.monotonic() + 0.5
    while True:
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
        if try_to_take(descriptor):
            if os.fstat(descriptor).st_nlink:  # otherwise its last holder removed it meanwhile
                return descriptor
        else:
            holder = os.fsdecode(os.read(descriptor, 8192))
            if holder or time.monotonic() > deadline:
                os.close(descriptor)
                raise InUse(
                    f"{what} is in use by {holder or 'another run'}. Wait for it, or stop it."
                )
            time.sleep(0.005)  # the holder is about to write its name
        os.close(descriptor)
