"""Events about whose changes are whose."""

from mam_invoke.journal.events.event import Event
from mam_invoke.journal.parts import Start
from mam_invoke.journal.state import RunState


class OwnWorkFound(Event, kw_only=True):
    """The user has worked on, in files or commits that are no part of the run's change."""

    start: Start
    base: str
    user_files: tuple[str, ...]

    def apply(self, state: RunState) -> None:
        state.start = self.start
        state.base = state.first_base = self.base
        state.user_files = list(self.user_files)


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
