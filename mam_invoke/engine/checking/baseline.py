"""Running the checks without the change, so that a failure that is not the creator's is known."""

from mam_invoke.checks.command import NO_OUTPUT
from mam_invoke.engine.checking import ignored_needs
from mam_invoke.engine.checking.gate_runs import run_gates, terms
from mam_invoke.engine.run import Run
from mam_invoke.engine.stops import CannotWork
from mam_invoke.engine.user_work import ownership
from mam_invoke.git.snapshots import Snapshots
from mam_invoke.git.store import SnapshotStore
from mam_invoke.in_place.records import Hands
from mam_invoke.journal import passed_trees
from mam_invoke.journal.events.checks import (
    BaselineFinished,
    BaselineStarted,
    BaselineTaken,
    GateFinished,
)
from mam_invoke.journal.words import Place, Until
from mam_invoke.system.errors import MamError
from mam_invoke.system.text import one_line

_EVENTS = (BaselineStarted, BaselineFinished)


def take_once(run: Run) -> None:
    """In a checkout it waits for a failure, once the checks are known to work in one."""
    state = run.state
    if not _is_due(run) or state.open_turns:
        return
    in_checkout = state.place is not Place.FOLDER
    if in_checkout and passed_trees.has_any(run.stored, terms(run)):
        return
    first = run.snapshot()
    before = first.tree if first else None
    if before and passed_trees.has(run.stored, before, terms(run)):
        run.record(BaselineTaken(checks=0))
        return
    ownership.hand_to(run, Hands.CHECKS, first)
    checks = _run_checks(run, before, "baseline")
    after = run.snapshot()
    ownership.hand_to(run, Hands.CREATOR, after)
    touched = run.changed_paths(before, after.tree if after else None)
    if before and touched and in_checkout:  # what they wrote is no work of the creator's
        run.checkouts.set_files(run.checkout, before)
    _judge(run, checks[-1], before, touched)
    run.record(BaselineTaken(checks=len(checks), touched=tuple(touched)))


def take_after_failure(run: Run) -> None:
    """The one that has waited. It runs on the files of the start, in a throwaway checkout."""
    state, failed = run.state, run.round.failed_check
    if not (_is_due(run) and failed and failed.command in run.options.check and state.start):
        return
    if state.place is Place.FOLDER or state.review_only:
        return
    start = state.start.tree
    if passed_trees.has(run.stored, start, terms(run)):
        run.record(BaselineTaken(checks=0, has_waited=True))
        return
    run.enter("baseline")
    with run.scratch(start) as checkout:
        checks = run_gates(
            run, run.gates.commands, start, "baseline", _EVENTS, 0, checkout
        ).finished
        snapshots = Snapshots(
            SnapshotStore(run.repository.checkout.tree), checkout.tree, run.options.ignore
        )
        touched = run.changed_paths(start, snapshots.take().tree)
    try:
        _judge(run, checks[-1], start, touched)
    except CannotWork as cause:
        raise MamError(str(cause)) from None  # turns were spent, so this is no mere refusal
    run.record(BaselineTaken(checks=len(checks), touched=tuple(touched), has_waited=True))


def refresh_failure(run: Run) -> None:
    """The creator is about to be told of a check that failed before the run was stopped."""
    state, failure = run.state, run.state.checks.latest_failure
    if not failure or failure.command not in run.options.check or state.open_turns:
        return
    if not state.round or state.round.report is None:
        label = f"before-turn-{len(state.turns) + 1}"
        ownership.hand_to(run, Hands.CHECKS)
        run.record(BaselineTaken(checks=len(_run_checks(run, run.tree_now(), label))))
        ownership.hand_to(run, Hands.OTHERS)


def _is_due(run: Run) -> bool:
    return bool(run.options.baseline and run.gates.commands and run.state.checks.baseline is None)


def _judge(run: Run, last: GateFinished, tree: str | None, touched: list[str]) -> None:
    in_checkout = run.state.place is not Place.FOLDER
    if not last.passed:
        advice = "The run goes on, since fixing that may be the task"
        if tree and in_checkout:
            ignored_needs.stop_if_they_are_the_cause(run, last.check, tree)
            advice += f". {ignored_needs.REMEDIES}"
        run.warn(_already_fails(last), advice, Until.APPROVAL if in_checkout else Until.END)
    elif tree and not touched:
        passed_trees.add(run.stored, tree, terms(run))


def _run_checks(run: Run, tree: str | None, label: str) -> list[GateFinished]:
    run.enter("baseline")
    with run.as_checks_see_it():
        return run_gates(run, run.gates.commands, tree, label, _EVENTS).finished


def _already_fails(check: GateFinished) -> str:
    last_line = one_line(check.excerpt.rpartition("\n")[2].strip("= "), 120)
    shown = "" if check.excerpt == NO_OUTPUT else f" ({last_line})"
    return (
        f"The check `{one_line(check.command, 80)}` already fails before the first turn: it "
        f"{check.status}{shown}"
    )
