"""Bringing a run to an outcome, however it stops."""

import contextlib
import inspect
import re
import signal
import threading
import time
from collections.abc import Iterator
from types import FrameType
from typing import NamedTuple

from mam_invoke.engine.planning import Paused
from mam_invoke.engine.rounds import Phases, pursue
from mam_invoke.engine.run import Run
from mam_invoke.errors import Interrupted, MamError, os_problem
from mam_invoke.runs.result import EXIT_CODES, Result, result_of
from mam_invoke.runs.state import RunState
from mam_invoke.text import counted, listed, one_line, printable
from mam_invoke.workspace import commits

_LONGEST_COMMIT_BODY = 3000
_TIME_TO_END = 5.0  # seconds in which a further signal does not disturb the ending


class Ending(NamedTuple):
    result: Result
    exit_code: int


@contextlib.contextmanager
def signals_interrupt() -> Iterator[None]:
    """Turn SIGINT, SIGTERM and SIGHUP into `Interrupted`."""
    deaf_until, usual_depth = 0.0, _fragile_depth(inspect.currentframe())

    def interrupt(number: int, frame: FrameType | None) -> None:
        nonlocal deaf_until
        if _fragile_depth(frame) > usual_depth:
            threading.Timer(0.01, signal.pthread_kill, (threading.get_ident(), number)).start()
        elif time.monotonic() >= deaf_until:
            deaf_until = time.monotonic() + _TIME_TO_END
            raise Interrupted(number)

    numbers = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # as under nohup
        numbers.append(signal.SIGHUP)
    if threading.current_thread() is not threading.main_thread():
        numbers = []
    before = {number: signal.signal(number, interrupt) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _fragile_depth(frame: FrameType | None) -> int:
    """How many imports and finalizers are running. They would garble or drop an exception."""
    depth = 0
    while frame:
        code, frame = frame.f_code, frame.f_back
        depth += code.co_name == "__del__" or code.co_filename.startswith("<frozen importlib")
    return depth


def see_through(run: Run, phases: Phases) -> Ending:
    exit_code = None
    try:
        pursue(run, phases)
        outcome, reason = _conclude(run)
    except Paused:
        outcome, reason = "paused", f"The plan awaits your approval: {run.stored.plan_file}"
    except MamError as error:
        outcome, reason = "failed", str(error)
    except OSError as error:
        outcome, reason = "failed", f"{os_problem(error)}. Mend that, then resume."
    except Interrupted as signalled:
        exit_code = 128 + signalled.signal_number
        outcome, reason = (
            "interrupted",
            f"Stopped by {signal.Signals(signalled.signal_number).name}.",
        )
    try:
        run.record("run_ended", outcome=outcome, reason=reason)
    except OSError:
        # On a full disk the journal ends as a crash leaves it, which resumes just as well.
        run.state.outcome, run.state.reason = outcome, reason
    result = result_of(run.state, run.stored.folder)
    return Ending(result, exit_code or EXIT_CODES[outcome])


def clean_up(run: Run) -> None:
    """Delete an approved run's files and snapshots, if the user asked for that."""
    if run.options.cleanup and run.state.outcome == "approved":
        if run.snapshots:
            run.snapshots.forget([run.state.id])
        run.stored.delete()


def _conclude(run: Run) -> tuple[str, str]:
    state, round_ = run.state, run.state.round
    if state.goal == "plan" or not round_:
        return "planned", f"The plan is in {run.stored.plan_file}"
    if not round_.outcome:
        return "built", "The work is built, and not reviewed yet."
    if round_.outcome == "approved":
        reason = _why_approved(state)
        try:
            _commit(run)
        except commits.CannotCommit as refusal:
            return "uncommitted", f"{reason} It was not committed: {refusal}."
        return "approved", reason
    if round_.outcome == "stalled":
        return "stalled", f"Round {round_.number} gave files that were already rejected."
    if failed := round_.failed_check:
        why = f"the check `{one_line(failed.command, 80)}` {failed.status}"
    elif round_.outcome == "changed":
        why = "the creator changed files after the review began"
    else:
        why = f"{counted(len(state.open_findings), 'finding')} still open"
    return "rejected", f"Not approved after {counted(round_.number, 'round')}: {why}."


def _why_approved(state: RunState) -> str:
    round_ = state.rounds[-1]
    who = "its own creator (self-review)" if state.self_review else listed(state.judges)
    checks = f", after {counted(len(round_.checks), 'passing check')}" if round_.checks else ""
    return f"Passed by {who} in round {round_.number}{checks}."


def _commit(run: Run) -> None:
    state, tree = run.state, run.round.tree
    if run.options.commit and not state.commit and run.snapshots and state.start and tree:
        run.enter("commit")
        start = commits.Start(**state.start)
        if made := commits.commit(run.snapshots, start, tree, state.id, _commit_message(state)):
            run.record("committed", commit=made)


def _commit_message(state: RunState) -> str:
    """The task's first line, the creator's account, and who passed it."""
    subject = one_line(state.headline, 72) or "Apply the task"
    body = printable("\n\n".join(r.report for r in state.rounds if r.report))
    if len(body) > _LONGEST_COMMIT_BODY:
        body = body[:_LONGEST_COMMIT_BODY].rpartition("\n")[0] + "\n[...]"
    # Git ends a message at such a line, and would not find the trailers below it.
    body = re.sub(r"(?m)^(?=---|# -+ >8)", " ", body)
    trailers = "".join(f"Reviewed-by: {one_line(judge)}\n" for judge in state.judges)
    return f"{subject}\n\n{body.strip()}\n\n{trailers}"
