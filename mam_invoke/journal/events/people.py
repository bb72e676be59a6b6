"""Events of what the user says and decides, and of the plan that they may have a say in."""

from mam_invoke.journal.events.event import Event
from mam_invoke.journal.parts import End, Span
from mam_invoke.journal.state import RunState
from mam_invoke.journal.words import Outcome, RoundOutcome
from mam_invoke.protocol.finding import Fate


class QuestionShown(Event, kw_only=True):
    """The run waits in its terminal for the answer to a blocked agent."""


class Guided(Event, kw_only=True):
    name: str
    text: str

    def apply(self, state: RunState) -> None:
        state.user.guidance[self.name] = self.text
        if state.blocked_turns:
            state.user.answers[self.name] = [turn.id for turn in state.blocked_turns]
        for turn in state.blocked_turns:
            turn.question_is_open = False


class QuestionSkipped(Event, kw_only=True):
    """The user resumed without a word, perhaps after removing the cause."""

    def apply(self, state: RunState) -> None:
        for turn in state.blocked_turns:
            turn.question_is_open = False


class Discarded(Event, kw_only=True):
    """The user has given the run up."""

    files: str | None  # the last tree of its checkout, if it had one

    def apply(self, state: RunState) -> None:
        state.clock.spans.append(Span("", state.clock.updated_at))
        for turn in state.turns.values():
            turn.question_is_open = False
            if turn.is_open:
                turn.end(state.clock.updated_at)
        state.end = End(Outcome.DISCARDED, "You gave it up.")
        state.files = self.files or state.files


class Dismissed(Event, kw_only=True):
    findings: list[str]
    rejudged_by: tuple[str, ...] = ()  # who has answered a dispute, in a reply that is not read yet

    def apply(self, state: RunState) -> None:
        for id_ in self.findings:
            state.findings[id_].fate = Fate.DISMISSED
        state.dismissal_is_news = True
        if not state.round:
            return
        round_ = state.round
        round_.disputed = [
            id_
            for id_ in round_.disputed
            if id_ not in self.findings or state.findings[id_].owner in self.rejudged_by
        ]
        if state.open_findings or round_.failed_check:
            return
        # The last round is decided again, since nothing may stand against it now.
        if round_.outcome is RoundOutcome.CHANGED:
            round_.start_again()
        elif round_.outcome in (RoundOutcome.REJECTED, RoundOutcome.STALLED):
            round_.outcome = None
            judged = state.last_judged
            if judged and judged.tree == round_.tree and not judged.changed:
                round_.verdicts = dict(judged.verdicts)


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
