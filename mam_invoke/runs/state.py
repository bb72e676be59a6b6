"""A run as it stands. `fold.py` builds it from the journal, and nothing else changes it."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

FINISHED = ("approved", "rejected", "stalled")
# Why a turn is held up. The first kind ends only when the user acts.
NEEDS_USER = {
    "dialog": "it shows a dialog",
    "draft": "unsent text is in its input box",
    "screen": "it shows no input box",
    "locked": "its pane's input is switched off",
    "suspended": "it is suspended",
}
PASSES_BY_ITSELF = {"busy": "busy with something else", "limit": "waiting on a limit"}


@dataclass
class Turn:
    id: str
    key: str  # the step that it answers; a step is asked again only if no turn has answered it
    kind: str
    round: int
    session: str
    agent: str  # the process that it went to
    folder: str  # within the run's folder
    attach: str
    opened_at: float
    delivered_at: float | None = None
    ended_at: float | None = None
    waiting: str = ""  # the reason of a hold
    waiting_detail: str = ""
    holds: list[tuple[float, str]] = field(default_factory=list)  # each change of `waiting`
    reply: str | None = None
    problem: str = ""  # why the reply is of no use
    verdict: str | None = None
    gist: list[str] = field(default_factory=list)  # a review's findings, a line each
    forgiven: bool = False  # unusable, but from before a failure that the user resumed

    @property
    def is_open(self) -> bool:
        return self.ended_at is None

    @property
    def answered(self) -> bool:
        return self.reply is not None and not self.problem


@dataclass
class Finding:
    id: str
    reviewer: str
    round: int
    text: str
    fate: str  # open, fixed, withdrawn, superseded or note
    owner: str  # who judges it now: its reviewer, or the session that took over
    rebuttal: str = ""
    answer: str = ""  # the owner's latest word on why it stands
    upheld: bool = False  # after a rebuttal


class Check(NamedTuple):
    command: str
    passed: bool
    status: str
    seconds: float
    log: str  # within the run's folder
    excerpt: str
    ended_at: float


@dataclass
class Round:
    number: int
    started_at: float
    attempt: int = 1  # rises when the files changed and the round had to be judged afresh
    voided_tree: str | None = None  # what the attempt before was about
    untold_damage: list[str] = field(default_factory=list)  # until the run has ended on it
    report: str | None = None  # the creator's reply; empty when nobody built
    running_check: str = ""
    checks: list[Check] = field(default_factory=list)
    checked_with: list[str] | None = None
    tree: str | None = None  # what is judged
    snapshot: str = ""  # its label for `mam.restore`
    changes: list[tuple[str, str]] = field(default_factory=list)  # status and path, since the start
    diff: str = ""  # within the run's folder; empty when there is none
    seen: str | None = None  # the tree with the files that merely appeared
    unreviewed: list[str] = field(default_factory=list)
    awaiting: str = ""  # the kind of turn whose replies have not been weighed yet
    verdicts: dict[str, str] = field(default_factory=dict)
    rebuttals: int = 0
    disputed: list[str] = field(default_factory=list)  # awaiting a rejudge
    conceded: bool = False
    changed: bool = False  # by the creator, during a rebuttal or its own review
    replanned: bool = False
    outcome: str = ""  # approved, rejected, check_failed, changed or stalled
    reported: bool = False  # the run ended on this outcome, so to go on is the user's choice

    @property
    def failed_check(self) -> Check | None:
        return next((check for check in self.checks if not check.passed), None)


class Span(NamedTuple):
    phase: str  # plan, build, check, review or commit; empty while the run stood still
    since: float


@dataclass
class RunState:
    id: str = ""
    goal: str = ""  # loop, plan, build or review
    review_only: bool = False
    options: dict[str, Any] = field(default_factory=dict)
    started_at: float = 0.0
    updated_at: float = 0.0
    start: dict[str, Any] | None = None  # the checkout at first: tree, head, branch, staged
    base: str | None = None  # the tree that diffs start from; None outside git
    spans: list[Span] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    guidance: dict[str, str] = field(default_factory=dict)
    turns: dict[str, Turn] = field(default_factory=dict)
    turns_by_key: dict[str, list[Turn]] = field(default_factory=dict)
    plan: str = ""
    plan_discussed: bool = False
    plan_comments: list[str] = field(default_factory=list)
    plan_revisions: int = 0  # of those comments, how many the plan has answered
    plan_awaits_user: bool = False
    plan_settled: bool = False
    rounds: list[Round] = field(default_factory=list)
    findings: dict[str, Finding] = field(default_factory=dict)
    commit: str | None = None
    outcome: str = ""  # empty while it runs, and after a crash
    reason: str = ""
    resumed_from: str = ""  # the outcome before the latest resume

    @property
    def round(self) -> Round | None:
        return self.rounds[-1] if self.rounds else None

    @property
    def last_snapshot(self) -> Round | None:
        """The latest round that knows which files have changed."""
        return next((round_ for round_ in reversed(self.rounds) if round_.snapshot), None)

    @property
    def phase(self) -> str:
        return self.spans[-1].phase if self.spans else ""

    @property
    def task(self) -> str:
        return str(self.options["task"])

    @property
    def headline(self) -> str:
        """The task's first line, without a heading's mark."""
        return self.task.strip().split("\n")[0].lstrip("# ")

    @property
    def creator(self) -> str | None:
        return self.options.get("creator")

    @property
    def planner(self) -> str | None:
        return self.options.get("planner")

    @property
    def reviewers(self) -> list[str]:
        return list(self.options.get("reviewer", ()))

    @property
    def judges(self) -> list[str]:
        return self.reviewers or ([self.creator] if self.creator else [])

    @property
    def self_review(self) -> bool:
        return all(judge == self.creator for judge in self.judges)

    @property
    def open_findings(self) -> list[Finding]:
        return [finding for finding in self.findings.values() if finding.fate == "open"]

    @property
    def open_turns(self) -> list[Turn]:
        return [turn for turn in self.turns.values() if turn.is_open]

    def phase_seconds(self, now: float | None = None) -> dict[str, float]:
        """The time spent in each phase, without the time between a stop and its resume."""
        ends = [span.since for span in self.spans[1:]] + [now or self.updated_at]
        seconds: dict[str, float] = {}
        for span, end in zip(self.spans, ends, strict=False):
            if span.phase:
                seconds[span.phase] = seconds.get(span.phase, 0.0) + max(end - span.since, 0.0)
        return seconds
