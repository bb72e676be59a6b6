"""A git checkout as the engine's workspace."""

import os
from collections.abc import Sequence
from functools import lru_cache

from mam_invoke.git import trees
from mam_invoke.git.checkout import Checkout
from mam_invoke.git.repository import Repository
from mam_invoke.git.snapshots import Change, Snapshot, Snapshots
from mam_invoke.git.store import SnapshotStore
from mam_invoke.in_place import stashes
from mam_invoke.in_place.ownership import GitOwnership
from mam_invoke.in_place.workspace import LineChanges, Ownership, Workspace
from mam_invoke.system import limits
from mam_invoke.system.programs import TooMuchOutput
from mam_invoke.system.text import Say


def open_workspace(
    repository: Repository, checkout: Checkout, ignore: Sequence[str], warn: Say
) -> Workspace | None:
    """None outside git."""
    if not checkout.top:
        return None
    return GitWorkspace(
        Snapshots(SnapshotStore(repository.checkout.tree), checkout.top, ignore, warn)
    )


class GitWorkspace:
    def __init__(self, snapshots: Snapshots) -> None:
        self.snapshots = snapshots
        self._git = snapshots.git
        self._changes = lru_cache(2)(snapshots.changes)  # several steps ask about the same trees
        self._ownership: Ownership | None = None
        self._watched: tuple[str, list[str]] | None = None

    def take(self) -> Snapshot:
        return self.snapshots.take()

    def changes(self, old: str, new: str) -> list[Change]:
        return list(self._changes(old, new))

    def diff(self, old: str, new: str) -> str | None:
        return self.snapshots.diff(old, new)

    def keep(self, run: str, label: str, tree: str) -> None:
        self.snapshots.store.keep(run, label, tree)

    def ownership(self, run: str) -> Ownership:
        if not self._ownership:
            self._ownership = GitOwnership(self.snapshots, run)
        return self._ownership

    def hidden_from_git(self, overlooked: Sequence[str] | None = None) -> list[str]:
        return self.snapshots.hidden_from_git(overlooked)

    def line_changes(self, old: str, new: str, path: str) -> LineChanges:
        command = ("diff-tree", "-r", "-p", "--text", old, new, "--", f":(literal){path}")
        try:
            patch = self._git.text(*command, most_output=limits.DIFF_BYTES)
        except TooMuchOutput:
            return LineChanges(["(too much to read)"], [], [])
        lines = patch.partition("\n@@")[2].split("\n")
        return LineChanges(
            removed=[line[1:] for line in lines if line.startswith("-")],
            added=[line[1:] for line in lines if line.startswith("+")],
            around=[line[1:] for line in lines if line.startswith((" ", "@"))],
        )

    def untracked(self, paths: Sequence[str]) -> list[str]:
        head = self._git.resolve("HEAD")
        if not (head and paths):
            return list(paths)
        tracked = set(self._git("ls-files", "-z").split("\0"))
        tracked.intersection_update(trees.paths_of(self._git, head))
        return [path for path in paths if path not in tracked]

    def stashed_since(self, since: float) -> list[str]:
        return list(stashes.changes_since(self._git, since))

    def with_paths_from(self, tree: str, source: str, paths: Sequence[str]) -> str:
        wanted = set(paths)
        changes = trees.differences(self._git, tree, source)
        entries = {path: change.new for path, change in changes.items() if path in wanted}
        return trees.edited(self._git, tree, entries)

    def was_touched(self, tree: str, since: float) -> bool:
        if not self._watched or self._watched[0] != tree:
            names = self._git("ls-tree", "-r", "-z", "--name-only", tree).split("\0")[:-1]
            self._watched = (tree, [os.path.join(self._git.top, name) for name in names])
        present, touched = [], False
        for path in self._watched[1]:
            try:
                touched |= os.lstat(path).st_ctime >= since
                present.append(path)
            except OSError:
                touched = True  # only once, since a sparse checkout lacks files for good
        self._watched = (tree, present)
        return touched
