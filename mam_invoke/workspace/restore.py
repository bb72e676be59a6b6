"""Bringing a snapshot back into the working tree. The index and HEAD stay as they are."""

import contextlib
import os
from collections.abc import Callable
from pathlib import Path

from mam_invoke.errors import MamError
from mam_invoke.workspace.git import nul_separated
from mam_invoke.workspace.snapshots import Change, Snapshots, scratch_index

_SUBMODULE = "160000"


def restore(snapshots: Snapshots, tree: str, keep_present: Callable[[str], None]) -> list[Change]:
    """Make the files match `tree`, once `keep_present` has been given the tree that undoes it."""
    top = snapshots.git.top
    present = snapshots.take().tree
    # A file that has become ignored since is in no snapshot, and is about to be overwritten.
    wanted = [c.path for c in snapshots.changes(present, tree) if c.status == "A"]
    if unseen := [path for path in wanted if _is_file(top / path)]:
        present = snapshots.take(also=unseen).tree
    changes = [c for c in snapshots.changes(present, tree) if c.mode != _SUBMODULE]
    removed = {top / change.path for change in changes if change.status == "D"}
    written = [change.path for change in changes if change.status != "D"]
    for path in written:
        _refuse_to_bury(top / path, top, removed)
    if not changes:
        return []
    keep_present(present)
    for file in filter(_is_file, removed):
        file.unlink()
        with contextlib.suppress(OSError):
            for folder in file.parents[: len(file.relative_to(top).parts) - 1]:
                folder.rmdir()
    with scratch_index() as index:
        snapshots.git("read-tree", "--no-sparse-checkout", tree, index=index)
        snapshots.git(
            "checkout-index", "-f", "-z", "--stdin", index=index, stdin=nul_separated(written)
        )
    return changes


def _is_file(path: Path) -> bool:
    return path.is_symlink() or path.is_file()


def _refuse_to_bury(path: Path, top: Path, removed: set[Path]) -> None:
    """Git would delete whatever is in a file's way, also what no snapshot holds."""
    in_the_way = [
        top / parent for parent in path.relative_to(top).parents if _is_file(top / parent)
    ]
    if path.is_dir() and not path.is_symlink():
        in_the_way += [Path(folder, name) for folder, _, names in os.walk(path) for name in names]
    if lost := [file for file in in_the_way if file not in removed]:
        raise MamError(
            f"Restoring {path} would delete {lost[0]}, which no snapshot holds. "
            "Move it away first. Nothing was changed."
        )
