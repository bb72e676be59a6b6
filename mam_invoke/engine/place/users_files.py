"""Merging the user's files, as they are now, into the checkout of a run that started from them."""

from mam_invoke.engine import review_base
from mam_invoke.engine.delivery import moving, refusals
from mam_invoke.engine.place import restored
from mam_invoke.engine.run import Run
from mam_invoke.git import branches, trees
from mam_invoke.git.snapshots import Snapshot
from mam_invoke.journal import locks
from mam_invoke.journal.events.places import FilesTaken
from mam_invoke.journal.parts import Start
from mam_invoke.journal.words import Goal, Place, RoundOutcome
from mam_invoke.landing import merges


def take_in(run: Run) -> None:
    state = run.state
    now = _users_files(run)
    if not now:
        return
    ancestor = state.delivery.merged or run.start.tree
    if (now.tree, now.head) == (ancestor, run.start.head):
        return
    for turn in state.open_turns:  # a headless agent outlives a killed loop
        run.services.end_leftovers(turn.id)
    ours = str(run.tree_now())
    shared = restored.shared_with_user(run, ancestor, now)
    merge = merges.merge(run.git, shared, now.tree, ours, to_resolve=True)
    if state.review_only:  # only checks have written in the checkout, and they run again
        merge = merges.Merge(now.tree, [], "")
    if _can_go_without(run, merge, set(run.changed_paths(ancestor, now.tree))):
        return
    base, committed = _new_bases(run, now, ours)
    kept = {"start": now.tree, "base": base, "files": merge.tree, "committed": committed or base}
    for label, tree in kept.items():
        run.workspace.keep(state.id, f"taken/{label}-{tree}", tree)
    text = "The work folder now holds the user's latest files, with the change on top."
    run.record(
        FilesTaken(
            start=Start(now.tree, now.head, now.branch, ()),
            base=base,
            committed=committed,
            files=merge.tree,
            conflicts=merge.conflicts,
            text=moving.with_conflicts(text, merge),
            within_round=not (merge.conflicts and state.round and state.round.outcome),
        )
    )
    moving.finish(run, extra_rounds=state.counted_rounds if run.job.say else 1)


def holds_change(run: Run) -> bool:
    """Whether the user's files still have an approved change that they were given."""
    state, users = run.state, run.users_workspace()
    assert users and state.base and run.round.tree
    now = users.take().tree
    if state.review_only:
        return now == run.round.tree
    merge = merges.merge(users.snapshots.git, state.base, now, run.round.tree)
    return merge.tree == now and not merge.conflicts


def _users_files(run: Run) -> Snapshot | None:
    """None while they are those of another branch, half merged, or another run's."""
    state = run.state
    users = run.users_workspace() if state.place is Place.COPY else None
    if not users or locks.tree_holder(run.users_top):
        return None
    now = users.take()
    is_there = branches.is_same(run.repository.git, run.start.branch, now.branch)
    is_elsewhere = not (is_there or state.review_only)
    if is_elsewhere or not now.head or users.snapshots.git.operation_in_progress():
        return None
    return now


def _can_go_without(run: Run, merge: merges.Merge, edited: set[str]) -> bool:
    """No creator is to work on the files, and a new tree would only cost another review."""
    state, job = run.state, run.job
    if job.say or not state.round:
        return False
    if state.round.outcome is RoundOutcome.APPROVED:
        is_for_creator = merge.conflicts and not (job.land_on or state.delivery.merged)
        return not (is_for_creator and refusals.can_ask_creator(state))
    if merge.conflicts and job.goal is Goal.REVIEW:
        return True  # the conflict waits for the creator, until the change is to be merged
    is_untouched = edited.isdisjoint(path for _, path in state.round.changes)
    return bool(job.dismiss) and is_untouched and not state.review_only


def _new_bases(run: Run, now: Snapshot, ours: str) -> tuple[str, str | None]:
    """What reviews start from; and what the next commit starts from, if the run has made one."""
    state, last = run.state, run.state.delivery.last_commit
    if state.review_only:
        return review_base.base_at(run, now.head), None
    if not last:
        return _without_change(run, now, ours, str(state.base)), None
    # Reviewers still see the whole change. The user's edits since the commit are not committed.
    base = run.workspace.with_paths_from(now.tree, state.base, run.changed_paths(state.base, ours))
    return base, _without_change(run, now, ours, str(last.approved))


def _without_change(run: Run, now: Snapshot, ours: str, old: str) -> str:
    """The user's files, but without their uncommitted edits in those changed since `old`."""
    git = run.git
    changed = set(run.changed_paths(old, ours))
    committed = trees.differences(git, run.start.head, now.head)
    base = run.workspace.with_paths_from(now.tree, old, [*changed - committed.keys()])
    was_uncommitted = trees.differences(git, run.start.head, old)
    from_head = (changed & committed.keys()) - was_uncommitted.keys()
    return trees.edited(git, base, {path: committed[path].new for path in from_head})
