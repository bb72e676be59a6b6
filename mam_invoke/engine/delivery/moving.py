"""Moving a run's checkout onto a newer commit, with its change on top, uncommitted."""

from mam_invoke.engine import rounds
from mam_invoke.engine.delivery import refusals
from mam_invoke.engine.run import Run
from mam_invoke.git import branches
from mam_invoke.journal.events.places import CaughtUp, MovedOnto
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
        _merge_and_record(run, base, tip)
        finish(run, extra_rounds=run.state.counted_rounds if run.job.say else 1)


def catch_up(run: Run) -> None:
    """Before a blocked agent is asked again. Its round goes on."""
    state = run.state
    if state.open_turns or _has_ended_round(run):
        return
    tip = _newer_tip(run)
    if not tip:
        return
    base = _base_of_change(run, tip)
    git = run.store.git()
    if not base:
        run.warn(
            "The run has a commit that has not landed, so its checkout does not get your newer "
            f"commits on {_branch(run)}. If it needs a file, copy that to {state.worktree}"
        )
    elif git.tree_of(base) != git.tree_of(tip):
        _merge_and_record(run, base, tip)
        finish(run)


def move_onto(
    run: Run, tip: str, merge: merges.Merge, cause: RoundCause, text: str, creator_turn: bool
) -> None:
    """Record the move, which `finish` makes. A round that has no outcome yet goes on after it."""
    # Or pruning might take it before a resume.
    run.workspace.keep(run.state.id, f"{_label(run)}-combined", merge.tree)
    event = MovedOnto(
        commit=tip,
        tree=run.store.git().tree_of(tip),
        files=merge.tree,
        conflicts=merge.conflicts,
        cause=cause,
        text=with_conflicts(text, merge),
        creator_turn=creator_turn,
        within_round=not _has_ended_round(run),
    )
    run.record(event)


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
    if state.branch:
        tip = run.repository.git.resolve(f"refs/heads/{state.branch}")
        if tip != move.onto:
            branch_moves.move_branch(run.users_top, state.branch, tip, move.onto, run.warn)
    run.checkouts.set_files(run.checkout, move.files)
    run.checkouts.set_head(run.checkout, move.onto, run.start.branch)
    if not delivery.is_catching_up:
        rounds.send_back(run, move.cause, move.text, move.creator_turn, extra_rounds)
        return
    rounds.void_unless_on(run, move.files)
    run.record(CaughtUp())


def with_conflicts(text: str, merge: merges.Merge) -> str:
    if not merge.conflicts:
        return text
    return (
        f"{text} They conflict in {listed(merge.conflicts, 50)}.\n\n{merge.account}\n\n"
        f"Between conflict markers, `{merges.BRANCH_LABEL}` is the branch's side and "
        f"`{merges.CHANGE_LABEL}` is the task's. Edit the files so that both keep their purpose, "
        "and remove the markers. A file that cannot hold markers, such as a binary one, is the "
        f"branch's side, with the task's beside it as `NAME{merges.BESIDE}`: make NAME right, and "
        "delete the other. Where one side has a file and the other a folder, the folder has the "
        f"name, and the file is `NAME{merges.BESIDE}` or `NAME{merges.BRANCH_BESIDE}`: give each "
        "its place. No merge is in progress, so no git command is needed."
    )


def _has_ended_round(run: Run) -> bool:
    return bool(run.state.round and run.state.round.outcome)


def _branch(run: Run) -> str | None:
    return run.job.land_on or run.state.landing_branch


def _newer_tip(run: Run) -> str | None:
    """That of the user's branch, if it has other files than the run started from."""
    branch, start = _branch(run), run.state.start
    if not (branch and run.state.branch and start):
        return None
    git = run.store.git()
    tip = git.resolve(f"refs/heads/{branch}")
    return tip if tip and git.tree_of(tip) != git.tree_of(start.head) else None


def _base_of_change(run: Run, tip: str) -> str | None:
    """What the uncommitted change is on top of; None if a move would drop a commit of the run's."""
    state, last = run.state, run.state.delivery.last_commit
    if state.user_files:
        return None
    if not last:
        return str(run.start.head)
    git = run.store.git()
    if git.resolve(f"refs/heads/{state.branch}") != last.commit:
        return None
    progress = merges.progress(git, str(state.delivery.fork), last.commit, tip)
    return last.commit if progress.landed_as else None


def _merge_and_record(run: Run, base: str, tip: str) -> None:
    git = run.store.git()
    ours = branches.scratch_commit(git, str(run.tree_now()))
    merge = merges.merge(git, base, tip, ours, to_resolve=True)
    text = (
        f"The work folder now holds the latest {_branch(run)}, with the change on top, uncommitted."
    )
    needs_creator = _has_ended_round(run) and bool(merge.conflicts or run.job.say)
    move_onto(run, tip, merge, RoundCause.BRANCH_MOVED, text, needs_creator)


def _may_need_repair(run: Run) -> bool:
    state = run.state
    failed = state.round.failed_check if state.round and state.round.outcome else None
    if not (failed and state.end.resumed_from and refusals.can_ask_creator(state)):
        return False
    if state.delivery.last_commit:
        return False
    red = state.checks.red_at_start
    if run.options.land:
        return failed.command in run.options.check
    return bool(red and red.command == failed.command)


def _label(run: Run) -> str:
    return run.state.round.label if run.state.round else "plan"
