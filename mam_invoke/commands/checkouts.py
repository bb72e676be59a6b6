"""The checkouts of ours as pruning and the doctor see them."""

import contextlib
import shlex
from pathlib import Path
from typing import NamedTuple

from mam_invoke.checkouts import places
from mam_invoke.checkouts.checkouts import Checkouts
from mam_invoke.git import folders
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
    checkouts, store = _checkouts_of(repository), Store(repository.folder)
    found = []
    for name in [record.name for record in checkouts.records.all()]:
        with checkouts.records.using(name, wait=False) as is_free:
            record = checkouts.records.get(name)
            if not (is_free and record):
                continue
            if record.holds_no_work or not _is_needed(store.get(record.copy_of or name)):
                found.append(Stray(name, record.top, _unsaved(checkouts, name, store.get(name))))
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


def orphans(repository: Repository) -> dict[Path, str | None]:
    """Those of repositories that are gone: why each stays, or None if it holds no work.

    Without its repository nothing tells what is saved, and it may be the project's last copy.
    """
    records = _checkouts_of(repository).records.all() if repository.top else []
    moved_here = {Path(record.top).parent for record in records}
    return {
        folder: None if owner.is_scratch else (
            f"{folder} holds the checkout of run {owner.name}, whose repository {owner.root} was "
            "moved or deleted. Resume or prune the run in the repository's new place, or take "
            f"what you need and run `rm -rf {shlex.quote(str(folder))}`"
        )
        for folder, owner in places.orphans().items()
        if folder not in moved_here
    }  # fmt: skip


def remove_orphans(repository: Repository, dry: bool, warn: Say) -> list[str]:
    """The folders of those that are gone."""
    gone = []
    for folder, why in orphans(repository).items():
        if why:
            warn(why)
            continue
        gone.append(str(folder))
        if not dry:
            places.delete(folder)
    return gone


def remove_if_saved(repository: Repository, name: str) -> bool:
    """Whether there is no checkout of that name any more."""
    if not repository.top:
        return True
    checkouts = _checkouts_of(repository)
    if not checkouts.records.get(name):
        return True
    stored = Store(repository.folder).get(name)
    with checkouts.records.using(name, wait=False) as is_free:
        return is_free and not _unsaved(checkouts, name, stored) and checkouts.remove(name)


def why_run_keeps_checkout(repository: Repository, state: RunState) -> str:
    if not (repository.top and state.worktree):
        return ""
    unsaved = _checkouts_of(repository).unsaved(state.id, _saved_trees(state))
    return f"its checkout stays, since {why_kept(state.worktree, unsaved)}" if unsaved else ""


def why_kept(top: str, unsaved: list[str]) -> str:
    return (
        f"it holds unsaved work: {listed(unsaved, 5)}. Take what you need, then give it up with "
        f"`rm -rf {shlex.quote(top)}` and prune again"
    )


def _checkouts_of(repository: Repository) -> Checkouts:
    """Also when the command was typed in one of them."""
    owner = folders.owner_in(folders.support_of(repository.checkout.tree))
    if owner and Path(owner.root).is_dir():
        repository = repository.as_seen_from(Path(owner.root))
    return Checkouts(repository)


def _unsaved(checkouts: Checkouts, name: str, stored: StoredRun | None) -> list[str]:
    saved = []
    with contextlib.suppress(MamError, OSError):
        saved = _saved_trees(stored.read()) if stored else []
    return checkouts.unsaved(name, saved)


def _saved_trees(state: RunState) -> list[str]:
    """Not the run's snapshots, which are pruned with it."""
    return [state.delivery.merged] if state.delivery.merged else []


def _is_needed(stored: StoredRun | None) -> bool:
    if not stored:
        return False
    try:
        return stored.read().worktree is not None
    except (MamError, OSError):
        return True
