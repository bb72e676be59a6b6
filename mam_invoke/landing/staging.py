"""Putting a change into an index. The commit has its own, so the user's has to follow."""

import os
import time
from collections.abc import Sequence
from pathlib import Path

from mam_invoke.git.command import Git
from mam_invoke.git.snapshots import Change, Snapshots

_SECONDS_FOR_LOCK = 5.0


def stage(git: Git, changes: Sequence[Change], index: Path) -> None:
    ordered = sorted(changes, key=lambda change: change.status != "D")
    lines = "".join(f"{change.mode} {change.blob}\t{change.path}\0" for change in ordered)
    git("update-index", "--replace", "-z", "--index-info", index=index, stdin=os.fsencode(lines))


def stage_for_user(git: Git, changes: Sequence[Change]) -> None:
    """An editor's `git status` holds the lock for a moment, and git does not wait for it."""
    index = git.path("index")
    deadline = time.monotonic() + _SECONDS_FOR_LOCK
    while os.path.exists(f"{index}.lock") and time.monotonic() < deadline:
        time.sleep(0.02)
    stage(git, changes, index)


def follow_head(snapshots: Snapshots, old_head: str | None) -> None:
    """Bring the user's index from `old_head` to HEAD, but for what they have staged since."""
    git = snapshots.git
    old = git.tree_of(old_head)
    staged = set(git("diff-index", "--cached", "--name-only", "-z", old).split("\0"))
    changes = snapshots.changes(old, git.tree_of(git.resolve("HEAD")))
    stage_for_user(git, [change for change in changes if change.path not in staged])
