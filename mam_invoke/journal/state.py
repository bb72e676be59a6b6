"""A run as it stands. The events build it from the journal, and nothing else changes it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from mam_invoke.journal import usage
from mam_invoke.journal.delivery import Delivery
from mam_invoke.journal.parts import (
    CheckState,
    End,
    PlanState,
    ReviewerTests,
    RunClock,
    RunOptions,
    Start,
    TeamState,
    UserMessages,
)
from mam_invoke.journal.round import Round
from mam_invoke.journal.turn import Turn
from mam_invoke.journal.words import Goal, Outcome, Place, Until
from mam_invoke.protocol.finding import Fate, Finding, FindingTest

FINISHED = (Outcome.APPROVED, Outcome.REJECTED, Outcome.STALLED, Outcome.DISCARDED)


class FileMove(NamedTuple):
    """Two trees: the files go from the one to the other."""

    old: str
    new: str


@dataclass
class RunState:
    id: str = ""
    goal: Goal = Goal.LOOP
    review_only: bool = False
    began_as_review: bool = False  # also once a creator has joined, to fix the findings
    options: RunOptions = field(default_factory=RunOptions)
    stored_options: dict[str, Any] = field(default_factory=dict)  # all of them, for a resume
    configured: dict[str, str] | None = None  # a digest of what the config said at the start
    pid: int | None = None  # of the process that last ran it
    warnings: list[str] = field(default_factory=list)
    advice: dict[str, tuple[str, Until]] = field(default_factory=dict)  # by warning
    keys: dict[str, str] | None = None  # the source of each, by fingerprint, once they are read

    clock: RunClock = field(default_factory=RunClock)
    team: TeamState = field(default_factory=TeamState)
    user: UserMessages = field(default_factory=UserMessages)
    plan: PlanState = field(default_factory=PlanState)
    checks: CheckState = field(default_factory=CheckState)
    tests: ReviewerTests = field(default_factory=ReviewerTests)
    delivery: Delivery = field(default_factory=Delivery)
    end: End = field(default_factory=End)

    place: Place = Place.FOLDER
    start: Start | None = None  # None outside git
    files: str | None = None  # the latest stored tree of the files that the run works on
    base: str | None = None  # the tree that diffs start from; None outside git
    first_base: str | None = None  # the same, with any work of the user's that has been reverted
    compared_with: str | None = None  # the ref of `review --base`
    user_files: list[str] = field(default_factory=list)  # they hold the user's uncommitted work
    leftover_notes: list[str] = field(default_factory=list)  # for agents: what earlier runs left
    own_work_notes: list[str] = field(default_factory=list)  # and what became of the user's files
    undone: list[str] = field(default_factory=list)  # their drafts that a checkout lacks
    left_out: tuple[str, ...] = ()  # paths that stay as at the start, whatever is on disk
    item: dict[str, Any] | None = None  # what the queue that began the run knows it by
    set_aside: FileMove | None = None  # how the queue took the run's changes out of the files
    moving: FileMove | None = None  # while they are being taken out, or brought back

    turns: dict[str, Turn] = field(default_factory=dict)
    turns_by_key: dict[str, list[Turn]] = field(default_factory=dict)
    rounds: list[Round] = field(default_factory=list)
    extra_rounds: int = 0  # those that do not count against max_loop
    findings: dict[str, Finding] = field(default_factory=dict)
    dismissal_is_news: bool = False  # until a review has been told of it

    branch: str | None = None  # of a run with a checkout of its own
    worktree: str | None = None  # that checkout, while it exists
    target: str | None = None  # the branch that the user was on when that checkout was made
    head: str | None = None  # the commit that `review --head` judges, in such a checkout

    def measure_from(self, start: Start | None, base: str | None, users: Sequence[str]) -> None:
        self.start, self.user_files = start, list(users)
        self.base = self.first_base = base

    @property
    def round(self) -> Round | None:
        return self.rounds[-1] if self.rounds else None

    @property
    def last_snapshot(self) -> Round | None:
        """The latest round that knows which files have changed."""
        return next((round_ for round_ in reversed(self.rounds) if round_.snapshot), None)

    @property
    def last_judged(self) -> Round | None:
        return next((round_ for round_ in reversed(self.rounds) if round_.verdicts), None)

    @property
    def landing_branch(self) -> str | None:
        return self.delivery.branch or self.target

    @property
    def counted_rounds(self) -> int:
        """The rounds that count against max_loop."""
        return len(self.rounds) - self.extra_rounds

    @property
    def round_limit(self) -> int:
        """The number of the last round that may start."""
        return self.options.max_loop + self.extra_rounds

    @property
    def phase(self) -> str:
        return self.clock.spans[-1].phase if self.clock.spans else ""

    @property
    def task(self) -> str:
        return self.options.task

    @property
    def headline(self) -> str:
        """The task's first line, without a heading's mark."""
        first = self.task.strip().split("\n")[0]
        mark, _, title = first.partition(" ")
        return first if mark.strip("#") else title.strip()

    @property
    def creator(self) -> str | None:
        return self.options.creator

    @property
    def planner(self) -> str | None:
        return self.options.planner

    @property
    def reviewers(self) -> list[str]:
        return list(self.options.reviewer)

    @property
    def judges(self) -> list[str]:
        """Those who give verdicts: the reviewers, or else the creator."""
        return self.reviewers or ([self.creator] if self.creator else [])

    def reviews_own_work(self, judge: str) -> bool:
        """A headless reviewer has its own conversation, even under the creator's name."""
        if judge in self.reviewers and judge in self.team.headless:
            return False
        return judge == self.creator

    @property
    def self_review(self) -> bool:
        return all(map(self.reviews_own_work, self.judges))

    def findings_that_are(self, fate: Fate) -> list[Finding]:
        return [finding for finding in self.findings.values() if finding.fate is fate]

    @property
    def open_findings(self) -> list[Finding]:
        return self.findings_that_are(Fate.OPEN)

    @property
    def tests_for_user(self) -> list[FindingTest]:
        """After a review alone: the failing tests that the user's files lack."""
        if not (self.review_only and self.round):
            return []
        present = {path for _, path in self.round.changes}
        failing = (each.test for each in self.open_findings if each.test and each.test.fails)
        return [test for test in failing if test.path not in present]

    @property
    def open_turns(self) -> list[Turn]:
        return [turn for turn in self.turns.values() if turn.is_open]

    @property
    def blocked_turns(self) -> list[Turn]:
        return [turn for turn in self.turns.values() if turn.question_is_open]

    @property
    def question(self) -> str | None:
        """What the blocked agents need from the user."""
        questions = dict.fromkeys(str(turn.question) for turn in self.blocked_turns)
        return "\n\n".join(questions) or None

    @property
    def current_warnings(self) -> list[str]:
        """Without the advice that no longer applies."""
        approved = (Outcome.APPROVED, Outcome.UNCOMMITTED, Outcome.UNLANDED)
        outcome = self.end.outcome
        is_over = {Until.END: outcome is not None, Until.APPROVAL: outcome in approved}
        texts = []
        for text in self.warnings:
            advice, until = self.advice.get(text, ("", Until.END))
            texts.append(text.removesuffix(advice) if is_over[until] else text)
        return [text for text in texts if text]

    @property
    def total_usage(self) -> usage.TotalUsage:
        return usage.total([turn.usage for turn in self.turns.values()])

    def phase_seconds(self, now: float | None = None) -> dict[str, float]:
        """The time spent in each phase, without the time between a stop and its resume."""
        ends = [span.since for span in self.clock.spans[1:]] + [now or self.clock.updated_at]
        seconds: dict[str, float] = {}
        for span, end in zip(self.clock.spans, ends, strict=False):
            if span.phase:
                seconds[span.phase] = seconds.get(span.phase, 0.0) + max(end - span.since, 0.0)
        return seconds
