"""Bringing a snapshot back into the working tree. The index and HEAD stay as they are."""

import contextlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from mam_invoke.errors import MamError
from mam_invoke.workspace.git import Git, nul_separated
from mam_invoke.workspace.snapshots import Snapshots, scratch_index

_SUBMODULE = "160000"


class Restoration(NamedTuple):
    tree: str
    present: str  # the tree that undoes it
    written: list[str]
    removed: list[str]
    spared: list[str]  # they differ, and stay as they are


def prepare(snapshots: Snapshots, tree: str) -> Restoration:
    """What it takes to make the files match `tree`. No file is changed yet."""
    top = snapshots.git.top
    differing = [change.path for change in snapshots.changes(snapshots.take().tree, tree)]
    # Whatever is about to be overwritten goes into the undo, also if git ignores it by now.
    present = snapshots.take(also=[path for path in differing if _is_file(top, path)]).tree
    changes = snapshots.changes(present, tree)
    written = [c.path for c in changes if c.status != "D" and c.mode != _SUBMODULE]
    removed = [c.path for c in changes if c.status == "D" and _is_file(top, c.path)]
    if any(os.path.basename(path) == ".gitignore" for path in differing):
        # That the snapshot lacks a file which it ignored does not mean that it was not there.
        ignored = _ignored_in(snapshots.git, tree, removed)
        removed = [path for path in removed if path not in ignored]
    going = set(removed)
    for path in written:
        _refuse_to_bury(top, path, going)
    touched = going.union(written)
    spared = [change.path for change in changes if change.path not in touched]
    return Restoration(tree, present, written, removed, spared)


def carry_out(git: Git, restoration: Restoration) -> None:
    for path in restoration.removed:
        (git.top / path).unlink(missing_ok=True)
        with contextlib.suppress(OSError):
            for folder in Path(path).parents[:-1]:
                if not (git.top / folder).samefile("."):
                    (git.top / folder).rmdir()
    _check_out(git, restoration.tree, restoration.written)


def _check_out(git: Git, tree: str, paths: Sequence[str], *options: str) -> None:
    with scratch_index() as index:
        git("read-tree", "--no-sparse-checkout", "--no-recurse-submodules", tree, index=index)
        command = ("checkout-index", "-f", *options, "-z", "--stdin")
        git(*command, index=index, stdin=nul_separated(paths))


def _ignored_in(git: Git, tree: str, paths: Sequence[str]) -> set[str]:
    """Those of `paths` that the .gitignore files of `tree` match."""
    names = git("ls-tree", "-r", "-z", "--name-only", tree).split("\0")
    rules = [name for name in names if os.path.basename(name) == ".gitignore"]
    with scratch_index() as scratch:
        scratch.mkdir()
        _check_out(git, tree, rules, f"--prefix={scratch}/")
        output = git.attempt(
            f"--work-tree={scratch}", "check-ignore", "--no-index", "-z", "--stdin",
            stdin=nul_separated(f"./{path}" for path in paths),  # or a colon would start a pattern
        )  # fmt: skip
    if output.status > 1:
        raise MamError(f"git check-ignore failed in {git.top}: {output.complaint}")
    return {path.removeprefix("./") for path in os.fsdecode(output.stdout).split("\0")}


def _is_file(top: Path, path: str) -> bool:
    """As git sees it: a link is a file, and nothing lies beyond one."""
    if any((top / folder).is_symlink() for folder in Path(path).parents[:-1]):
        return False
    return (top / path).is_symlink() or (top / path).is_file()


def _refuse_to_bury(top: Path, path: str, removed: set[str]) -> None:
    """Git would delete whatever is in a file's way, also what no snapshot holds."""
    in_the_way = [str(folder) for folder in Path(path).parents[:-1] if _is_file(top, str(folder))]
    if not in_the_way and not _is_file(top, path):
        for folder, folders, names in os.walk(top / path):
            inside = (os.path.relpath(os.path.join(folder, name), top) for name in folders + names)
            in_the_way += [name for name in inside if _is_file(top, name)]
    if lost := [name for name in in_the_way if name not in removed]:
        raise MamError(
            f"Restoring {path} would delete {lost[0]}, which no snapshot holds. "
            "Move it away first. Nothing was changed."
        )
