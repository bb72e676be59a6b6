"""Moving a branch of the user's, with the index and files of the checkout that is on it."""

import contextlib
import os
import time
from pathlib import Path

from mam_invoke.git.command import Git
from mam_invoke.landing import folder_update
from mam_invoke.landing.folder_update import Busy, Order, Step
from mam_invoke.system import locks
from mam_invoke.system.text import Say

_PATIENCE = 2.0  # seconds; a `git pull --rebase` is soon over


def move_branch(top: Path, branch: str, old: str | None, new: str, warn: Say) -> None:
    """`new` is in the user's repository. With no `old`, the branch is made.

    Raises `Busy`, `Overtaken` or `InTheWay`, and then nothing has changed.
    """
    git = Git(top)
    checkout = checkout_on(git, branch)
    if checkout and old:
        folder_update.update(checkout, Order(branch, Step(old, new), Step(old, new)), warn)
    else:
        folder_update.move_ref(git, branch, old, new)


def checkout_on(git: Git, branch: str) -> Git | None:
    """The checkout whose files follow the branch, once it is free to move."""
    deadline = time.monotonic() + _PATIENCE
    while True:
        try:
            return _checkout_on(git, branch)
        except Busy:
            if time.monotonic() > deadline:
                raise
        time.sleep(5 * locks.POLL_SECONDS)


def _checkout_on(git: Git, branch: str) -> Git | None:
    ref = f"refs/heads/{branch}"
    # A rebase detaches HEAD, and aborting it would throw away what has landed meanwhile.
    for folder in (git.common, *git.common.glob("worktrees/*")):
        for name in ("rebase-merge", "rebase-apply"):
            with contextlib.suppress(OSError):
                if os.fsdecode((folder / name / "head-name").read_bytes()).strip() == ref:
                    raise Busy(f"a rebase of {branch} is in progress")
    if git.branch() == branch:
        checkout = git
    else:
        top = git("for-each-ref", "--format=%(worktreepath)", ref).split("\n")[0]
        if not top or not (Path(top) / ".git").exists():
            return None
        checkout = Git(Path(top))
    operation = checkout.operation_in_progress()
    if operation:
        raise Busy(f"a {operation} is in progress on {branch}")
    return checkout
