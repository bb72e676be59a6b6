"""Taking an unapproved run's changes out of the working tree, and bringing them back on resume.

The journal is told before a file is touched, so that a crash halfway loses nothing.
"""

import contextlib
from collections.abc import Callable

from mam_invoke.engine import rounds
from mam_invoke.engine.place import beginning
from mam_invoke.engine.run import Run
from mam_invoke.engine.user_work import earlier_runs, ownership
from mam_invoke.git import restoring
from mam_invoke.git.command import Git, nul_separated
from mam_invoke.git.repository import Repository
from mam_invoke.git.workspace import Workspace, open_workspace
from mam_invoke.in_place.records import FolderRecords, Hands
from mam_invoke.journal import event_file
from mam_invoke.journal.events.places import BringingBack, FilesMoved, SettingAside
from mam_invoke.journal.state import FileMove, RunState
from mam_invoke.journal.store import StoredRun
from mam_invoke.journal.words import Place, RoundOutcome
from mam_invoke.landing import merges
from mam_invoke.system.text import Say, listed

SET_ASIDE, WITHOUT, BROUGHT_BACK = "set-aside", "without-set-aside", "brought-back"


def may_have_changes_in_tree(state: RunState) -> bool:
    if not state.start or state.place is not Place.FOLDER:
        return False
    if state.round and state.round.outcome is RoundOutcome.APPROVED:
        return False
    return bool(state.moving) or not state.set_aside


def set_aside(
    repository: Repository,
    stored: StoredRun,
    end_turn: Callable[[str], object],
    spared: str | None,
    warn: Say,
) -> list[str]:
    """The paths that it takes changes out of. Edits to the file `spared` stay.

    The caller holds the working tree.
    """
    with contextlib.closing(event_file.Writer(stored.journal)) as writer:
        state = writer.state
        workspace = open_workspace(repository, repository.checkout, state.options.ignore, warn)
        assert workspace
        if state.moving and not state.set_aside:
            return []  # half brought back, which only a resume can finish
        earlier_runs.end_agents(repository, workspace, end_turn)
        found = earlier_runs.find(repository, workspace)
        for warning in earlier_runs.settle(workspace, found):
            warn(warning)
        if not state.set_aside:
            move = _without_changes(workspace, found, state, spared)
            if not move:
                return []
            workspace.keep(state.id, SET_ASIDE, move.old)
            workspace.keep(state.id, WITHOUT, move.new)
            writer.append(SettingAside(tree=move.old, without=move.new))
        paths = _take_out(workspace, state)
        writer.append(FilesMoved())
        return paths


def bring_back(run: Run) -> None:
    state = run.state
    if not (state.set_aside or state.moving):
        return
    workspace = run.workspace
    if state.set_aside:
        if state.moving:
            _take_out(workspace, state)
        _start_again(run, workspace, state.set_aside)
    assert state.moving
    ownership.resume(run)
    ownership.hand_to(run, Hands.CREATOR)
    _move_files(workspace, state.moving)
    ownership.hand_to(run, Hands.OTHERS)
    rounds.void_unless_on(run, state.moving.new)
    run.record(FilesMoved())


def _take_out(workspace: Workspace, state: RunState) -> list[str]:
    """Make the move that the journal has recorded, or what a crash has left of it."""
    assert state.start and state.moving
    paths = workspace.changed(*state.moving)
    _move_files(workspace, state.moving)
    _unstage(Git(workspace.top), paths.difference(state.start.staged))
    records = FolderRecords(workspace)
    for entry in records.ledger():
        if entry.paths & paths:
            entry.paths -= paths
            records.enter(entry)
    return sorted(paths)


def _without_changes(
    workspace: Workspace, found: earlier_runs.Found, state: RunState, spared: str | None
) -> FileMove | None:
    """What the user has edited since stays, and so does what an agent has committed.

    A run with no changes gets an empty move, or on resume it would take later work for its own.
    """
    now = without = found.now.tree
    own = [each for each in found.split.leftovers if each.source.run == state.id]
    if not own and state.last_snapshot and state.last_snapshot.changes:
        return None  # they are not there, so its start must stay
    edited = {
        change.path for change in workspace.changes(found.split.base, now) if change.status == "M"
    }
    for entry, paths, _ in own:
        taken = paths - entry.committed - (edited & {spared})
        undone = workspace.with_paths_from(entry.tree, entry.base, taken)
        merge = merges.merge(workspace.snapshots.git, entry.tree, without, undone)
        without = workspace.with_paths_from(merge.tree, without, merge.conflicts)
    return FileMove(now, without)


def _start_again(run: Run, workspace: Workspace, aside: FileMove) -> None:
    point = beginning.from_files(
        run.job, Place.FOLDER, workspace, run.services.end_leftovers, run.warn
    )
    assert point.start and point.base
    git = workspace.snapshots.git
    merge = merges.merge(git, aside.new, point.start.tree, aside.old, to_resolve=True)
    workspace.keep(run.state.id, BROUGHT_BACK, merge.tree)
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
    ownership.attach(run)
    paths = sorted(workspace.changed(*aside))
    told = f"The changes that were set aside are back: {listed(paths, 5)}"
    if merge.conflicts:
        told += f". The creator is asked to resolve conflicts in {listed(merge.conflicts, 5)}"
    if paths:
        run.warn(told)


def _move_files(workspace: Workspace, move: FileMove) -> None:
    """Only those that are still as they were, so that after a crash no later edit is lost."""
    wanted = workspace.changed(*move) - workspace.changed(move.old, workspace.take().tree)
    steps = restoring.prepare(workspace, move.new, wanted.__contains__)
    restoring.carry_out(workspace.snapshots.git, steps)


def _unstage(git: Git, paths: set[str]) -> None:
    """What the creator has staged would pass for the user's work."""
    staged = set(git("diff", "--cached", "--name-only", "--no-renames", "-z").split("\0"))
    if ours := staged.intersection(paths):
        command = ("--literal-pathspecs", "reset", "-q", "--pathspec-file-nul")
        git(*command, "--pathspec-from-file=-", stdin=nul_separated(ours))
