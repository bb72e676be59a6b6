"""Events of a run that has a checkout of its own. `RunStarted` says that it has one."""

from mam_invoke.journal.events.event import Event
from mam_invoke.journal.state import RunState


class CheckoutReopened(Event, kw_only=True):
    path: str

    def apply(self, state: RunState) -> None:
        state.worktree = self.path


class CheckoutRemoved(Event, kw_only=True):
    def apply(self, state: RunState) -> None:
        state.worktree = None
