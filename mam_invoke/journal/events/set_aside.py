"""Events of a run whose changes the queue takes out of the working tree for a while."""

from mam_invoke.journal.events.event import Event
from mam_invoke.journal.parts import Start
from mam_invoke.journal.state import FileMove, RunState


class SettingAside(Event, kw_only=True):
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
        state.start = self.start
        state.base = state.first_base = self.base
        state.user_files = list(self.user_files)
        state.leftover_notes += self.notes
        state.delivery.conflicts += self.conflicts
        state.set_aside = None
        state.moving = FileMove(self.start.tree, self.merged)


class FilesMoved(Event, kw_only=True):
    """The files are as the last of the two events above said."""

    def apply(self, state: RunState) -> None:
        state.moving = None
