"""Events of a round, from its start to its verdicts."""

import dataclasses
from collections.abc import Sequence

import msgspec

from mam_invoke.journal.events.event import Event
from mam_invoke.journal.round import Round
from mam_invoke.journal.state import RunState
from mam_invoke.journal.words import RoundCause, RoundOutcome
from mam_invoke.protocol.finding import Fate, Finding, FindingTest


class RoundStarted(Event, kw_only=True):
    round: int
    cause: RoundCause = RoundCause.NONE
    sent_back: str = ""
    creator_turn: bool = True
    extra_rounds: int = 0  # how many more rounds the run gets

    def apply(self, state: RunState) -> None:
        round_ = Round(self.round, self.at, self.cause, self.sent_back)
        if not self.creator_turn:
            round_.report = ""
        state.rounds.append(round_)
        state.extra_rounds += self.extra_rounds
        if state.delivery.commit:
            state.delivery.earlier_commits.append(state.delivery.commit)
        state.delivery.commit = state.delivery.landed = None


class Built(Event, kw_only=True):
    report: str
    disputes: dict[str, str] = {}  # of shown findings, with the reason

    def apply(self, state: RunState) -> None:
        state.rounds[-1].report = self.report
        for id_, reason in self.disputes.items():
            finding = state.findings[id_]
            finding.is_disputed, finding.rebuttal, finding.answer = True, reason, ""


class CreatorJoined(Event, kw_only=True):
    """A review alone becomes a loop, with all of its rounds still to come."""

    branch: str | None  # for the fix of a commit

    def apply(self, state: RunState) -> None:
        state.review_only = False
        state.extra_rounds = len(state.rounds)
        if state.round and state.round.report is None:
            state.round.report = ""
        if self.branch and state.start:
            state.branch = self.branch
            state.start = msgspec.structs.replace(state.start, branch=self.branch)


class Judged(Event, kw_only=True):
    verdicts: dict[str, str] = {}
    findings: list[Finding] = []  # the new ones, notes too
    standing: dict[str, str] = {}  # earlier ones, with the latest reason
    places: list[tuple[str, str, int | None]] = []  # the id, path and line of those that moved
    tests: dict[str, FindingTest] = {}  # of those that stand
    closed: dict[str, Fate] = {}
    seen: str | None = None
    unreviewed: list[str] = []
    changed: bool = False

    def apply(self, state: RunState) -> None:
        round_ = state.rounds[-1]
        disputed = set(round_.disputed)
        for id_, path, line in self.places:
            state.findings[id_].path, state.findings[id_].line = path, line
        round_.verdicts.update(self.verdicts)
        round_.seen = self.seen
        round_.unreviewed = self.unreviewed
        round_.changed = round_.changed or self.changed
        for id_, fate in self.closed.items():
            state.findings[id_].fate = fate
        for id_, answer in self.standing.items():
            finding = state.findings[id_]
            finding.answer = answer or finding.answer
            finding.upheld = finding.upheld or finding.is_disputed or id_ in disputed
            finding.is_disputed = False
            finding.test = self.tests.get(id_, finding.test)
            finding.tree = round_.tree
        _add_findings(state, self.findings)
        round_.awaiting = None
        round_.disputed = [
            id_ for id_ in round_.disputed if state.findings[id_].owner not in self.verdicts
        ]
        state.dismissal_is_news = False


class Rebutted(Event, kw_only=True):
    disputes: dict[str, str]
    changed: bool

    def apply(self, state: RunState) -> None:
        round_ = state.rounds[-1]
        round_.rebuttals += 1
        round_.awaiting = None
        round_.disputed = list(self.disputes)
        round_.conceded = not self.disputes
        round_.changed = self.changed
        for id_, reason in self.disputes.items():
            state.findings[id_].rebuttal = reason
            state.findings[id_].answer = ""


class ReviewVoided(Event, kw_only=True):
    paths: list[str]
    under_review: bool = False
    findings: tuple[Finding, ...] = ()  # of the replies whose verdicts do not count

    def apply(self, state: RunState) -> None:
        _add_findings(state, self.findings)
        round_ = state.rounds[-1]
        round_.start_again()
        round_.unreported_changes = self.paths if self.under_review else []
        _end_open_turns(state, self.at)


class RoundEnded(Event, kw_only=True):
    outcome: RoundOutcome

    def apply(self, state: RunState) -> None:
        state.rounds[-1].outcome = self.outcome
        _end_open_turns(state, self.at)


def _add_findings(state: RunState, findings: Sequence[Finding]) -> None:
    round_ = state.rounds[-1]
    for new in findings:
        state.findings[new.id] = dataclasses.replace(
            new, round=round_.number, tree=round_.tree, owner=new.owner or new.reviewer
        )


def _end_open_turns(state: RunState, at: float) -> None:
    for turn in state.open_turns:
        turn.end(at)
    for turn in state.blocked_turns:
        turn.question_is_open = False
