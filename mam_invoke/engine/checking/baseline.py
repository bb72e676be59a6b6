"""Running the checks without the change, so that a failure that is not the creator's is known."""

from mam_invoke.checks.command import NO_OUTPUT
from mam_invoke.checks.gate import Candidate
from mam_invoke.engine.checking import passed_trees
from mam_invoke.engine.checking.gate_runs import run_as_baseline
from mam_invoke.engine.run import Run
from mam_invoke.engine.stops import CannotWork
from mam_invoke.engine.user_work import ownership
from mam_invoke.in_place.records import Hands
from mam_invoke.journal.events.checks import (
    BaselineTaken,
)
from mam_invoke.journal.round import Check
from mam_invoke.journal.words import Until
from mam_invoke.system.errors import MamError
from mam_invoke.system.text import listed, one_line

_REMEDIES = (
    "It ran in a checkout without your ignored files. If it needs some, name them in "
    ".worktreeinclude, make them with --setup, or work in your folder with --in-place"
)


def take_once(run: Run) -> None:
    """In a checkout it waits for a failure, once the checks are known to work in one."""
    if not _is_due(run) or run.state.open_turns:
        return
    if run.in_checkout and passed_trees.has(run, ""):
        return
    first = run.snapshot()
    before = first.tree if first else None
    if before and passed_trees.has(run, before):
        run.record(BaselineTaken(checks=0))
        return
    ownership.hand_to(run, Hands.CHECKS, first)
    checks = _run_checks(run, before, "baseline")
    after = run.snapshot()
    ownership.hand_to(run, Hands.CREATOR, after)
    touched = run.changed_paths(before, after.tree if after else None)
    if before and touched and run.in_checkout:  # what they wrote is no work of the creator's
        run.checkouts.set_files(run.checkout, before)
    _judge(run, before, touched)
    run.record(BaselineTaken(checks=checks, touched=tuple(touched)))


def take_after_failure(run: Run) -> None:
    """The one that has waited. It runs on the files of the start, in a throwaway checkout."""
    failed = run.round.failed_check
    if not (_is_due(run) and failed and failed.command in run.options.check):
        return
    if not run.in_checkout or run.state.review_only:
        return
    start = run.start.tree
    if passed_trees.has(run, start):
        run.record(BaselineTaken(checks=0, has_waited=True))
        return
    run.enter("baseline")
    with run.scratch(start) as checkout:
        checks = run_as_baseline(run, checkout, start)
        touched = run.changed_paths(start, run.snapshots_of(checkout.tree).take().tree)
    try:
        _judge(run, start, touched)
    except CannotWork as cause:
        raise MamError(str(cause)) from None  # turns were spent, so this is no mere refusal
    run.record(BaselineTaken(checks=checks, touched=tuple(touched), has_waited=True))


def refresh_failure(run: Run) -> None:
    """The creator is about to be told of a check that failed before the run was stopped."""
    state, failure = run.state, run.state.checks.latest_failure
    if not failure or failure.command not in run.options.check or state.open_turns:
        return
    if not state.round or state.round.report is None:
        label = f"before-turn-{len(state.turns) + 1}"
        ownership.hand_to(run, Hands.CHECKS)
        run.record(BaselineTaken(checks=_run_checks(run, run.tree_now(), label)))
        ownership.hand_to(run, Hands.OTHERS)


def stop_if_it_needs_ignored_files(run: Run, failed: Check, tree: str) -> None:
    ignored = run.checkouts.users_ignored_files(run.options.ignore)
    if not ignored:
        return
    log = run.stored.folder / "with-ignored-files.log"
    with run.scratch(tree, with_ignored=True) as checkout:
        candidate = Candidate(checkout, None, None, tree)
        for gate in run.gates.commands:  # an earlier check may build what this one needs
            if not gate.run(candidate, log).passed:
                return
            if gate.name == failed.command:
                break
    raise CannotWork(
        f"The check `{one_line(failed.command, 80)}` needs a file that git ignores: it "
        f"{failed.status} in a new checkout, and passes in one that also has {listed(ignored, 5)}."
        "\n  To give the checkout a copy: name the file in .worktreeinclude"
        "\n  To make it there: --setup COMMAND"
        "\n  To work in your own folder: --in-place"
    )


def _is_due(run: Run) -> bool:
    return bool(run.options.baseline and run.gates.commands and run.state.checks.baseline is None)


def _judge(run: Run, tree: str | None, touched: list[str]) -> None:
    last = run.state.checks.baseline_runs[-1]
    if not last.passed:
        advice = "The run goes on, since fixing that may be the task"
        if tree and run.in_checkout:
            stop_if_it_needs_ignored_files(run, last, tree)
            advice += f". {_REMEDIES}"
        run.warn(_already_fails(last), advice, Until.APPROVAL if run.in_checkout else Until.END)
    elif tree and not touched:
        passed_trees.add(run, tree)


def _run_checks(run: Run, tree: str | None, label: str) -> int:
    run.enter("baseline")
    with run.as_checks_see_it():
        return run_as_baseline(run, run.checkout, tree, label)


def _already_fails(check: Check) -> str:
    last_line = one_line(check.excerpt.rpartition("\n")[2].strip("= "), 120)
    shown = "" if check.excerpt == NO_OUTPUT else f" ({last_line})"
    return (
        f"The check `{one_line(check.command, 80)}` already fails before the first turn: it "
        f"{check.status}{shown}"
    )
