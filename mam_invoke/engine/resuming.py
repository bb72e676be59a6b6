"""Catching up with what happened while a run was stopped: the user's words, files, the machine."""

from mam_invoke.engine import file_changes, people, planning, rounds
from mam_invoke.engine.asking import turns
from mam_invoke.engine.checking import baseline, round_gates
from mam_invoke.engine.delivery import moving
from mam_invoke.engine.place import set_aside, users_files
from mam_invoke.engine.run import Run
from mam_invoke.engine.user_work import ownership
from mam_invoke.journal.events.checks import CheckingAgain
from mam_invoke.journal.events.people import Dismissed, QuestionSkipped
from mam_invoke.journal.state import RunState
from mam_invoke.journal.words import Goal, Outcome, TurnKind


def resume(run: Run) -> None:
    state, job = run.state, run.job
    _end_leftovers(run)
    set_aside.bring_back(run)
    ownership.resume(run)
    if run.options.plan_text:
        planning.adopt(run, run.options.plan_text)
    people.read_inbox(run)
    if job.say:
        people.say(run, job.say)
        if state.round and state.round.outcome:
            rounds.follow_up(run)
    if state.blocked_turns and state.end.resumed_from is Outcome.BLOCKED:
        run.record(QuestionSkipped())
    if job.dismiss:
        run.record(Dismissed(findings=list(job.dismiss), rejudged_by=_rejudged_by(run)))
    # The user was told of a failure when the run ended, and may have removed its cause.
    if state.end.resumed_from and _checks_last_round_again(run):
        run.record(CheckingAgain())
        round_gates.check(run)
    elif state.end.resumed_from:
        baseline.refresh_failure(run)
    user_was_told = state.end.resumed_from is Outcome.BLOCKED or (
        state.end.resumed_from in (Outcome.FAILED, Outcome.PAUSED) and not state.open_turns
    )
    try:
        file_changes.catch_up(run, user_was_told)
    finally:
        _end_leftovers(run)


def after_answer(run: Run) -> None:
    """The user has answered in the run's terminal, and may have changed files first."""
    if run.state.worktree:
        run.checkouts.refresh_included(run.checkout)
    moving.catch_up(run)
    users_files.take_in(run)
    ownership.look(run)
    baseline.refresh_failure(run)
    file_changes.catch_up(run, user_was_told=True)


def _rejudged_by(run: Run) -> tuple[str, ...]:
    """Their replies may hold new findings, which a dismissal of the old ones does not cover."""
    round_ = run.state.round
    if not round_ or round_.awaiting is not TurnKind.REJUDGE:
        return ()
    prefix = f"{round_.number}.{round_.attempt}/{TurnKind.REJUDGE}/{round_.rebuttals}/"
    latest = [tries[-1] for key, tries in run.state.turns_by_key.items() if key.startswith(prefix)]
    return tuple(turn.session for turn in latest if turns.has_replied(run, turn))


def _end_leftovers(run: Run) -> None:
    """An agent that was replaced, or whose review is void, must not work on."""
    for turn in run.job.earlier.open_turns if run.job.earlier else ():
        if not run.state.turns[turn.id].is_open:
            run.services.end_leftovers(turn.id)


def ended_on_failed_check(state: RunState) -> bool:
    return bool(state.round and state.round.outcome and state.round.failed_check)


def _checks_last_round_again(run: Run) -> bool:
    if not ended_on_failed_check(run.state):
        return False
    # A review's next round begins with the checks anyway.
    return run.state.goal is not Goal.REVIEW or run.state.counted_rounds >= run.options.max_loop
