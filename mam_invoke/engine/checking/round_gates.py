"""Running a round's gates, and recording the tree that they judged."""

from mam_invoke.engine import file_changes, stalls
from mam_invoke.engine.asking import evidence
from mam_invoke.engine.checking import baseline, check_outputs, guarding, history_of_tests, passes
from mam_invoke.engine.checking.gate_runs import run_in_round
from mam_invoke.engine.run import Run
from mam_invoke.engine.showing import holding
from mam_invoke.engine.user_work import drafts, ownership
from mam_invoke.in_place.records import Hands
from mam_invoke.journal.events.checks import Checked
from mam_invoke.journal.events.review import RoundEnded
from mam_invoke.journal.words import Place, RoundOutcome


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
    baseline.take_after_failure(run)


def _run_gates(run: Run) -> None:
    state, round_ = run.state, run.round
    holding.remove_contested(run)
    built = run.snapshot(for_checks=True)
    ownership.hand_to(run, Hands.CHECKS, built)
    with run.as_checks_see_it():
        snapshot, said = passes.run_until_settled(run, built)
    tree = snapshot.tree if snapshot else None
    # A review has no baseline. The code of --head is a stranger's, and gets no ignored file.
    if state.review_only and state.place is Place.COPY and round_.failed_check and tree:
        baseline.stop_if_it_needs_ignored_files(run, round_.failed_check, tree)
    ownership.hand_to(run, Hands.OTHERS, snapshot)
    if built and tree:
        drafts.tell_agents(run, built.tree, tree)
    said += [*state.leftover_notes, *state.own_work_notes]
    if not (run.gates.commands and round_.failed_check):
        said += run_in_round(run, run.gates.on_tree, tree, len(run.gates.commands))
    unseen = snapshot.blind_spots if snapshot else []
    test_warnings, has_leak = None, False
    if snapshot:
        ownership.keep_round(run, snapshot.tree)
        for warning in unseen:
            run.warn(warning)
        if not (run.gates.names and round_.failed_check):
            has_leak = guarding.fail_if_any(run, built or snapshot, snapshot)
            test_warnings = tuple(history_of_tests.warnings(run, snapshot.tree))
            for warning in test_warnings:
                run.warn(warning)
            said += [*test_warnings, *history_of_tests.earlier_failures(state)]
            said += holding.evidence(run, snapshot.tree)
    file_changes.warn_of_drift(run, tree)
    built_tree = built.tree if built else None
    run.record(
        Checked(
            commands=run.gates.names,
            tree=tree,
            snapshot=round_.label,
            changes=[(change.status, change.path) for change in run.changes(state.base, tree)],
            diff=evidence.store_diff(run, state.base, tree, f"{round_.label}.diff"),
            evidence=tuple(said),
            blind_spots=tuple(unseen),
            touched=tuple(check_outputs.written(run, built_tree, tree)),
            fix_changed_nothing=_fix_changed_nothing(run, built_tree, tree),
            test_warnings=test_warnings,
            has_leak=has_leak,
        )
    )


def _fix_changed_nothing(run: Run, built: str | None, checked: str | None) -> bool:
    """A report that the checks write again is no edit, also if the creator has run them."""
    rounds = run.state.rounds
    if len(rounds) < 2 or not (rounds[-2].tree and run.round.failed_check):
        return False
    edited = run.changed_paths(rounds[-2].tree, built)
    rewritten = set(run.changed_paths(built, checked)).intersection(run.state.checks.written)
    return rewritten.issuperset(edited) and run.workspace.untracked(edited) == edited
