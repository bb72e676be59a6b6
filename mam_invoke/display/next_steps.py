"""What the user can do about a run that has stopped."""

import math
import shlex
from typing import NamedTuple

from mam_invoke.journal.state import RunState
from mam_invoke.journal.words import Outcome, PausedFor, Place
from mam_invoke.system.naming import invocation

_MORE_ROUNDS = 2
_MOST_IDS = 20


class Step(NamedTuple):
    command: str
    lead_in: str = ""  # what to do or decide before it

    def __str__(self) -> str:
        return f"{self.lead_in}: {self.command}" if self.lead_in else self.command


def next_steps(state: RunState, has_unread: bool = False) -> list[Step]:
    """The usual step first. `has_unread` is whether the user has said more since the run ended."""
    resume = command("resume", state)
    match state.end.outcome:
        case Outcome.DISCARDED:
            return [Step(command("diff", state), "to see what it changed")]
        case Outcome.PLANNED if state.plan.file:
            queue = f"{invocation('queue')} {shlex.quote(state.plan.file)} --jobs 4"
            return [Step(queue, "edit the checklist if you like, then run")]
        case Outcome.PLANNED if not state.creator:
            return [Step(f"{command('build', state)} --creator NAME", "say who builds")]
        case Outcome.PLANNED:
            return [Step(command("build", state))]
        case Outcome.BUILT:
            return [Step(command("review", state))]
        case Outcome.APPROVED if awaits_landing(state):
            return [Step(command("land", state))]
        case Outcome.APPROVED:
            return [Step(command("report", state))]
        case Outcome.BLOCKED if not has_unread:
            return [Step(f'{resume} --say "YOUR ANSWER"')]
        case Outcome.PAUSED if state.end.paused_for is PausedFor.TOKENS:
            tokens = max(state.options.max_tokens or 0, state.total_usage.tokens or 0)
            return [Step(f"{resume} --max-tokens {2 * tokens}")]
        case Outcome.PAUSED if state.end.paused_for is PausedFor.COST:
            most = max(state.options.max_cost or 0, state.total_usage.cost_usd or 0)
            return [Step(f"{resume} --max-cost {2 * math.ceil(most)}")]
        case Outcome.PAUSED:
            return [Step(resume, "edit the plan if you like, then accept it with")]
        case Outcome.UNCOMMITTED if state.delivery.by_hand:
            return [Step("git status", "commit the work yourself. To see it")]
        case Outcome.UNCOMMITTED:
            return [Step(resume, "commit the work yourself, or fix the cause and run")]
        case Outcome.UNLANDED if state.delivery.is_in_conflict and not state.review_only:
            land = Step(command("land", state), "take back your edits there, then")
            return [Step(resume, "to have the creator resolve it"), land]
        case Outcome.UNLANDED:
            return [Step(command("land", state), "fix the cause, then")]
        case Outcome.REJECTED | Outcome.STALLED:
            return [*_to_fix_it(state, has_unread), *_dismissal(state), *_to_leave_it(state)]
    return [Step(resume)]


def _to_leave_it(state: RunState) -> list[Step]:
    """An unapproved change stays in the run's checkout until the user decides."""
    if state.place is Place.FOLDER or state.review_only:
        return []
    steps = [Step(command("discard", state), "to give it up")]
    last = state.last_snapshot
    may_hold_markers = last and last.failed_check and state.delivery.conflicts
    if last and last.changes and not may_hold_markers:
        restore = f"{command('restore', state)} --to {last.snapshot.removeprefix('round-')}"
        steps.insert(0, Step(restore, "to take it as it is"))
    return steps


def steps_after_cleanup(state: RunState) -> list[Step]:
    """The run's id is no more use, but its branch is still there."""
    if awaits_landing(state):
        return [Step(f"{invocation('land')} --branch {shlex.quote(str(state.branch))}")]
    return []


def awaits_landing(state: RunState) -> bool:
    is_delivered = state.delivery.landed or state.delivery.commit == state.delivery.needless_commit
    return bool(state.options.worktree and state.delivery.commit and not is_delivered)


def _to_fix_it(state: RunState, has_unread: bool) -> list[Step]:
    resume = more_rounds = command("resume", state)
    if len(state.rounds) >= state.round_limit:
        more_rounds += f" --max-loop {state.counted_rounds + _MORE_ROUNDS}"
    if state.review_only:
        by_hand = Step(more_rounds, "fix the work, then")
        if state.head:  # a resume would judge the same commit again
            report = f"{command('report', state)} --format md"
            by_hand = Step(report, "commit a fix and review that. What to fix")
        return [by_hand, Step(f"{resume} --creator NAME", "to have an agent fix it")]
    if state.end.outcome is Outcome.REJECTED or has_unread:
        return [Step(more_rounds)]
    # A plain resume would stall again, so each step brings something new.
    steps = [Step(f'{resume} --say "WHAT TO DO"', "to give advice")]
    if state.round and (failed := state.round.failed_check):
        steps.insert(0, Step(more_rounds, "fix what makes the check fail, then"))
        if failed.command in state.options.check:
            steps.append(Step(f'{more_rounds} --check "COMMAND"', "to change the checks"))
    return steps


def _dismissal(state: RunState) -> list[Step]:
    ids = [finding.id for finding in state.open_findings]
    if state.round and state.round.failed_check:  # only a finding's own test can be the cause
        ids = [finding.id for finding in state.open_findings if finding.test and finding.test.fails]
    if not ids or len(ids) > _MOST_IDS:
        return []
    return [Step(f"{command('resume', state)} --dismiss {','.join(ids)}", "to overrule")]


def command(task: str, state: RunState) -> str:
    return f"{invocation(task)} --run {state.id}"
