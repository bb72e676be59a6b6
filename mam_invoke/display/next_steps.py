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
    return [*_to_go_on(state, has_unread), *_to_leave_it(state)]


def _to_go_on(state: RunState, has_unread: bool) -> list[Step]:
    resume = _command("resume", state)
    match state.end.outcome:
        case Outcome.DISCARDED:
            return [Step(_command("diff", state), "to see what it changed")]
        case Outcome.PLANNED if state.plan.file:
            queue = f"{invocation('queue')} {shlex.quote(state.plan.file)} --jobs 4"
            return [Step(queue, "edit the checklist if you like, then run")]
        case Outcome.PLANNED if not state.creator:
            return [Step(f"{_command('build', state)} --creator NAME", "say who builds")]
        case Outcome.PLANNED:
            return [Step(_command("build", state))]
        case Outcome.BUILT:
            return [Step(_command("review", state))]
        case Outcome.APPROVED if awaits_landing(state):
            return [Step(_command("land", state))]
        case Outcome.APPROVED:
            return [Step(_command("report", state))]
        case Outcome.BLOCKED if not has_unread:
            return [Step(f'{resume} --say "YOUR ANSWER"')]
        case Outcome.PAUSED if state.end.paused_for is PausedFor.TOKENS:
            return [Step(f"{resume} --max-tokens {_more_tokens(state)}")]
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
            land = Step(_command("land", state), "take back your edits there, then")
            return [Step(resume, "to have the creator resolve it"), land]
        case Outcome.UNLANDED:
            return [Step(_command("land", state), "fix the cause, then")]
        case Outcome.REJECTED | Outcome.STALLED if state.head and state.review_only:
            # A resume would judge the same commit again.
            report = f"{_command('report', state)} --format md"
            by_hand = Step(report, "commit a fix and review that. What to fix")
            return [by_hand, *_dismissal(state), *_fix_by_creator(state)]
        case Outcome.STALLED if not has_unread:
            return _after_stall(state)
        case Outcome.REJECTED | Outcome.STALLED:
            lead_in = "fix the work, then" if state.review_only else ""
            return [
                Step(_with_more_rounds(state), lead_in),
                *_fix_by_creator(state),
                *_dismissal(state),
            ]
    return [Step(resume)]


def _to_leave_it(state: RunState) -> list[Step]:
    """An unapproved change stays in the run's checkout until the user decides."""
    is_unapproved = state.end.outcome in (Outcome.REJECTED, Outcome.STALLED)
    if not is_unapproved or state.place is Place.FOLDER or state.review_only:
        return []
    steps = [Step(_command("discard", state), "to give it up")]
    if (last := state.last_snapshot) and last.changes:
        restore = f"{_command('restore', state)} --to {last.snapshot.removeprefix('round-')}"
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


def _after_stall(state: RunState) -> list[Step]:
    """A plain resume would stall again, so each step brings something new."""
    tell = Step(f'{_command("resume", state)} --say "WHAT TO DO"', "to give advice")
    resume = _with_more_rounds(state)
    if state.review_only:
        return [Step(resume, "fix the work, then"), *_dismissal(state), *_fix_by_creator(state)]
    failed = state.round.failed_check if state.round else None
    if not failed:
        return [tell, *_dismissal(state)]
    steps = [Step(resume, "fix what makes the check fail, then"), tell]
    if failed.command in state.options.check:
        steps.append(Step(f'{resume} --check "COMMAND"', "to change the checks"))
    return [*steps, *_dismissal(state)]


def _fix_by_creator(state: RunState) -> list[Step]:
    step = Step(f"{_command('resume', state)} --creator NAME", "to have an agent fix it")
    return [step] if state.review_only else []


def _dismissal(state: RunState) -> list[Step]:
    ids = [finding.id for finding in state.open_findings]
    if state.round and state.round.failed_check:  # only a finding's own test can be the cause
        ids = [finding.id for finding in state.open_findings if finding.test and finding.test.fails]
    if not ids or len(ids) > _MOST_IDS:
        return []
    return [Step(f"{_command('resume', state)} --dismiss {','.join(ids)}", "to overrule")]


def _with_more_rounds(state: RunState) -> str:
    resume = _command("resume", state)
    if len(state.rounds) < state.round_limit:
        return resume
    return f"{resume} --max-loop {state.counted_rounds + _MORE_ROUNDS}"


def _more_tokens(state: RunState) -> int:
    """Twice the limit, or twice what is used if the last turn went far past it."""
    return 2 * max(state.options.max_tokens or 0, state.total_usage.tokens or 0)


def _command(task: str, state: RunState) -> str:
    return f"{invocation(task)} --run {state.id}"
