"""Taking an unapproved run's changes out of the working tree, and bringing them back on resume.

The journal is told before a file is touched, so that a crash halfway loses nothing.
"""

import contextlib
import dataclasses
from collections.abc import Callable

from mam_invoke.engine import starting
from mam_invoke.engine.run import Run
from mam_invoke.engine.user_work.history import StoredHistory
from mam_invoke.git import trees
from mam_invoke.git.command import Git, nul_separated
from mam_invoke.git.repository import Repository
from mam_invoke.git.snapshots import Snapshots
from mam_invoke.git.store import SnapshotStore
from mam_invoke.in_place import earlier_runs, leftovers, restore
from mam_invoke.in_place.ledger import Ledger
from mam_invoke.in_place.own_work import START, OwnWork
from mam_invoke.in_place.records import Records
from mam_invoke.journal import event_file
from mam_invoke.journal.events.review import ReviewVoided
from mam_invoke.journal.events.set_aside import BringingBack, FilesMoved, SettingAside
from mam_invoke.journal.state import FileMove, RunState
from mam_invoke.journal.store import StoredRun
from mam_invoke.journal.words import RoundOutcome
from mam_invoke.landing import merges
from mam_invoke.system.text import listed

SET_ASIDE, WITHOUT, BROUGHT_BACK = "set-aside", "without-set-aside", "brought-back"


def may_have_changes_in_tree(state: RunState) -> bool:
    if not state.start or state.options.worktree:
        return False
    if state.round and state.round.outcome is RoundOutcome.APPROVED:
        return False
    return bool(state.moving) or not state.set_aside


def set_aside(
    repository: Repository, stored: StoredRun, end_turn: Callable[[str], object], spared: str | None
) -> list[str]:
    """The paths that it takes changes out of. Edits to the file `spared` stay.

    The caller holds the working tree.
    """
    assert repository.top
    with contextlib.closing(event_file.Writer(stored.journal)) as writer:
        state = writer.state
        assert state.start
        snapshots = Snapshots(SnapshotStore(repository.top), repository.top, state.options.ignore)
        if state.moving and not state.set_aside:
            return []  # half brought back, which only a resume can finish
        if not state.set_aside:
            earlier_runs.close_open(snapshots, StoredHistory(repository.folder, end_turn))
            move = _without_changes(snapshots, Ledger(Records(snapshots)), state, spared)
            if not move:
                return []
            snapshots.store.keep(state.id, SET_ASIDE, move.old)
            snapshots.store.keep(state.id, WITHOUT, move.new)
            writer.append(SettingAside(tree=move.old, without=move.new))
        paths = _take_out(snapshots, state)
        writer.append(FilesMoved())
        return paths


def bring_back(run: Run) -> None:
    state = run.state
    if not (run.workspace and (state.set_aside or state.moving)):
        return
    snapshots = run.workspace.snapshots
    if state.set_aside:
        if state.moving:
            _take_out(snapshots, state)
        _start_again(run, snapshots, state.set_aside)
    assert state.moving
    _move_files(snapshots, state.moving)
    round_ = state.round
    if round_ and not round_.outcome and round_.tree not in (None, state.moving.new):
        run.record(ReviewVoided(paths=[], under_review=False))
    run.record(FilesMoved())


def _take_out(snapshots: Snapshots, state: RunState) -> list[str]:
    """Make the move that the journal has recorded, or what a crash has left of it."""
    assert state.start and state.moving
    paths = list(trees.differences(snapshots.git, *state.moving))
    _move_files(snapshots, state.moving)
    _unstage(snapshots.git, [path for path in paths if path not in state.start.staged])
    ledger = Ledger(Records(snapshots))
    if entry := ledger.get(state.id):
        entry.paths = [path for path in entry.paths if path not in paths]
        ledger.put(entry)
    return paths


def _without_changes(
    snapshots: Snapshots, ledger: Ledger, state: RunState, spared: str | None
) -> FileMove | None:
    """What the user has edited since stays, and so does what an agent has committed.

    A run with no changes gets an empty move, or on resume it would take later work for its own.
    """
    entry, git = ledger.get(state.id), snapshots.git
    if not entry and state.last_snapshot and state.last_snapshot.changes:
        return None  # it is not known where they are, so its start must stay
    if own := OwnWork.recall(snapshots, state.id):
        own.guard()
    now = snapshots.take()
    if not entry:
        return FileMove(now.tree, now.tree)
    changes = trees.differences(git, now.tree, leftovers.split(git, [entry], now).base)
    taken = {
        path: change.new
        for path, change in changes.items()
        if path not in entry.committed and (path, change.status) != (spared, "M")
    }
    return FileMove(now.tree, trees.edited(git, now.tree, taken))


def _start_again(run: Run, snapshots: Snapshots, aside: FileMove) -> None:
    state = run.state
    assert state.start
    # It may hold the last copy of work of the user's that an agent undid.
    snapshots.store.keep(state.id, f"{START}-{state.start.tree[:8]}", state.start.tree)
    job = dataclasses.replace(run.job, options=dataclasses.replace(run.options, branch=None))
    point = starting.starting_point(job, run.workspace, run.end_leftovers, True)
    assert point.start and point.base
    merge = merges.merge(snapshots.git, aside.new, point.start.tree, aside.old)
    snapshots.store.keep(state.id, BROUGHT_BACK, merge.tree)
    notes = list(point.leftover_notes)
    if merge.conflicts:
        notes.append(
            "This change was set aside while other work was done, which conflicts with it in "
            f"{listed(merge.conflicts, 30)}. Those files must keep both, with no conflict marker."
        )
    run.record(
        BringingBack(
            start=point.start,
            base=point.base,
            user_files=point.user_files,
            merged=merge.tree,
            notes=tuple(notes),
            conflicts=tuple(merge.conflicts),
        )
    )
    paths = list(trees.differences(snapshots.git, *aside))
    told = f"The changes that were set aside are back: {listed(paths, 5)}"
    if merge.conflicts:
        told += f". The creator is asked to resolve conflicts in {listed(merge.conflicts, 5)}"
    for warning in point.warnings:
        run.warn(warning)
    if paths:
        run.warn(told)


def _move_files(snapshots: Snapshots, move: FileMove) -> None:
    """Only those that are still as they were, so that after a crash no later edit is lost."""
    git = snapshots.git
    edited = trees.differences(git, move.old, snapshots.take().tree)
    wanted = trees.differences(git, *move).keys() - edited.keys()
    restore.carry_out(git, restore.prepare(snapshots, move.new, wanted.__contains__))


def _unstage(git: Git, paths: list[str]) -> None:
    """What the creator has staged would pass for the user's work."""
    staged = set(git("diff", "--cached", "--name-only", "--no-renames", "-z").split("\0"))
    if ours := staged.intersection(paths):
        command = ("--literal-pathspecs", "reset", "-q", "--pathspec-file-nul")
        git(*command, "--pathspec-from-file=-", stdin=nul_separated(ours))
