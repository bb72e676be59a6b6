"""The checkouts of ours as pruning and the doctor see them."""

import contextlib
import shlex
from collections.abc import Sequence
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

    folder: str
    name: str | None  # None when its repository is gone
    why_kept: str  # empty if it holds no work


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
                why = _why_kept(record.top, _unsaved(checkouts, name, store.get(name)))
                why = why and f"No run needs the checkout {record.top}, but {why}"
                found.append(Stray(record.top, name, why))
    return found


def orphans(repository: Repository) -> list[Stray]:
    """Without its repository nothing tells what is saved, and it may be the project's last copy."""
    records = _checkouts_of(repository).records.all() if repository.top else []
    moved_here = {Path(record.top).parent for record in records}
    found = []
    for folder, owner in places.orphans().items():
        why = (
            f"{folder} holds the checkout of run {owner.name}, whose repository {owner.root} was "
            "moved or deleted. Resume or prune the run in the repository's new place, or take "
            f"what you need and run `rm -rf {shlex.quote(str(folder))}`"
        )
        if folder not in moved_here:
            found.append(Stray(str(folder), None, "" if owner.is_scratch else why))
    return found


def remove_strays(
    repository: Repository, dry: bool, warn: Say, also: Sequence[Stray] = ()
) -> list[str]:
    """The folders of those that are gone."""
    gone = []
    for folder, name, why_kept in [*strays(repository), *also]:
        if why_kept:
            warn(why_kept)
        elif not (dry or name):
            places.delete(Path(folder))
            gone.append(folder)
        elif dry or remove_if_saved(repository, str(name)):
            gone.append(folder)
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
    return f"its checkout stays, since {_why_kept(state.worktree, unsaved)}" if unsaved else ""


def _why_kept(top: str, unsaved: list[str]) -> str:
    if not unsaved:
        return ""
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
