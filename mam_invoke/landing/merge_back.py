"""Merging a change into the user's files as they are: three-way, and all or nothing."""

import os
import shlex
from pathlib import Path

from mam_invoke.git import branches, trees
from mam_invoke.git.command import Git
from mam_invoke.git.ignore_rules import ignored_in
from mam_invoke.git.snapshots import Snapshots
from mam_invoke.landing import folder_update, merges
from mam_invoke.landing.folder_update import Busy, InTheWay, Order, Overtaken, StagedInTheWay, Step
from mam_invoke.system.errors import MamError
from mam_invoke.system.text import Say, listed

_MOST_TRIES = 25  # in a row, because the user saved one of the files meanwhile


class Conflict(MamError):
    def __init__(self, paths: list[str]) -> None:
        super().__init__(f"it conflicts with your edits in {listed(paths)}")


class MergeBack:
    """`snapshots` are of the user's folder, which must be on `branch`. `change` is two trees."""

    def __init__(self, snapshots: Snapshots, branch: str | None, change: Step, warn: Say) -> None:
        self._snapshots = snapshots
        self._git = Git(snapshots.git.top)
        self._branch = branch
        self._change = change
        self._warn = warn
        self._files: Step | None = None  # what the latest look found to do

    def look(self) -> None:
        """Raise `Busy` or `Conflict` if the merge cannot be made now."""
        git = self._git
        operation = git.operation_in_progress()
        if operation:
            raise Busy(f"a {operation} is in progress in your folder. Finish it, or abort it")
        branch = git.branch()
        if not branches.is_same(git, self._branch, branch):
            advice = "Switch back"
            if self._branch and not git.resolve(f"refs/heads/{self._branch}"):
                advice = f"That is gone. Make it again: git switch -c {shlex.quote(self._branch)}"
            raise Busy(
                f"your folder is on {branch or 'a detached HEAD'}, and the run started on "
                f"{self._branch or 'a detached HEAD'}. {advice}"
            )
        self._branch = branch
        if self._change.old == self._change.new:
            return
        with folder_update.lock(git):  # or it might see half of another run's change
            now = self._snapshots.take().tree
        merge = merges.merge(self._snapshots.git, self._change.old, now, self._change.new)
        if merge.conflicts:
            raise Conflict(merge.conflicts)
        self._files = Step(now, merge.tree)

    def make(self, head: Step | None = None, receipt: str = "", tree: str = "") -> None:
        """With `head`, the branch and the index move in the same step, or it raises `Overtaken`."""
        if not self._files:
            self.look()
        for _ in range(_MOST_TRIES):
            order = Order(self._branch, self._files, head, receipt, tree)
            try:
                folder_update.update(self._git, order, self._warn, self._snapshots.git)
                return
            except StagedInTheWay:
                raise
            except InTheWay:
                self.look()
                if self._files == order.files:  # it is no new edit, but one that snapshots lack
                    raise
            except Overtaken:
                if head and self._git.resolve("HEAD") != head.old:
                    raise
                self.look()
        raise Busy("your files kept changing")


def without_untracking(git: Git, change: Step, checkout: Path | None = None) -> Step:
    """The change, but for the files that it only untracks and ignores: those stay on disk.

    Of a file that was ignored all along, only the `checkout` tells whether it was deleted.
    """
    changed = trees.differences(git, *change)
    gone = [path for path, difference in changed.items() if not difference.new]
    ignored = sorted(ignored_in(git, change.new, gone)) if gone else []
    if not ignored:
        return change
    all_along = ignored_in(git, change.old, ignored)
    staying = {
        path: changed[path].old
        for path in ignored
        if path not in all_along or (checkout and os.path.lexists(checkout / path))
    }
    # A file that has become a folder, or the reverse, has no place to stay.
    added = {path for path, difference in changed.items() if not difference.old}
    for path in merges.overlap(added, set(staying)):
        del staying[path]
    return Step(change.old, trees.edited(git, change.new, staying))
