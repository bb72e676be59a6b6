"""A verdict belongs to a tree: noticing when the files are no longer the ones under review."""

import shlex

from mam_invoke.engine.judging import weigh
from mam_invoke.engine.run import Run
from mam_invoke.engine.showing import holding
from mam_invoke.engine.user_work import ownership
from mam_invoke.journal.events.review import ReviewVoided
from mam_invoke.journal.words import TurnKind, Until
from mam_invoke.system.errors import MamError
from mam_invoke.system.naming import invocation
from mam_invoke.system.text import listed


def verify(run: Run) -> tuple[str | None, list[str]]:
    """The tree now, and the files that differ beside the change. Anything else voids the review."""
    snapshot = run.snapshot()
    now = snapshot.tree if snapshot else None
    if paths := altered(run, now):
        _void(run, paths, under_review=True)
        raise _voided(run, paths)
    ownership.look(run, snapshot)
    return now, run.changed_paths(run.round.tree, now)


def report_voiding_changes(run: Run) -> None:
    """A crash just after a review was voided must not keep the user from being told."""
    if unreported := run.round.unreported_changes:
        changed = run.changed_paths(run.round.voided_tree, run.tree_now())
        if paths := [path for path in changed if path in unreported]:
            raise _voided(run, paths)


def catch_up(run: Run, user_was_told: bool) -> None:
    """Start the round's judging again if, while the run was stopped, what it rests on changed.

    Unless the user was told that it was stopped, a reviewer may have made the change unseen.
    """
    round_ = run.state.round
    if not round_ or round_.checked_with is None or round_.outcome:
        return
    if round_.checked_with != run.gates.names:
        _void(run, [])
        return
    # The creator's changes cost it the round, which the turn's own step sees to.
    is_creators_turn = round_.awaiting is TurnKind.REBUT or (
        round_.awaiting and run.state.self_review
    )
    if round_.changed or is_creators_turn:
        return
    if round_.awaiting and not user_was_told:
        verify(run)
    elif paths := run.changed_paths(round_.seen, run.tree_now()):
        _void(run, paths)


def warn_of_drift(run: Run, tree: str | None) -> None:
    """Before a round is judged again, say how its files differ from the last attempt's."""
    paths = run.changed_paths(run.round.voided_tree, tree)
    if paths:  # the user's work on other files is not judged, and going back would overwrite it
        judged = {path for _, path in run.round.changes}
        judged.update(run.changed_paths(run.state.base, tree))
        judged.difference_update(holding.taken_out(run.state))
        paths = [path for path in paths if path in judged]
    if paths:
        run.warn(
            f"Files changed since {run.round.snapshot}, and are judged as they are now: "
            f"{listed(paths)}",
            f"To go back, which overwrites any edit of yours there too: {restore_command(run)}",
            Until.APPROVAL,
        )


def refuse_dismissal_without_work(run: Run) -> None:
    """To overrule a finding is to accept the work, so it must not be stashed or thrown away."""
    state, last = run.state, run.state.last_snapshot
    if not (last and last.changes) or state.set_aside or state.moving:
        return
    present = set(run.changed_paths(state.base, run.tree_now()))
    gone = [path for _, path in last.changes if path not in present]
    if not gone:
        return
    if run.workspace.stashed_since(state.clock.started_at).intersection(gone):
        remedy = "git stash pop"
    elif len(gone) == len(last.changes):
        remedy = f"{invocation('restore')} --run {state.id} --to {last.snapshot}"
    else:
        return  # to revert some of it is a fix by hand
    raise MamError(
        f"The work of run {state.id} is no longer in {listed(gone, 5)}, so nothing was dismissed. "
        f"Bring it back with `{remedy}`, then try again."
    )


def restore_command(run: Run) -> str:
    """It puts the files that the run works on back to those of its round."""
    if run.in_checkout:
        top, tree = shlex.quote(str(run.checkout.tree)), run.round.tree or run.round.voided_tree
        return f"git -C {top} restore --source={str(tree)[:12]} ."
    return f"{invocation('restore')} --run {run.state.id} --to {run.round.snapshot}"


def altered(run: Run, tree: str | None) -> list[str]:
    """The files of `tree` for which the round's verdicts do not hold."""
    changes = run.changes(run.round.tree, tree)
    if not run.folder:
        return [change.path for change in changes if change.status != "A"]
    own = {path for _, path in run.round.changes}  # the user goes on working in the other files
    return [change.path for change in changes if change.path in own]


def _void(run: Run, paths: list[str], under_review: bool = False) -> None:
    """No verdict counts, but what the reviewers have found so far is kept."""
    state, round_ = run.state, run.round
    prefix = f"{round_.number}.{round_.attempt}/{TurnKind.REVIEW}/"
    unjudged = [judge for judge in state.judges if judge not in round_.verdicts]
    latest = [
        turn for judge in unjudged for turn in state.turns_by_key.get(prefix + judge, [])[-1:]
    ]
    findings = weigh(state, [turn for turn in latest if turn.answered]).findings
    for finding in findings:
        finding.test = None  # it has not been run
    run.record(ReviewVoided(paths=paths, under_review=under_review, findings=tuple(findings)))


def _voided(run: Run, paths: list[str]) -> MamError:
    return MamError(
        f"Files changed while they were under review, so no verdict counts: {listed(paths)}\n"
        "  If the change is yours, resume to have the files judged as they are now.\n"
        "  To undo it first, which overwrites any edit of yours there too: "
        f"{restore_command(run)}"
    )
