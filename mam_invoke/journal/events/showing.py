"""Events of the tests with which reviewers show their findings."""

from mam_invoke.journal.events.event import Event
from mam_invoke.journal.parts import Trial
from mam_invoke.journal.state import RunState
from mam_invoke.protocol.finding import FindingTest


class TestsTaken(Event, kw_only=True):
    """Their files are in the snapshot store. It comes before the turn's reply."""

    turn: str
    tests: dict[str, FindingTest]  # by the words that name each

    def apply(self, state: RunState) -> None:
        state.tests.taken[self.turn] = self.tests


class TrialStarted(Event, kw_only=True):
    command: str
    log: str

    def apply(self, state: RunState) -> None:
        state.rounds[-1].running_check = self.command
        state.checks.running_log = self.log


class TrialFinished(Event, kw_only=True):
    key: str  # of the attempt, the tree and the test, so that it is not run again
    trial: Trial

    def apply(self, state: RunState) -> None:
        state.rounds[-1].running_check = ""
        state.tests.trials[self.key] = self.trial


class TestsRetried(Event, kw_only=True):
    """The reviewers' own versions, on the creator's fix."""

    tests: dict[str, FindingTest]  # by finding

    def apply(self, state: RunState) -> None:
        for id_, test in self.tests.items():
            state.findings[id_].test = test


class TestsMoved(Event, kw_only=True):
    """Into the run's checkout, or out of it."""

    added: dict[str, str] = {}  # the blob of each path
    removed: tuple[str, ...] = ()

    def apply(self, state: RunState) -> None:
        state.tests.in_change.update(self.added)
        for path in self.removed:
            if not state.tests.in_change.pop(path, None):
                state.tests.moved_to.add(path)
