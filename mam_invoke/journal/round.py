"""One round as the journal knows it: the creator's work, the gates, and the review."""

from typing import NamedTuple

import msgspec

from mam_invoke.journal.words import RoundCause, RoundOutcome, TurnKind


class Check(NamedTuple):
    """How one gate ended."""

    command: str  # the gate's name
    passed: bool
    status: str
    seconds: float
    log: str  # within the run's folder
    excerpt: str
    ended_at: float
    exit_code: int | None = None  # of a command that ended by itself


class Round(msgspec.Struct):
    number: int
    started_at: float
    cause: RoundCause = RoundCause.NONE
    sent_back: str = ""  # what the creator is told of that
    attempt: int = 1  # rises when the round has to be checked and judged again
    report: str | None = None  # the creator's reply; empty when nobody built
    replanned: bool = False

    running_check: str = ""
    checks: list[Check] = []
    checked_with: list[str] | None = None  # the names of the gates, once they have run
    tree: str | None = None  # what they ran on, and what is judged
    base: str | None = None  # the tree that `changes` start from
    snapshot: str = ""  # its label for `mam.restore`
    changes: list[tuple[str, str]] = []  # status and path, since the start
    diff: str = ""  # within the run's folder; empty when there is none
    evidence: list[str] = []  # the gates' own words for the reviewers
    blind_spots: list[str] = []  # what the diff cannot show
    fix_changed_nothing: bool = False  # known only when a gate failed

    awaiting: TurnKind | None = None  # the turns whose replies have not been judged yet
    verdicts: dict[str, str] = {}
    seen: str | None = None  # the tree with the files that merely appeared
    unreviewed: list[str] = []
    rebuttals: int = 0
    disputed: list[str] = []  # awaiting a rejudge
    conceded: bool = False
    changed: bool = False  # by the creator, during a rebuttal or its own review
    voided_tree: str | None = None  # what the attempt before was about
    unreported_changes: list[str] = []  # those that voided it

    outcome: RoundOutcome | None = None
    reported: bool = False  # the run ended on this outcome, so to go on is the user's choice

    @property
    def failed_check(self) -> Check | None:
        return next((check for check in self.checks if not check.passed), None)

    @property
    def label(self) -> str:
        """Names the snapshot and the files of this attempt."""
        if self.attempt == 1:
            return f"round-{self.number}"
        return f"round-{self.number}-{self.attempt}"

    def start_again(self) -> None:
        """Drop the checks and verdicts. The creator's work stays."""
        self.attempt += 1
        self.voided_tree = self.tree
        self.checked_with = self.tree = self.seen = self.awaiting = self.outcome = None
        self.checks = []
        self.evidence = []
        self.verdicts = {}
        self.unreviewed = []
        self.disputed = []
        self.changed = self.conceded = False
