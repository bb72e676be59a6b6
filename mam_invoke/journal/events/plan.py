"""Events of the plan."""

from mam_invoke.journal.events.event import Event
from mam_invoke.journal.state import RunState


class PlanWritten(Event, kw_only=True):
    text: str

    def apply(self, state: RunState) -> None:
        state.plan = self.text
        state.plan_discussed = True
        state.plan_revisions = len(state.plan_comments)
        if state.round:
            state.round.replanned = True


class PlanShown(Event, kw_only=True):
    def apply(self, state: RunState) -> None:
        state.plan_awaits_user = True


class PlanReturned(Event, kw_only=True):
    comment: str

    def apply(self, state: RunState) -> None:
        state.plan_awaits_user = False
        state.plan_comments.append(self.comment)


class PlanSettled(Event, kw_only=True):
    def apply(self, state: RunState) -> None:
        state.plan_settled = True
        state.plan_awaits_user = False
