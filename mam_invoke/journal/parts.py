"""The parts of a run's state, one for each subject."""

from signal import SIGHUP
from typing import Any, NamedTuple

import msgspec

from mam_invoke.journal.round import Check
from mam_invoke.journal.words import Outcome, PausedFor, Role
from mam_invoke.protocol.finding import FindingTest


class Start(msgspec.Struct, frozen=True):
    """The checkout that the run's change is measured from."""

    tree: str
    head: str | None  # None on an unborn branch
    branch: str | None  # None when HEAD is detached
    staged: tuple[str, ...]
    unseen: tuple[str, ...] | None = None  # work in nested repositories; None if not recorded


class RunOptions(msgspec.Struct, frozen=True):
    """The options that are read from a journal. One that is newer than the run is off."""

    task: str = ""
    creator: str | None = None
    planner: str | None = None
    reviewer: tuple[str, ...] = ()
    fallback: tuple[str, ...] = ()
    check: tuple[str, ...] = ()
    protect: tuple[str, ...] = ()
    prove: bool = False
    commit: bool = False
    branch: str | None = None
    worktree: bool = False
    land: bool = False
    ignore: tuple[str, ...] = ()
    max_loop: int = 0
    max_tokens: int | None = None
    max_cost: float | None = None


class Span(NamedTuple):
    phase: str  # such as plan, build, check or review; empty while the run was stopped
    since: float


class RunClock(msgspec.Struct):
    started_at: float = 0.0
    updated_at: float = 0.0
    spans: list[Span] = []


class TeamState(msgspec.Struct):
    headless: list[str] = []  # the agents that the loop starts itself
    memory: dict[tuple[Role, str], dict[str, Any]] = {}  # by seat
    replaced: list[str] = []  # the agents whose fallback took over


class UserMessages(msgspec.Struct):
    guidance: dict[str, str] = {}  # the messages, by name
    answers: dict[str, list[str]] = {}  # the turns that a message answers


class PlanState(msgspec.Struct):
    text: str = ""
    file: str | None = None  # the checklist that it becomes
    discussed: bool = False
    comments: list[str] = []
    revisions: int = 0  # of those comments, how many the plan has answered
    awaits_user: bool = False
    settled: bool = False


class CheckState(msgspec.Struct):
    """What the checks have shown, outside the rounds and across them."""

    baseline: list[Check] | None = None  # the checks before the first turn, once they have run
    baseline_runs: list[Check] = []  # also those on a resume
    running_baseline: str = ""
    running_log: str = ""  # of the check that began last, within the run's folder
    latest_failure: Check | None = None  # when the gates last ran, in a round or before a turn
    written: list[str] = []  # by the checks, and not by the creator
    test_warnings: list[str] = []  # the warnings about tests, while they hold
    nested: list[str] = []  # work in nested repositories that a new checkout had
    outputs: list[str] = []  # paths that are no part of the change

    @property
    def red_at_start(self) -> Check | None:
        return next((check for check in self.baseline or () if not check.passed), None)


class Trial(msgspec.Struct, frozen=True):
    """How a reviewer's test ended, or the checks without it."""

    passed: bool
    has_run: bool
    status: str
    excerpt: str


class ReviewerTests(msgspec.Struct):
    taken: dict[str, dict[str, FindingTest]] = {}  # by turn, and by the words that name each
    trials: dict[str, Trial] = {}
    in_change: dict[str, str] = {}  # the blob that the loop put at each path
    moved_to: set[str] = set()  # by the creator, and then taken out


class End(msgspec.Struct):
    outcome: Outcome | None = None  # None while it runs, and after a crash
    reason: str = ""
    signal: int | None = None  # that interrupted it
    paused_for: PausedFor | None = None  # of the latest ending, also after a resume
    resumed_from: Outcome | None = None  # the outcome before the latest resume

    @property
    def has_stopped_headless_agents(self) -> bool:
        """An interrupt ends their turns, but those outlive a closed terminal."""
        return self.outcome is Outcome.INTERRUPTED and self.signal != SIGHUP
