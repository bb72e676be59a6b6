"""Deleting old finished runs, with their snapshots."""

import contextlib
import time
from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path

from mam_invoke.commands import checkouts
from mam_invoke.git.checkout import top_of
from mam_invoke.git.repository import Repository
from mam_invoke.git.snapshots import Snapshots
from mam_invoke.git.store import SnapshotStore
from mam_invoke.git.workspace import Workspace
from mam_invoke.in_place import leftovers
from mam_invoke.in_place.folder import Folder
from mam_invoke.in_place.records import START, FolderRecords
from mam_invoke.journal import event_file
from mam_invoke.journal.following import sight_all
from mam_invoke.journal.state import FINISHED, RunState
from mam_invoke.journal.store import Store, StoredRun
from mam_invoke.journal.words import Outcome
from mam_invoke.system.errors import MamError
from mam_invoke.system.naming import invocation
from mam_invoke.system.text import Say, listed

DAY = 24 * 3600


def prunable(
    repository: Repository, keep: int, older_than_days: int, warn: Say = lambda text: None
) -> list[StoredRun]:
    """The finished runs past the newest `keep` that ended that long ago, and are not needed."""
    finished = (run for run in sight_all(Store(repository.folder)) if run.status in FINISHED)
    latest = time.time() - older_than_days * DAY
    checkout_at: Callable[[Path], _Checkout | None] = cache(_checkout_at)
    runs = []
    for position, run in enumerate(finished):
        if position < keep or run.state.clock.updated_at > latest:
            continue
        checkout = checkout_at(run.stored.root)
        reason = checkout and checkout.why_needed(run.state)
        reason = reason or checkouts.why_run_keeps_checkout(repository, run.state)
        if reason:
            warn(f"Run {run.stored.id} stays: {reason}")
        else:
            runs.append(run.stored)
    return runs


def prune(repository: Repository, runs: list[StoredRun]) -> list[str]:
    """The ids of those that are gone. One that has been resumed meanwhile stays."""
    gone = []
    checkout_at: Callable[[Path], _Checkout | None] = cache(_checkout_at)
    try:
        for stored in runs:
            with (
                contextlib.suppress(MamError, FileNotFoundError),
                contextlib.closing(event_file.Writer(stored.journal)) as writer,
            ):
                is_finished = writer.state.end.outcome in FINISHED
                if is_finished and checkouts.remove_if_saved(repository, stored.id):
                    checkout = checkout_at(stored.root)
                    stored.delete()
                    gone.append(stored.id)
                    if checkout:
                        checkout.records.forget(stored.id)
    finally:
        if gone and repository.top:
            SnapshotStore(repository.top).forget(gone)
    return gone


def _checkout_at(root: Path) -> "_Checkout | None":
    top = top_of(root)
    return _Checkout(Workspace(Snapshots(SnapshotStore(top), top))) if top else None


class _Checkout:
    """One that runs were started in."""

    def __init__(self, workspace: Workspace) -> None:
        self.records = FolderRecords(workspace)
        self._workspace = workspace
        self._now = cache(workspace.take)

    def why_needed(self, state: RunState) -> str:
        move = state.set_aside or state.moving
        if move and move.old != move.new and state.end.outcome is not Outcome.DISCARDED:
            return "the queue has set its changes aside, and it holds their only copy"
        folder = Folder.recall(self._workspace, state.id)
        has_losses = folder and (folder.record.lost or folder.record.unstaged)
        if folder and has_losses and (lost := folder.last_copies(self._now().tree)):
            return (
                f"it holds the last copy of your work in {listed(lost, 5)}. Bring that back with "
                f"`{invocation('restore')} --run {state.id} --to {START} --merge`, or give it up "
                f"by deleting {self.records.folder_of(state.id)}"
            )
        left = {
            path for each in self._leftovers if each.source.run == state.id for path in each.paths
        }
        return f"its unapproved changes are still in {listed(sorted(left), 5)}" if left else ""

    @cached_property
    def _leftovers(self) -> list[leftovers.Leftover]:
        ledger = self.records.ledger()
        return leftovers.split(self._workspace, ledger, self._now()).leftovers if ledger else []
