"""Events about whose changes are whose."""

from mam_invoke.journal.events.event import Event
from mam_invoke.journal.parts import Start
from mam_invoke.journal.state import RunState


class OwnWorkFound(Event, kw_only=True):
    """On a resume: the user has done more since the run finished, or an older release began it."""

    start: Start
    base: str
    user_files: tuple[str, ...]

    def apply(self, state: RunState) -> None:
        state.start = self.start
        state.base = state.first_base = self.base
        state.user_files = list(self.user_files)


class OwnWorkSeen(Event, kw_only=True):
    """What the run has done to the user's files, and to those that snapshots leave out."""

    base: str
    user_files: tuple[str, ...]
    notes: tuple[str, ...]

    def apply(self, state: RunState) -> None:
        state.base = self.base
        state.user_files = list(self.user_files)
        state.own_work_notes = list(self.notes)
