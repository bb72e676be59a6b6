"""Deleting old finished runs, with their snapshots."""

import contextlib
import time
from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path

from mam_invoke.commands import checkouts
from mam_invoke.engine.user_work.history import StoredHistory
from mam_invoke.git.checkout import top_of
from mam_invoke.git.command import Git
from mam_invoke.git.repository import Repository
from mam_invoke.git.snapshots import Snapshots
from mam_invoke.in_place import earlier_runs, leftovers, losses, recovery, stashes
from mam_invoke.in_place.ledger import Ledger
from mam_invoke.in_place.own_work import START, OwnWork
from mam_invoke.in_place.records import Records
from mam_invoke.journal import event_file
from mam_invoke.journal.following import Sighting, sight_all
from mam_invoke.journal.state import FINISHED, RunState
from mam_invoke.journal.store import Store, StoredRun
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
        reason = checkout and checkout.why_needed(run)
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
            Snapshots(Git(repository.top)).forget(gone)
    return gone


def _checkout_at(root: Path) -> "_Checkout | None":
    top = top_of(root)
    return _Checkout(root, Snapshots(Git(top))) if top else None


class _Checkout:
    """One that runs were started in."""

    def __init__(self, root: Path, snapshots: Snapshots) -> None:
        self.records = Records(snapshots)
        self._history = StoredHistory(root / ".mam")
        self._snapshots = snapshots
        self._now = cache(snapshots.take)

    def why_needed(self, run: Sighting) -> str:
        state = run.state
        if not state.start or state.branch or state.head:
            return ""
        move = state.set_aside or state.moving
        if move and move.old != move.new:
            return "the queue has set its changes aside, and it holds their only copy"
        start_ref = f"refs/mam/{state.id}/{START}"
        lost = self._last_copies(state)
        if lost and self._snapshots.git.resolve(start_ref):
            return (
                f"it holds the last copy of your work in {listed(lost, 5)}. Bring that back with "
                f"`{invocation('restore')} --run {state.id} --to {START} --merge`, or give it up "
                f"with `git update-ref -d {start_ref}`"
            )
        left = self._leftovers_by_run.get(state.id)
        if left:
            return f"its unapproved changes are still in {listed(left, 5)}"
        stashed = self._stashed(state)
        if stashed:
            return f"its unapproved changes to {listed(stashed, 5)} may be in a stash"
        return ""

    def _stashed(self, state: RunState) -> list[str]:
        entries = [each for each in Ledger(self.records).newest_first() if each.run == state.id]
        paths = {path for entry in entries for path in entry.paths}
        if not paths:
            return []
        return sorted(
            paths & stashes.changes_since(self._snapshots.git, state.clock.started_at).keys()
        )

    def _last_copies(self, state: RunState) -> list[str]:
        assert state.start
        own = OwnWork.recall(self._snapshots, state.id)
        with contextlib.suppress(MamError):  # without its trees, it holds no copy
            if not own and state.last_snapshot and state.last_snapshot.tree:
                head, tree = state.start.head, state.start.tree
                own = OwnWork.infer(self._snapshots, state.id, head, tree)
                own.record.lost.update(losses.of_uncommitted(own, state.last_snapshot.tree).undone)
            if own and (own.record.lost or own.record.unstaged):
                return recovery.still_lost(own, self._now().tree)
        return []

    @cached_property
    def _leftovers_by_run(self) -> dict[str, list[str]]:
        earlier_runs.enter_unrecorded_runs(self._snapshots, self._history)
        entries = [each for each in Ledger(self.records).newest_first() if not each.is_open]
        if not entries:
            return {}
        split = leftovers.split(self._snapshots.git, entries, self._now())
        return {leftover.source.run: leftover.paths for leftover in split.leftovers}
