"""Files that hold an unapproved change. They join the next run that starts from them."""

import time
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from mam_invoke.git import trees
from mam_invoke.git.snapshots import Snapshot
from mam_invoke.git.workspace import Workspace
from mam_invoke.in_place import edits
from mam_invoke.in_place.edits import Edit
from mam_invoke.in_place.records import FolderRecords, Unapproved


class Leftover(NamedTuple):
    source: Unapproved
    paths: set[str]
    doubtful: set[str]  # these may hold work of the user's too, so they are not committed


class Split(NamedTuple):
    """The files as the user's and the earlier runs'."""

    base: str  # without the leftovers
    leftovers: list[Leftover]  # newest first
    ended: list[tuple[Unapproved, set[str]]]  # the paths that were put back or committed

    @property
    def paths(self) -> set[str]:
        return {path for leftover in self.leftovers for path in leftover.paths}

    @property
    def doubtful(self) -> set[str]:
        return {path for leftover in self.leftovers for path in leftover.doubtful}

    def user_files(self, now: Snapshot) -> set[str]:
        """Those that hold, or may hold, uncommitted work of the user's."""
        return set(now.uncommitted) - self.paths | self.doubtful


def split(workspace: Workspace, ledger: Sequence[Unapproved], now: Snapshot) -> Split:
    """The newest entry that has a file decides about it."""
    base, leftovers, ended = now.tree, [], []
    taken: set[str] = set()
    for entry in ledger:
        paths = _still_there(workspace, entry, now)
        ended.append((entry, entry.paths - paths))
        paths -= taken
        if paths:
            taken |= paths
            moved_on = workspace.changed(entry.last_head, now.head) & paths
            base = workspace.with_paths_from(base, entry.base, paths - moved_on)
            base = workspace.with_paths_from(base, now.head, moved_on)
            doubtful = entry.user_files | workspace.changed(entry.tree, now.tree)
            leftovers.append(Leftover(entry, paths, paths & doubtful))
    return Split(base, leftovers, ended)


def note_ended(records: FolderRecords, found: Split) -> None:
    """A later edit of such a file is the user's own. The very same version may leave a stash."""
    for entry, paths in found.ended:
        if not paths.issubset(entry.superseded):
            entry.superseded = entry.superseded | dict.fromkeys(paths)
            records.enter(entry)


def note_approved(records: FolderRecords, run: str, since: float, paths: Collection[str]) -> None:
    """A run that started at that time has had these files approved."""
    for entry in records.ledger():
        passed = entry.paths.intersection(paths)
        if passed and (entry.run == run or entry.opened_at <= since):
            entry.paths -= passed
            records.enter(entry)


def note_restored(
    workspace: Workspace,
    run: str,
    undo: str,
    tree: str,
    paths: set[str],
    findings: list[dict[str, Any]],
) -> None:
    """These files of an unapproved run are about to become as in `tree`."""
    records, now = FolderRecords(workspace), workspace.take()
    before = split(workspace, records.ledger(), now)
    entry = Unapproved(
        run, before.base, tree, now.head, time.time(),
        paths=paths, user_files=before.user_files(now) & paths, findings=findings, stop=f"-{undo}",
    )  # fmt: skip
    for kept in {entry.base, entry.tree}:
        workspace.keep(run, f"base/{kept}", kept)
    records.enter(entry)


def _still_there(workspace: Workspace, entry: Unapproved, now: Snapshot) -> set[str]:
    paths = entry.paths & entry.committed.union(now.uncommitted)
    needed = {entry.base, entry.tree, entry.last_head or entry.base}
    # Version 0.1 kept them among the user's objects, where they may have been deleted.
    if not paths or not needed <= trees.existing(workspace.snapshots.git, needed):
        return set()
    paths &= workspace.changed(entry.base, now.tree)
    paths -= workspace.changed(entry.tree, now.tree).intersection(entry.superseded)
    # A commit of the user's takes the change in, but one that was pulled under it does not.
    in_commits = paths & workspace.changed(entry.last_head, now.head)
    left, uncommitted = Edit(entry.base, entry.tree), Edit(now.head, now.tree)
    shares = edits.missing(workspace, left, uncommitted, in_commits)
    return paths - {path for path, each in shares.items() if each and min(each) == 1}
