"""The user's index. A commit is made in an index of its own, so theirs has to follow."""

import os
import time
from collections.abc import Mapping

from mam_invoke.git.command import Git
from mam_invoke.git.trees import Entry, differences, stage

Entries = Mapping[str, Entry | None]  # None deletes a file

_SECONDS_FOR_LOCK = 5.0


def entries_between(git: Git, old: str | None, new: str | None) -> dict[str, Entry | None]:
    return {path: each.new for path, each in differences(git, old, new).items()}


def stage_for_user(git: Git, entries: Entries) -> None:
    """An editor's `git status` holds the lock for a moment, and git does not wait for it."""
    index = git.path("index")
    deadline = time.monotonic() + _SECONDS_FOR_LOCK
    while os.path.exists(f"{index}.lock") and time.monotonic() < deadline:
        time.sleep(0.02)
    stage(git, entries, index)


def follow_head(git: Git, old_head: str | None) -> None:
    """Bring the user's index from `old_head` to HEAD, but for what they have staged since."""
    old = git.tree_of(old_head)
    staged = set(git("diff-index", "--cached", "--name-only", "-z", old).split("\0"))
    entries = entries_between(git, old, git.resolve("HEAD"))
    stage_for_user(git, {path: entry for path, entry in entries.items() if path not in staged})
