"""What the engine needs to know of a checkout's files."""

import os
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from mam_invoke.git import copies, trees
from mam_invoke.git.checkout import Checkout
from mam_invoke.git.command import Git
from mam_invoke.git.memory import Memory
from mam_invoke.git.repository import Repository
from mam_invoke.git.snapshots import Change, Snapshot, Snapshots
from mam_invoke.git.store import SnapshotStore
from mam_invoke.git.trees import Difference
from mam_invoke.system import limits
from mam_invoke.system.text import Say

Hunk = list[str]  # its lines, each with its sign
_HUNKS = Memory[dict[str, list[Hunk]]](4)


class LineChanges(NamedTuple):
    removed: list[str]
    added: list[str]
    around: list[str]


class Workspace:
    def __init__(self, snapshots: Snapshots) -> None:
        self.snapshots = snapshots  # for the steps that only git can do, such as committing
        self.top = snapshots.git.top
        self.withheld: set[str] = set()  # files, and folders with a slash, that no snapshot gets
        self._git = snapshots.git
        self._differences = partial(trees.differences, self._git)
        self._watched: tuple[str, list[str]] | None = None

    @property
    def git_folder(self) -> Path:
        return self._git.folder

    def take(self, also: Sequence[str] = ()) -> Snapshot:
        return self.snapshots.take(also, self.withheld)

    def changes(self, old: str, new: str) -> list[Change]:
        return self.snapshots.changes(old, new)

    def changed(self, old: str | None, new: str | None) -> set[str]:
        """The paths that differ. Each side is a tree, a commit, or None for an unborn branch."""
        return set(self._differences(old, new))

    def diff(self, old: str, new: str) -> str | None:
        """None when it is past the limit."""
        return self.snapshots.diff(old, new)

    def keep(self, run: str, label: str, tree: str) -> None:
        self.snapshots.store.keep(run, label, tree)

    def publish(self, tree: str) -> None:
        """Let the user's git read it. A huge file stays out, since pruning could not free it."""
        self.snapshots.store.publish(tree, limits.HUGE_FILE_BYTES)

    def overlooked(self) -> list[str]:
        return self.snapshots.overlooked()

    def hidden_from_git(self) -> list[str]:
        return self.snapshots.hidden_from_git()

    def altered_by_git(self, uncommitted: Sequence[str]) -> list[str]:
        return copies.altered_by_git(self.snapshots, uncommitted)

    def hunks(self, old: str | None, new: str, paths: Collection[str]) -> dict[str, list[Hunk]]:
        """Of each of these files that differs. A diff that is past the limit has none."""
        changes = {
            path: each for path, each in self._differences(old, new).items() if path in paths
        }
        if not changes:
            return {}
        return _HUNKS.get(tuple(changes.items()), lambda: _hunks(self._git, changes))

    def line_changes(self, old: str, new: str, path: str) -> LineChanges:
        patch = trees.patch(self._git, "--text", old, new, "--", f":(literal){path}")
        if patch is None:
            return LineChanges(["(too much to read)"], [], [])
        lines = patch.partition("\n@@")[2].split("\n")
        return LineChanges(
            removed=[line[1:] for line in lines if line.startswith("-")],
            added=[line[1:] for line in lines if line.startswith("+")],
            around=[line[1:] for line in lines if line.startswith((" ", "@"))],
        )

    def untracked(self, paths: Sequence[str]) -> list[str]:
        """Those that the index or HEAD lacks, since agents stage whatever is there."""
        head = self._git.resolve("HEAD")
        if not (head and paths):
            return list(paths)
        tracked = set(self._git("ls-files", "-z").split("\0"))
        tracked.intersection_update(trees.paths_of(self._git, head))
        return [path for path in paths if path not in tracked]

    def stashed_since(self, since: float) -> set[str]:
        """The files that are changed in the stashes made since then, the untracked ones too."""
        found: set[str] = set()
        for line in self._git("stash", "list", "--format=%ct %H %P").splitlines():
            made_at, stash, head, _, *untracked = line.split()
            if int(made_at) >= int(since):
                found.update(self.changed(head, stash), *(self.changed(None, c) for c in untracked))
        return found

    def with_paths_from(self, tree: str, source: str | None, paths: Collection[str]) -> str:
        """`tree`, but with these paths as they are in `source`, where they may be absent."""
        wanted = set(paths)
        changes = self._differences(tree, source) if wanted else {}
        entries = {path: change.new for path, change in changes.items() if path in wanted}
        return trees.edited(self._git, tree, entries)

    def was_touched(self, tree: str, since: float) -> bool:
        """Whether a file of `tree` may have changed since then. Far cheaper than a snapshot."""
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


def _hunks(git: Git, changes: Mapping[str, Difference]) -> dict[str, list[Hunk]]:
    # Trees of only these files, since writing a whole one takes as long as a snapshot.
    first = trees.holding(git, {path: each.old for path, each in changes.items() if each.old})
    second = trees.holding(git, {path: each.new for path, each in changes.items() if each.new})
    patch = trees.patch(git, "-U0", "--text", "--full-index", first, second)
    if patch is None:
        return {}
    # The ids of its two blobs name a file's part, and need no unquoting.
    by_blobs = {}
    for part in patch.split("\nindex ")[1:]:
        header, *hunks = part.partition("\ndiff --git ")[0].split("\n@@")
        by_blobs[header.split()[0]] = [hunk.split("\n")[1:] for hunk in hunks]
    absent = "0" * len(first)
    return {
        path: by_blobs.get("..".join(side.blob if side else absent for side in each[1:]), [])
        for path, each in changes.items()
    }


def open_workspace(
    repository: Repository, checkout: Checkout, ignore: Sequence[str], warn: Say
) -> Workspace | None:
    """None outside git."""
    if not checkout.top:
        return None
    store = SnapshotStore(repository.checkout.tree)
    return Workspace(Snapshots(store, checkout.top, ignore, warn))
