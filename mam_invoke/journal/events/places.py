"""Events about the files that a run works on: where they lie, and what its change starts from."""

from mam_invoke.journal.delivery import MadeCommit, Move
from mam_invoke.journal.events.event import Event
from mam_invoke.journal.parts import Start
from mam_invoke.journal.state import FileMove, RunState
from mam_invoke.journal.words import RoundCause


class OwnWorkFound(Event, kw_only=True):
    """The user has worked on, in files or commits that are no part of the run's change."""

    start: Start
    base: str
    user_files: tuple[str, ...]

    def apply(self, state: RunState) -> None:
        state.measure_from(self.start, self.base, self.user_files)


class OthersChanged(Event, kw_only=True):
    """The user has done so while a round's tree counts. Its verdicts stand."""

    seen: str
    paths: list[str]  # in which that tree differs from the round's

    def apply(self, state: RunState) -> None:
        round_ = state.rounds[-1]
        round_.seen, round_.unreviewed = self.seen, self.paths


class OwnWorkSeen(Event, kw_only=True):
    """What the run has done to the user's files, and to those that snapshots leave out."""

    base: str
    user_files: tuple[str, ...]
    notes: tuple[str, ...]
    undone: tuple[str, ...] = ()  # in a checkout: the files whose uncommitted work it undoes

    def apply(self, state: RunState) -> None:
        state.base = self.base
        state.user_files = list(self.user_files)
        state.own_work_notes = list(self.notes)
        state.undone = list(self.undone)


class SettingAside(Event, kw_only=True):
    """The queue takes the run's changes out of the user's folder for a while."""

    tree: str  # the files with the run's changes
    without: str

    def apply(self, state: RunState) -> None:
        state.set_aside = state.moving = FileMove(self.tree, self.without)


class BringingBack(Event, kw_only=True):
    """The run starts again from the files as they are now, with its changes on top."""

    start: Start
    base: str
    user_files: tuple[str, ...]
    merged: str
    notes: tuple[str, ...]  # for the agents
    conflicts: tuple[str, ...] = ()

    def apply(self, state: RunState) -> None:
        state.measure_from(self.start, self.base, self.user_files)
        state.leftover_notes += self.notes
        state.delivery.conflicts += self.conflicts
        state.set_aside = None
        state.moving = FileMove(self.start.tree, self.merged)


class FilesMoved(Event, kw_only=True):
    """The files are as the last of the two events above said."""

    def apply(self, state: RunState) -> None:
        state.moving = None


class CheckoutMoves(Event, kw_only=True):
    """The run's checkout is about to get newer files, with its change on top."""

    files: str  # the tree that it gets, with markers where there are conflicts
    conflicts: list[str]
    text: str  # for the creator
    cause: RoundCause = RoundCause.CONFLICT
    creator_turn: bool = True
    within_round: bool = False  # the round goes on; otherwise a new one follows

    def begin_move(self, state: RunState, onto: str) -> None:
        delivery, last_round = state.delivery, len(state.rounds) - self.within_round
        delivery.move = Move(
            last_round, onto, self.files, self.conflicts, self.cause, self.text, self.creator_turn
        )
        delivery.conflicts += self.conflicts
        delivery.is_catching_up = self.within_round
        delivery.last_commit = delivery.merged = None
        state.files = self.files
        if self.conflicts and self.within_round:
            state.leftover_notes.append(self.text)


class FilesTaken(CheckoutMoves, kw_only=True):
    """Those files are the user's, as they are now."""

    start: Start
    base: str
    committed: str | None = None  # after a commit of the run's: what the next one starts from

    def apply(self, state: RunState) -> None:
        head = str(self.start.head)
        self.begin_move(state, head)
        state.measure_from(self.start, self.base, state.user_files)
        if self.committed:
            state.delivery.last_commit = MadeCommit(head, self.committed, head, self.base)


class MovedOnto(CheckoutMoves, kw_only=True):
    """Those files are of `commit`, which has `tree`."""

    commit: str
    tree: str

    def apply(self, state: RunState) -> None:
        self.begin_move(state, self.commit)
        branch = state.start.branch if state.start else None
        state.measure_from(Start(self.tree, self.commit, branch, ()), self.tree, ())
        delivery = state.delivery
        delivery.first_round = delivery.landed_round + 1
        delivery.fork = self.commit
        delivery.commit = None
        delivery.earlier_commits = []


class CaughtUp(Event, kw_only=True):
    """The checkout has made a move within a round."""

    def apply(self, state: RunState) -> None:
        state.delivery.is_catching_up = False


class CheckoutReopened(Event, kw_only=True):
    path: str

    def apply(self, state: RunState) -> None:
        state.worktree = self.path


class CheckoutRemoved(Event, kw_only=True):
    def apply(self, state: RunState) -> None:
        state.worktree = None
