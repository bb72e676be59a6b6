"""Committing exactly an approved change, and nothing of the user's."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from mam_invoke.errors import MamError
from mam_invoke.text import listed
from mam_invoke.workspace.git import Git
from mam_invoke.workspace.snapshots import Change, Snapshots, scratch_index

RUN_TRAILER = "Mam-Run"
_UNFINISHED = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")


class CannotCommit(MamError):
    """The work stays in the working tree, and the branch is as it was."""


class Start(NamedTuple):
    """The checkout when the run began."""

    tree: str
    head: str | None
    branch: str | None
    staged: Sequence[str]


def check_new_branch(git: Git, name: str) -> None:
    if name.startswith("-") or git.attempt("check-ref-format", f"refs/heads/{name}").status != 0:
        raise MamError(f"'{name}' is not a valid branch name. Give --branch another.")
    if git.resolve(f"refs/heads/{name}"):
        raise MamError(f"The branch '{name}' exists. Switch to it yourself, or name a new one.")


def start_branch(git: Git, name: str) -> None:
    git("switch", "--quiet", "--create", name)


def commit(snapshots: Snapshots, start: Start, approved: str, run: str, message: str) -> str | None:
    """The commit that holds the approved change, or None when there is no change."""
    git = snapshots.git
    changes = snapshots.changes(start.tree, approved)
    if not changes:
        return None
    now = snapshots.take()
    if now.branch != start.branch:
        raise CannotCommit(f"the branch changed from {start.branch} to {now.branch} during the run")
    if any(git.path(name).exists() for name in _UNFINISHED):
        raise CannotCommit("a merge, rebase or cherry-pick is in progress")
    first_tree, head_tree = git.tree_of(start.head), git.tree_of(now.head)
    paths = {change.path for change in changes}
    theirs = {change.path for change in snapshots.changes(first_tree, start.tree)}
    if overlap := _overlap(paths, theirs | set(start.staged)):
        raise CannotCommit(f"you had uncommitted changes of your own in {listed(overlap)}")
    if others := [c.path for c in snapshots.changes(first_tree, head_tree) if c.path not in paths]:
        raise CannotCommit(f"commits made during the run also change {listed(others)}")
    with scratch_index() as index:
        git("read-tree", "--no-sparse-checkout", head_tree, index=index)
        _stage(git, changes, index)
        expected = git("write-tree", index=index)
        if expected == head_tree:
            made = now.head  # by the creator, or by us before a crash
        else:
            made = _commit_index(snapshots, index, now.head, f"{message}{RUN_TRAILER}: {run}\n")
    rewritten = {c.path for c in snapshots.changes(expected, git.tree_of(made))}
    if made != now.head:
        rewritten |= {c.path for c in snapshots.changes(now.tree, snapshots.take().tree)} & paths
    if rewritten:
        git("update-ref", *(["HEAD", now.head] if now.head else ["-d", "HEAD"]), str(made))
        raise CannotCommit(f"a git hook rewrote {listed(sorted(rewritten))}, so it was taken back")
    _stage(git, changes, None)
    return made


def _overlap(ours: set[str], theirs: set[str]) -> list[str]:
    """Their paths that are ours too, or that are a file where we have a folder, or the reverse."""
    folders = {str(parent) for path in ours for parent in Path(path).parents}
    return sorted(
        path
        for path in theirs
        if path in ours or path in folders or any(str(up) in ours for up in Path(path).parents)
    )


def _stage(git: Git, changes: Sequence[Change], index: Path | None) -> None:
    ordered = sorted(changes, key=lambda change: change.status != "D")
    lines = "".join(f"{change.mode} {change.blob}\t{change.path}\0" for change in ordered)
    git("update-index", "--replace", "-z", "--index-info", index=index, stdin=os.fsencode(lines))


def _commit_index(snapshots: Snapshots, index: Path, head: str | None, message: str) -> str | None:
    git = snapshots.git
    command = ("commit", "--quiet", "--cleanup=whitespace", "--file=-")
    output = git.attempt(*command, index=index, stdin=message.encode(), as_user=True)
    made = git.resolve("HEAD")
    if made == head:
        raise CannotCommit(f"git or one of its hooks refused the commit: {output.complaint}")
    return made
