"""Moving a run's checkout onto a newer commit, with its change on top, uncommitted."""

from mam_invoke.engine import rounds
from mam_invoke.engine.delivery import refusals
from mam_invoke.engine.run import Run
from mam_invoke.git import branches
from mam_invoke.git.command import Git
from mam_invoke.git.store import SnapshotStore
from mam_invoke.journal.events.commits import CaughtUp, MovedOnto
from mam_invoke.journal.events.review import ReviewVoided
from mam_invoke.journal.words import RoundCause
from mam_invoke.landing import branch_moves, merges
from mam_invoke.system.text import listed


def follow_branch(run: Run) -> None:
    """On a resume: the user may have committed an answer, or the repair of a failed check."""
    if run.state.blocked_turns:
        catch_up(run)
        return
    tip = _newer_tip(run) if _may_need_repair(run) else None
    base = _base_of_change(run, tip) if tip else None
    if tip and base:
        _merge_and_record(run, base, tip, within_round=False)
        finish(run, extra_rounds=run.state.counted_rounds if run.job.say else 1)


def catch_up(run: Run) -> None:
    """Before a blocked agent is asked again. Its round goes on."""
    state = run.state
    if state.open_turns or (state.round and state.round.outcome):
        return
    tip = _newer_tip(run)
    if not tip:
        return
    base = _base_of_change(run, tip)
    git = _users_git(run)
    if not base:
        run.warn(
            "The run has a commit that has not landed, so its checkout does not get your newer "
            f"commits on {_branch(run)}. If it needs a file, copy that to {state.worktree}"
        )
    elif git.tree_of(base) != git.tree_of(tip):
        _merge_and_record(run, base, tip, within_round=True)
        finish(run)


def record(
    run: Run,
    tip: str,
    merge: merges.Merge,
    cause: RoundCause,
    text: str,
    needs_creator: bool,
    within_round: bool = False,
) -> None:
    # Or pruning might take it before a resume.
    run.workspace.keep(run.state.id, f"{_label(run)}-combined", merge.tree)
    tree = _users_git(run).tree_of(tip)
    run.record(
        MovedOnto(
            commit=tip, tree=tree, files=merge.tree, conflicts=merge.conflicts,
            cause=cause, text=text, creator_turn=needs_creator, within_round=within_round,
        )
    )  # fmt: skip


def finish(run: Run, extra_rounds: int = 1) -> None:
    """Make the move that the journal has recorded, unless that is done."""
    state, delivery = run.state, run.state.delivery
    move = delivery.move
    is_due = delivery.is_catching_up or delivery.is_moving(len(state.rounds))
    if not (move and is_due):
        return
    present = run.workspace.take().tree
    if present not in (move.files, state.round.tree if state.round else None):
        run.workspace.keep(state.id, f"{_label(run)}-left", present)
    assert state.start
    if state.branch:
        _move_branch(run, state.branch, move.onto)
    run.checkouts.set_files(run.checkout, move.files)
    run.checkouts.set_head(run.checkout, move.onto, state.start.branch)
    if not delivery.is_catching_up:
        rounds.send_back(run, move.cause, move.text, move.creator_turn, extra_rounds)
        return
    # A verdict belongs to a tree, and the new files are no edits of a reviewer's or the creator's.
    round_ = state.round
    if round_ and not round_.outcome and round_.tree not in (None, move.files):
        run.record(ReviewVoided(paths=[], under_review=False))
    run.record(CaughtUp())


def conflict_text(merge: merges.Merge) -> str:
    return (
        f"They conflict in {listed(merge.conflicts, 50)}.\n\n"
        f"{merge.account}\n\n"
        f"Between conflict markers, `{merges.BRANCH_LABEL}` is the branch's side and "
        f"`{merges.CHANGE_LABEL}` is the task's. Edit the files so that both keep their purpose, "
        "and remove the markers. No merge is in progress, so no git command is needed."
    )


def _users_git(run: Run) -> Git:
    """It has the user's refs, and sees the snapshots."""
    return SnapshotStore(run.repository.checkout.tree).git()


def _move_branch(run: Run, branch: str, commit: str) -> None:
    top = run.repository.checkout.tree
    tip = run.repository.git.resolve(f"refs/heads/{branch}")
    if tip != commit:
        branch_moves.move_branch(top, branch, tip, commit, run.warn)


def _branch(run: Run) -> str | None:
    return run.state.delivery.branch or run.state.target


def _newer_tip(run: Run) -> str | None:
    """That of the user's branch, if it has other files than the run started from."""
    branch, start = _branch(run), run.state.start
    if not (branch and run.state.branch and start):
        return None
    git = _users_git(run)
    tip = git.resolve(f"refs/heads/{branch}")
    return tip if tip and git.tree_of(tip) != git.tree_of(start.head) else None


def _base_of_change(run: Run, tip: str) -> str | None:
    """What the uncommitted change is on top of; None if a move would drop a commit of the run's."""
    state, last = run.state, run.state.delivery.last_commit
    if state.user_files or not state.start:
        return None
    if not last:
        return str(state.start.head)
    git = _users_git(run)
    if git.resolve(f"refs/heads/{state.branch}") != last.commit:
        return None
    progress = merges.progress(git, str(state.delivery.fork), last.commit, tip)
    return last.commit if progress.landed_as else None


def _merge_and_record(run: Run, base: str, tip: str, within_round: bool) -> None:
    git = _users_git(run)
    merge = merges.merge(git, base, tip, branches.scratch_commit(git, str(run.tree_now())))
    text = (
        f"The work folder now holds the latest {_branch(run)}, with the change on top, uncommitted."
    )
    if merge.conflicts:
        text = f"{text} {conflict_text(merge)}"
    needs_creator = not within_round and bool(merge.conflicts or run.job.say)
    record(run, tip, merge, RoundCause.BRANCH_MOVED, text, needs_creator, within_round)


def _may_need_repair(run: Run) -> bool:
    state = run.state
    failed = state.round.failed_check if state.round and state.round.outcome else None
    if not (failed and state.end.resumed_from and refusals.can_ask_creator(state)):
        return False
    if state.delivery.last_commit:
        return False
    failed_at_first = [check.command for check in state.checks.baseline or () if not check.passed]
    return failed.command in (run.options.check if run.options.land else failed_at_first)


def _label(run: Run) -> str:
    return run.state.round.label if run.state.round else "plan"
