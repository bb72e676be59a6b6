"""Putting a change into an index. The commit has its own, so the user's has to follow."""

import os
import time
from collections.abc import Mapping
from pathlib import Path

from mam_invoke.git.command import Git, nul_separated
from mam_invoke.git.trees import Entry, differences

Entries = Mapping[str, Entry | None]  # None deletes a file

_SECONDS_FOR_LOCK = 5.0


def entries_between(git: Git, old: str | None, new: str | None) -> dict[str, Entry | None]:
    return {path: each.new for path, each in differences(git, old, new).items()}


def stage(git: Git, entries: Entries, index: Path) -> None:
    no_blob = "0" * len(git.tree_of(None)) if None in entries.values() else ""
    lines = [f"0 {no_blob}\t{path}" for path, entry in entries.items() if not entry]
    lines += [f"{entry.mode} {entry.blob}\t{path}" for path, entry in entries.items() if entry]
    git("update-index", "--replace", "-z", "--index-info", index=index, stdin=nul_separated(lines))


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
