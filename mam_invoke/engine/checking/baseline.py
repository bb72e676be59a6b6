"""Running the checks before a turn, so that a failure that is not the creator's is known."""

from mam_invoke.checks.command import NO_OUTPUT
from mam_invoke.engine.checking import ignored_needs
from mam_invoke.engine.checking.gate_runs import run_gates, terms
from mam_invoke.engine.run import Run
from mam_invoke.engine.user_work import ownership
from mam_invoke.in_place.records import Hands
from mam_invoke.journal import passed_trees
from mam_invoke.journal.events.checks import (
    BaselineFinished,
    BaselineStarted,
    BaselineTaken,
    GateFinished,
)
from mam_invoke.journal.words import Place, Until
from mam_invoke.system.text import one_line


def take_once(run: Run) -> None:
    state = run.state
    if not (run.options.baseline and run.gates.commands):
        return
    if state.checks.baseline is not None or state.open_turns:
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
    in_checkout = state.place is not Place.FOLDER
    if before and touched and in_checkout:  # what they wrote is no work of the creator's
        run.checkouts.set_files(run.checkout, before)
    if not checks[-1].passed:
        advice = "The run goes on, since fixing that may be the task"
        if before and in_checkout:
            ignored_needs.stop_if_they_are_the_cause(run, checks[-1].check, before)
            advice += f". {ignored_needs.REMEDIES}"
        run.warn(_already_fails(checks[-1]), advice, Until.APPROVAL if in_checkout else Until.END)
    elif before and not touched:
        passed_trees.add(run.stored, before, terms(run))
    run.record(BaselineTaken(checks=len(checks), touched=tuple(touched)))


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


def _run_checks(run: Run, tree: str | None, label: str) -> list[GateFinished]:
    run.enter("baseline")
    events = (BaselineStarted, BaselineFinished)
    with run.as_checks_see_it():
        return run_gates(run, run.gates.commands, tree, label, events).finished


def _already_fails(check: GateFinished) -> str:
    last_line = one_line(check.excerpt.rpartition("\n")[2].strip("= "), 120)
    shown = "" if check.excerpt == NO_OUTPUT else f" ({last_line})"
    return (
        f"The check `{one_line(check.command, 80)}` already fails before the first turn: it "
        f"{check.status}{shown}"
    )
