"""Events of merging, committing and landing."""

from mam_invoke.journal.delivery import MadeCommit, RefusedMessage
from mam_invoke.journal.events.event import Event
from mam_invoke.journal.state import RunState


class CommitStarted(Event, kw_only=True):
    def apply(self, state: RunState) -> None:
        state.delivery.hooks_round = len(state.rounds)


class MessageRefused(Event, kw_only=True):
    message: str
    output: str

    def apply(self, state: RunState) -> None:
        refused = RefusedMessage(len(state.rounds), self.message, self.output)
        state.delivery.refused_messages.append(refused)


class Committed(Event, kw_only=True):
    commit: str

    def apply(self, state: RunState) -> None:
        delivery = state.delivery
        delivery.commit = self.commit
        delivery.made.add(self.commit)
        delivery.first_round = len(state.rounds) + 1
        delivery.hooks_round = 0
        delivery.tries_from_message = len(delivery.refused_messages)
        start = state.start.head if state.start else None
        delivery.last_commit = MadeCommit(self.commit, state.rounds[-1].tree, start, state.base)
        delivery.fork = delivery.fork or start


class Merged(Event, kw_only=True):
    """The user's files have got the change, up to this approved tree."""

    tree: str

    def apply(self, state: RunState) -> None:
        state.delivery.merged = self.tree


class DeliveryStopped(Event, kw_only=True):
    """The user is told why it cannot be committed or landed. A resume gets all its tries again."""

    files_rewritten: bool = False
    by_hand: bool = False
    conflicts: bool = False

    def apply(self, state: RunState) -> None:
        delivery = state.delivery
        delivery.by_hand = self.by_hand
        delivery.is_in_conflict = self.conflicts
        delivery.tries_from_round = len(state.rounds)
        delivery.tries_from_message = len(delivery.refused_messages)
        if not self.files_rewritten:
            delivery.hooks_round = 0


class LandingStarted(Event, kw_only=True):
    branch: str

    def apply(self, state: RunState) -> None:
        state.delivery.branch = self.branch
        state.delivery.landed = None


class LandingSkipped(Event, kw_only=True):
    """The branch has the change already."""

    def apply(self, state: RunState) -> None:
        state.delivery.needless_commit = state.delivery.commit


class Landed(Event, kw_only=True):
    commit: str
    branch: str

    def apply(self, state: RunState) -> None:
        state.delivery.landed = self.commit
        state.delivery.made.add(self.commit)
        state.delivery.landed_round = len(state.rounds)
