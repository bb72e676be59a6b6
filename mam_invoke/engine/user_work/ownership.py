"""Keeping a run in the user's folder to its rules. In a checkout there is nothing to do."""

import contextlib
from collections.abc import Sequence

import msgspec

from mam_invoke.engine import review_base
from mam_invoke.engine.run import Run
from mam_invoke.engine.user_work import notes
from mam_invoke.git.snapshots import Snapshot
from mam_invoke.in_place import leftovers
from mam_invoke.in_place.folder import Folder, Harm
from mam_invoke.in_place.records import FROM, FolderRecords, Hands
from mam_invoke.journal.events.places import OthersChanged, OwnWorkFound, OwnWorkSeen
from mam_invoke.journal.state import RunState
from mam_invoke.journal.words import Outcome, Place, RoundOutcome, TurnKind
from mam_invoke.system.errors import MamError


def attach(run: Run) -> None:
    """Before the run's first snapshot, and again whenever it has taken a new start."""
    start, run.folder = run.state.start, None
    if start and run.state.place is Place.FOLDER:
        recalled = Folder.recall(run.workspace, run.state.id)
        run.folder = recalled or Folder.infer(run.workspace, run.state.id, start.head, start.tree)
        run.folder.withhold()


def resume(run: Run) -> None:
    folder = run.folder
    if not (folder and (now := run.snapshot())):
        return
    state, record = run.state, folder.record
    edited = run.workspace.changed(record.last_tree, now.tree).intersection(now.uncommitted)
    if state.end.resumed_from is Outcome.APPROVED and not state.review_only:
        record.user_files |= edited  # the change was finished, so they are no fix of it
    if (
        not folder.is_open
        and _creator_is_at_work(state)
        and state.creator not in state.team.headless
    ):
        # Another run has taken this one for killed, while its session may have worked on.
        record.changed |= edited
        record.user_files |= edited
    if state.review_only and state.end.resumed_from is Outcome.REJECTED:
        base = review_base.base_at(run, now.head)
        if base != state.base:
            run.record(OwnWorkFound(start=run.start, base=base, user_files=tuple(state.user_files)))
    look(run, now)
    folder.open()


def before_turns(run: Run, turns: Sequence[tuple[TurnKind, str]]) -> None:
    """Each is given by its kind and its agent."""
    is_creators = any(_is_creators(run.state, *turn) for turn in turns)
    hand_to(run, Hands.CREATOR if is_creators else Hands.OTHERS)


def before_question(run: Run) -> None:
    if not _creator_is_at_work(run.state):
        hand_to(run, Hands.OTHERS)


def hand_to(run: Run, hands: Hands, now: Snapshot | None = None) -> None:
    """What changes from now on is theirs. `now` spares a snapshot."""
    if not run.folder:
        return
    if hands is run.folder.record.hands:
        _update_state(run, run.folder)
    else:
        look(run, now, hands)


def look(run: Run, now: Snapshot | None = None, then: Hands | None = None) -> None:
    """Tell the user at once what has happened, and the agents in their next requests."""
    folder, state = run.folder, run.state
    if not (folder and (now := now or run.snapshot())):
        return
    others = folder.look(now)
    round_ = state.round
    if others and round_ and round_.seen and not state.review_only:
        seen = run.workspace.with_paths_from(round_.seen, now.tree, others)
        if seen != round_.seen:
            run.record(OthersChanged(seen=seen, paths=run.changed_paths(round_.tree, seen)))
    folder.record.hands = then or folder.record.hands
    for_agents = notes.for_agents(_tell_user(run, folder))
    _update_state(run, folder)
    if state.base and for_agents != state.own_work_notes:
        users = tuple(state.user_files)
        run.record(OwnWorkSeen(base=state.base, user_files=users, notes=tuple(for_agents)))


def keep_round(run: Run, tree: str) -> None:
    """With what `mam.restore` needs to merge it into the user's files, should the journal go."""
    state, label = run.state, run.round.label
    assert state.start and state.base
    if state.place is not Place.FOLDER:
        ancestor = state.start.tree if state.place is Place.COPY else state.base
        run.workspace.keep(state.id, f"{FROM}/{label}", ancestor)
    run.workspace.keep(state.id, label, tree)


def conclude(run: Run, outcome: Outcome, headless_were_ended: bool) -> None:
    """However the run ends. If this fails, the next run takes it for killed."""
    state, folder = run.state, run.folder
    is_approved = bool(state.round and state.round.outcome is RoundOutcome.APPROVED)
    with contextlib.suppress(MamError, OSError):
        if folder and (now := run.snapshot()):
            folder.look(now)
            _tell_user(run, folder)
            was_ended = headless_were_ended and state.creator in state.team.headless
            if was_ended or not _creator_is_at_work(state):
                entry = folder.entry([finding.as_dict() for finding in state.open_findings])
                if is_approved:
                    entry.paths = set()
                folder.close(entry, [each.tree for each in state.rounds])
        if run.options.cleanup and _holds_last_copy(run):
            run.warn("--cleanup keeps this run, since it holds the last copy of your work")
        is_merged = state.place is Place.COPY and outcome in (Outcome.APPROVED, Outcome.UNCOMMITTED)
        if is_approved and (folder or is_merged):
            _note_approved(run)


def clean_up(run: Run) -> bool:
    """Delete the run's snapshots and copies, unless they hold the last of the user's work."""
    if _holds_last_copy(run):
        return False
    if workspace := run.users_workspace():
        FolderRecords(workspace).forget(run.state.id)
        workspace.snapshots.store.forget([run.state.id])
    return True


def _tell_user(run: Run, folder: Folder) -> Harm:
    harm = folder.harm()
    for warning in notes.for_user(folder.take_news(harm), run.state.id, run.checkout.tree):
        run.warn(warning)
    folder.save()
    return harm


def _update_state(run: Run, folder: Folder) -> None:
    """The base of a round stays as it is while that round's tree counts."""
    state, record = run.state, folder.record
    assert state.start and state.base
    is_fixed = state.began_as_review or (state.round and state.round.tree)
    base = state.base if is_fixed else record.base
    users = sorted(record.user_files)
    if (base, users, record.head) != (state.base, state.user_files, state.start.head):
        start = msgspec.structs.replace(state.start, head=record.head)
        run.record(OwnWorkFound(start=start, base=base, user_files=tuple(users)))


def _note_approved(run: Run) -> None:
    state, workspace = run.state, run.users_workspace()
    if not (workspace and state.start and (records := FolderRecords(workspace)).ledger()):
        return
    paths = {path for _, path in run.round.changes} | workspace.changed(
        state.base, state.start.tree
    )
    leftovers.note_approved(records, state.id, state.clock.started_at, paths)


def _holds_last_copy(run: Run) -> bool:
    users = run.users_workspace()
    folder = run.folder or (users and Folder.recall(users, run.state.id))
    record = folder and folder.record
    return bool(record and (record.lost or record.unstaged or record.reworked))


def _is_creators(state: RunState, kind: TurnKind, session: str) -> bool:
    return state.reviews_own_work(session) if kind.gives_verdict else session == state.creator


def _creator_is_at_work(state: RunState) -> bool:
    return any(_is_creators(state, turn.kind, turn.session) for turn in state.open_turns)
