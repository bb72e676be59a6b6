"""Events of the run as a whole."""

import dataclasses
from typing import Any

import msgspec

from mam_invoke.journal.events.event import Event
from mam_invoke.journal.parts import CheckState, End, PlanState, RunOptions, Span, Start
from mam_invoke.journal.state import RunState
from mam_invoke.journal.words import Goal, Outcome, PausedFor, Place, Until
from mam_invoke.protocol.finding import Finding


class Beginning(Event, kw_only=True):
    """What a run starts from, and where it works."""

    start: Start | None
    base: str | None
    user_files: tuple[str, ...] = ()
    leftover_notes: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()  # that earlier runs left open
    place: Place | None = None  # version 0.1 stored none
    worktree: str | None = None  # a checkout of the run's own
    branch: str | None = None
    target: str | None = None
    head: str | None = None
    left_behind: tuple[str, ...] = ()  # the user's uncommitted files, which a commit lacks

    def apply(self, state: RunState) -> None:
        state.measure_from(self.start, self.base, self.user_files)
        state.files = self.start.tree if self.start else None
        state.leftover_notes = list(self.leftover_notes)
        state.findings = {finding.id: dataclasses.replace(finding) for finding in self.findings}
        state.place = self.place or (Place.BRANCH if self.worktree else Place.FOLDER)
        state.worktree = self.worktree
        state.branch, state.target, state.head = self.branch, self.target, self.head
        state.checks = CheckState()


class RunStarted(Beginning, kw_only=True):
    format: int
    run: str
    goal: Goal
    options: dict[str, Any]
    plan: str
    headless: tuple[str, ...] = ()
    pid: int | None = None
    configured: dict[str, str] | None = None
    left_out: tuple[str, ...] = ()
    item: dict[str, Any] | None = None
    plan_for: str | None = None
    compared_with: str | None = None

    def apply(self, state: RunState) -> None:
        super().apply(state)
        state.id, state.goal, state.pid = self.run, self.goal, self.pid
        state.review_only = state.began_as_review = self.goal is Goal.REVIEW
        state.configured = self.configured
        _set_options(state, self.options, self.headless)
        state.clock.started_at = self.at
        state.left_out = self.left_out
        state.item, state.compared_with = self.item, self.compared_with
        state.plan = PlanState(self.plan, self.plan_for, discussed=bool(self.plan))


class StartedAgain(Beginning, kw_only=True):
    """A run that has built nothing goes on from the user's files as they are now."""


class Resumed(Event, kw_only=True):
    goal: Goal
    options: dict[str, Any]
    headless: tuple[str, ...] = ()
    pid: int | None = None

    def apply(self, state: RunState) -> None:
        state.clock.spans.append(Span("", state.clock.updated_at))
        state.goal = self.goal
        state.pid = self.pid
        state.end = End(paused_for=state.end.paused_for, resumed_from=state.end.outcome)
        state.team.replaced = []
        for turn in state.open_turns:
            turn.set_hold(self.at)
        _change_team(state, self.options, self.headless, self.at)


class FellBack(Event, kw_only=True):
    old: str
    new: str
    options: dict[str, Any]
    headless: tuple[str, ...]

    def apply(self, state: RunState) -> None:
        state.team.replaced.append(self.old)
        _change_team(state, self.options, self.headless, self.at)


class PhaseStarted(Event, kw_only=True):
    phase: str

    def apply(self, state: RunState) -> None:
        state.clock.spans.append(Span(self.phase, self.at))


class Noted(Event, kw_only=True):
    """A warning."""

    text: str
    advice: str = ""  # the end of the text, which is dropped once it is of no use
    until: Until = Until.END

    def apply(self, state: RunState) -> None:
        state.warnings.append(self.text)
        if self.advice:
            state.advice[self.text] = (self.advice, self.until)


class RunEnded(Event, kw_only=True):
    outcome: Outcome
    reason: str
    paused_for: PausedFor | None = None
    signal: int | None = None

    def apply(self, state: RunState) -> None:
        paused_for = (self.paused_for or PausedFor.PLAN) if self.outcome is Outcome.PAUSED else None
        state.end = End(self.outcome, self.reason, self.signal, paused_for, state.end.resumed_from)
        state.clock.spans.append(Span("", self.at))
        state.checks.running_baseline = ""
        if self.outcome is Outcome.FAILED:
            for turn in state.turns.values():
                turn.counts_as_try = not turn.flaw
        if not state.round:
            return
        state.round.running_check = ""
        if self.outcome in (Outcome.REJECTED, Outcome.STALLED):
            state.round.reported = True
        if self.outcome is Outcome.FAILED:
            state.round.unreported_changes = []


def _set_options(state: RunState, stored: dict[str, Any], headless: tuple[str, ...]) -> None:
    state.stored_options = stored
    state.options = msgspec.convert(stored, RunOptions)
    state.team.headless = list(headless)


def _change_team(
    state: RunState, options: dict[str, Any], headless: tuple[str, ...], at: float
) -> None:
    judges_before = state.judges
    _set_options(state, options, headless)
    # A finding outlives its reviewer, so that replacing one cannot drop an objection.
    heirs = [judge for judge in state.judges if judge not in judges_before] or state.judges
    for finding in state.open_findings:
        if heirs and finding.owner not in state.judges:
            finding.owner = heirs[0]
    for turn in state.open_turns:
        if turn.session not in (state.creator, state.planner, *state.judges):
            turn.end(at)
