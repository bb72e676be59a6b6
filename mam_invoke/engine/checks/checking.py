"""Running a round's gates. A check counts only in a pass that changed none of the files."""

from collections.abc import Sequence

from mam_invoke import files
from mam_invoke.engine import file_changes, stalls
from mam_invoke.engine.asking import evidence
from mam_invoke.engine.checks import check_outputs, history_of_tests
from mam_invoke.engine.checks.gate_runs import run_gates
from mam_invoke.engine.run import Run
from mam_invoke.engine.user_work import ownership
from mam_invoke.gates.base import Gate
from mam_invoke.runs import passed_trees
from mam_invoke.runs.events.checks import Checked, CheckFinished, CheckStarted, OutputsLeftOut
from mam_invoke.runs.events.review import RoundEnded
from mam_invoke.runs.words import RoundOutcome
from mam_invoke.text import listed
from mam_invoke.workspace.snapshots import Change, Snapshot
from mam_invoke.workspace.user_work.ownership import Author

MOST_PASSES = 4


def check(run: Run) -> None:
    """Run the gates, snapshot what they passed, and end the round if it is not worth a review."""
    round_ = run.round
    if round_.checked_with is None:
        file_changes.report_voiding_changes(run)
        _run_gates(run)
    if stalls.is_stalled(run.state, run.stored.folder):
        run.record(RoundEnded(outcome=RoundOutcome.STALLED))
    elif round_.failed_check:
        run.record(RoundEnded(outcome=RoundOutcome.CHECK_FAILED))


def _run_gates(run: Run) -> None:
    state, round_ = run.state, run.round
    snapshot, said = _run_commands_until_settled(run)
    tree = snapshot.tree if snapshot else None
    if run.gates.commands:
        ownership.look(run, snapshot, Author.CHECKS)
    said += [*state.leftover_notes, *state.own_work_notes]
    if not (run.gates.commands and round_.failed_check):
        said += _run_each(run, run.gates.on_tree, tree, first=len(run.gates.commands))
    unseen: list[str] = []
    if run.workspace and snapshot:
        run.workspace.keep(state.id, round_.label, snapshot.tree)
        unseen = snapshot.blind_spots
        for warning in unseen:
            run.warn(warning)
        if not (run.gates.names and round_.failed_check):
            said += history_of_tests.tell(run, snapshot.tree)
    file_changes.warn_of_drift(run, tree)
    run.record(
        Checked(
            commands=run.gates.names,
            tree=tree,
            snapshot=round_.label,
            changes=[(change.status, change.path) for change in run.changes(state.base, tree)],
            diff=evidence.store_diff(run, state.base, tree, f"{round_.label}.diff"),
            evidence=tuple(said),
            blind_spots=tuple(unseen),
        )
    )


def _run_commands_until_settled(run: Run) -> tuple[Snapshot | None, list[str]]:
    """The files after the last pass, and that pass's evidence.

    After a crash all run again: the files may have changed since the first ones passed.
    """
    first = before = run.snapshot()
    ownership.look_before_checks(run, first)
    if not run.gates.commands:
        return before, []
    passes: list[list[Change]] = []  # what each changed
    for _ in range(MOST_PASSES):
        said = _run_each(run, run.gates.commands, before.tree if before else None)
        after = run.snapshot()
        if not (first and before and after) or run.round.failed_check:
            return after, said
        passes.append(run.changes(before.tree, after.tree))
        if outputs := check_outputs.find(run, passes, first.tree):
            run.record(OutputsLeftOut(paths=outputs))
            after = after._replace(tree=run.without_outputs(after.tree))
        changed = [change.path for change in passes[-1] if change.path not in outputs]
        if not changed:
            passed_trees.add(run.stored, after.tree, run.options.check)
            return after, [*said, *check_outputs.tell(run)]
        before = after
    _fail_as_unsettled(run, changed)
    return before, []


def _run_each(run: Run, gates: Sequence[Gate], tree: str | None, first: int = 0) -> list[str]:
    """Their evidence."""
    if gates:
        run.enter("check")
    events = (CheckStarted, CheckFinished)
    return run_gates(run, gates, tree, run.round.label, events, first).evidence


def _fail_as_unsettled(run: Run, paths: list[str]) -> None:
    name = "; ".join(run.options.check)
    log = f"{run.round.label}-changing-files.log"
    advice = (
        f"These files changed during each of {MOST_PASSES} passes, so they cannot be approved. "
        "A check rewrites them, or something runs in the background. Stop that. If a file is "
        f"only the output of a check, delete it.\n{listed(paths, 100)}"
    )
    files.write_private(run.stored.folder / log, advice + "\n")
    status = f"kept changing files ({listed(paths, 3)})"
    run.record(
        CheckFinished(command=name, passed=False, status=status, seconds=0, log=log, excerpt=advice)
    )
