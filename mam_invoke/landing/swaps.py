"""Replacing several files, all or none, while someone may be editing them.

No file is written over: it changes places with its successor, which waits in a slot. So an edit
that slips in is found in the slot, and everything can be put back. The slots also tell how far the
work has come, so `make` and `undo` may be repeated after a kill.
"""

import contextlib
import os
import stat
from collections.abc import Sequence
from typing import NamedTuple

from mam_invoke.system import renames


class Stamp(NamedTuple):
    """What an edit changes, and a rename does not."""

    inode: int
    mode: int
    size: int
    modified: int


class Swap(NamedTuple):
    path: str
    slot: str  # on the same file system
    before: Stamp | None  # None for a new file
    after: Stamp | None  # None for a deletion


def stamp(path: str | os.PathLike[str]) -> Stamp | None:
    """That of a file or a link."""
    try:
        status = os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    if stat.S_ISDIR(status.st_mode):
        return None
    return Stamp(status.st_ino, status.st_mode, status.st_size, status.st_mtime_ns)


def make(swaps: Sequence[Swap]) -> bool:
    """False if a file is no longer as it was. Then the caller must `undo`."""
    for swap in swaps:
        if _is_made(swap):
            continue
        if stamp(swap.path) != swap.before:
            return False
        try:
            _change_places(swap, swap.before, swap.after)
        except (FileExistsError, FileNotFoundError, NotADirectoryError):
            return False
    return not edited_in_slots(swaps)


def undo(swaps: Sequence[Swap]) -> None:
    """A new version that has been edited since stays."""
    for swap in reversed(swaps):
        old = stamp(swap.slot)
        if _is_made(swap) and stamp(swap.path) == swap.after and bool(old) == bool(swap.before):
            with contextlib.suppress(FileExistsError, FileNotFoundError, NotADirectoryError):
                _change_places(swap, swap.after, old)


def edited_in_slots(swaps: Sequence[Swap]) -> list[Swap]:
    """Those whose slot holds a version that exists nowhere else."""
    return [swap for swap in swaps if stamp(swap.slot) not in (None, swap.before, swap.after)]


def _is_made(swap: Swap) -> bool:
    in_slot = stamp(swap.slot)
    return (in_slot and in_slot.inode) != (swap.after and swap.after.inode)


def _change_places(swap: Swap, at_path: Stamp | None, in_slot: Stamp | None) -> None:
    if at_path and in_slot:
        renames.exchange(swap.slot, swap.path)
    elif at_path:
        os.rename(swap.path, swap.slot)
    else:
        for folder, _, _ in os.walk(swap.path, topdown=False):
            with contextlib.suppress(OSError):  # one that is not empty fails the rename
                os.rmdir(folder)
        os.makedirs(os.path.dirname(swap.path), exist_ok=True)
        renames.to_free_name(swap.slot, swap.path)
