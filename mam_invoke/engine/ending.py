"""Bringing a run to an outcome, however it stops."""

import contextlib
import signal
from typing import NamedTuple

from mam_invoke.engine import approval
from mam_invoke.engine.asking import turns
from mam_invoke.engine.driver import Phases, drive
from mam_invoke.engine.place import own_checkout
from mam_invoke.engine.run import Run
from mam_invoke.engine.showing import copies
from mam_invoke.engine.stops import CannotWork, Stopped
from mam_invoke.engine.user_work import ownership
from mam_invoke.journal.events.run import RunEnded
from mam_invoke.journal.result import EXIT_CODES, Result, result_of
from mam_invoke.journal.words import Goal, Outcome, RoundOutcome
from mam_invoke.system.errors import Interrupted, MamError, os_problem
from mam_invoke.system.text import counted


class Ending(NamedTuple):
    result: Result
    exit_code: int


def run_to_end(run: Run, phases: Phases) -> Ending:
    exit_code = None
    headless_were_ended = False
    try:
        with run.resolving:
            drive(run, phases)
        outcome, reason = _conclusion(run)
        ended = RunEnded(outcome=outcome, reason=reason)
    except Stopped as stop:
        ended = RunEnded(outcome=stop.outcome, reason=str(stop), paused_for=stop.paused_for)
    except CannotWork as refusal:
        ended, exit_code = RunEnded(outcome=Outcome.FAILED, reason=str(refusal)), 1
    except MamError as error:
        ended = RunEnded(outcome=Outcome.FAILED, reason=str(error))
    except OSError as error:
        reason = f"{os_problem(error)}. Fix that, then resume."
        ended = RunEnded(outcome=Outcome.FAILED, reason=reason)
    except Interrupted as signalled:
        if signalled.signal_number != signal.SIGHUP:  # a turn outlives a closed terminal
            turns.cancel_all(run)
            headless_were_ended = True
        ended, exit_code = _interrupted(signalled)
    try:
        if ended.outcome is Outcome.FAILED:
            turns.cancel_all(run)  # no timeout would end the other reviewers
            headless_were_ended = True
        ownership.conclude(run, ended.outcome, headless_were_ended)
        copies.remove(run, ended.outcome)
        own_checkout.give_up(run, ended.outcome)
        _publish_judged_tree(run, ended.outcome)
    except Interrupted as signalled:
        ended, exit_code = _interrupted(signalled)
    try:
        run.record(ended)
    except OSError:
        # On a full disk the journal ends as a crash leaves it, which resumes just as well.
        ended.apply(run.state)
    return Ending(result_of(run.state, run.stored.folder), exit_code or EXIT_CODES[ended.outcome])


def clean_up(run: Run) -> None:
    """Delete an approved run's files and snapshots, if the user asked for that."""
    is_wanted = run.options.cleanup and run.state.end.outcome is Outcome.APPROVED
    run.using_snapshots.close()  # so that their space can be freed
    if is_wanted and ownership.clean_up(run):
        run.stored.delete()


def _publish_judged_tree(run: Run, outcome: Outcome) -> None:
    """So that the user's git can read the result's `tree`. No ref leads there, and no push."""
    judged = run.state.last_judged
    is_cleaned_up = run.options.cleanup and outcome is Outcome.APPROVED
    if judged and judged.tree and not is_cleaned_up:
        with contextlib.suppress(MamError, OSError):  # the outcome stands without it
            run.workspace.publish(judged.tree)


def _interrupted(signalled: Interrupted) -> tuple[RunEnded, int]:
    number = signal.Signals(signalled.signal_number)
    reason = f"Stopped by {number.name}."
    return RunEnded(outcome=Outcome.INTERRUPTED, reason=reason, signal=number.value), 128 + number


def _conclusion(run: Run) -> tuple[Outcome, str]:
    state, round_ = run.state, run.state.round
    if state.goal is Goal.PLAN or not round_:
        return Outcome.PLANNED, f"The plan is in {state.plan.file or run.stored.plan_file}"
    if not round_.outcome:
        return Outcome.BUILT, "The work is built, and not reviewed yet."
    if round_.outcome is RoundOutcome.APPROVED:
        return Outcome.APPROVED, approval.why_approved(state)
    why = "; ".join(obstacle.text for obstacle in approval.obstacles(state))
    if round_.outcome is not RoundOutcome.STALLED:
        return Outcome.REJECTED, f"Not approved after {counted(round_.number, 'round')}: {why}."
    if round_.failed_check:
        return Outcome.STALLED, f"Round {round_.number} made no difference: {why}."
    return Outcome.STALLED, f"Round {round_.number} gave files that were already rejected."
