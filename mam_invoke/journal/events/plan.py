"""Events of the plan."""

from mam_invoke.journal.events.event import Event
from mam_invoke.journal.state import RunState


class PlanWritten(Event, kw_only=True):
    text: str

    def apply(self, state: RunState) -> None:
        state.plan.text = self.text
        state.plan.discussed = True
        state.plan.revisions = len(state.plan.comments)
        if state.round:
            state.round.replanned = True


class PlanShown(Event, kw_only=True):
    def apply(self, state: RunState) -> None:
        state.plan.awaits_user = True


class PlanReturned(Event, kw_only=True):
    comment: str

    def apply(self, state: RunState) -> None:
        state.plan.awaits_user = False
        state.plan.comments.append(self.comment)


class PlanSettled(Event, kw_only=True):
    def apply(self, state: RunState) -> None:
        state.plan.settled = True
        state.plan.awaits_user = False
