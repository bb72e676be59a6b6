"""The checkouts of ours as pruning, the doctor and `mam.restore` see them."""

import shlex
from typing import NamedTuple

from mam_invoke.checkouts.worktrees import Worktrees
from mam_invoke.git.repository import Repository
from mam_invoke.journal.state import RunState
from mam_invoke.journal.store import Store, StoredRun
from mam_invoke.system.errors import MamError
from mam_invoke.system.text import Say, listed


class Stray(NamedTuple):
    """A checkout that no process uses and no run needs."""

    name: str
    top: str
    unsaved: list[str]


def strays(repository: Repository) -> list[Stray]:
    if not repository.top:
        return []
    worktrees, store = Worktrees(repository), Store(repository.folder)
    found = []
    for name in [record.name for record in worktrees.records.all()]:
        with worktrees.records.using(name, wait=False) as is_free:
            record = worktrees.records.get(name)
            if not (is_free and record):
                continue
            if record.holds_no_work:
                found.append(Stray(name, record.top, []))
            elif not _is_needed(store.get(name)):
                found.append(Stray(name, record.top, worktrees.unsaved(name, ())))
    return found


def remove_strays(repository: Repository, dry: bool, warn: Say) -> list[str]:
    """The folders of those that are gone."""
    gone = []
    for stray in strays(repository):
        if stray.unsaved:
            warn(f"No run needs the checkout {stray.top}, but {why_kept(stray.top, stray.unsaved)}")
        elif dry or remove_if_saved(repository, stray.name):
            gone.append(stray.top)
    return gone


def remove_if_saved(repository: Repository, name: str) -> bool:
    """Whether there is no checkout of that name any more."""
    if not repository.top:
        return True
    worktrees = Worktrees(repository)
    if not worktrees.records.get(name):
        return True
    with worktrees.records.using(name, wait=False) as is_free:
        return is_free and not worktrees.unsaved(name, ()) and worktrees.remove(name)


def why_run_keeps_checkout(repository: Repository, state: RunState) -> str:
    if not (repository.top and state.worktree):
        return ""
    unsaved = Worktrees(repository).unsaved(state.id, ())
    return f"its checkout stays, since {why_kept(state.worktree, unsaved)}" if unsaved else ""


def why_kept(top: str, unsaved: list[str]) -> str:
    return (
        f"it holds unsaved work: {listed(unsaved, 5)}. Commit that there, or give it up with "
        f"`git worktree remove --force {shlex.quote(top)}`"
    )


def _is_needed(stored: StoredRun | None) -> bool:
    if not stored:
        return False
    try:
        return stored.read().worktree is not None
    except (MamError, OSError):
        return True
