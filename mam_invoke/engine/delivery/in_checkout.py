"""The commit of a run in a checkout: made there, then put on the user's branch."""

import contextlib
from collections.abc import Iterator
from functools import partial

from mam_invoke.engine.delivery import committing, merging
from mam_invoke.engine.run import Run
from mam_invoke.journal.delivery import MadeCommit
from mam_invoke.journal.events.commits import Committed
from mam_invoke.journal.words import Place
from mam_invoke.landing import branch_moves, checkout_commits, commits, merges, submodule_commits
from mam_invoke.landing.commit_attempt import Intent
from mam_invoke.landing.commit_refusals import CannotCommit, MixedWithUsers
from mam_invoke.landing.folder_update import Busy, InTheWay, Overtaken, StagedInTheWay, Step
from mam_invoke.system import locks
from mam_invoke.system.errors import MamError
from mam_invoke.system.text import listed


def commit(run: Run) -> None:
    state = run.state
    committing.refuse_markers(run)
    paths = run.changed_paths(_base(run), run.round.tree)
    if not paths or not (state.branch or state.place is Place.COPY):
        return
    committing.refuse_users_files(run, paths)
    committing.with_rewording(run, partial(_until_it_is_first, run))


def _until_it_is_first(run: Run, message: str) -> None:
    step = _with_users_files if run.state.place is Place.COPY else _on_own_branch
    for _ in range(commits.TRIES):
        try:
            step(run, message)
            return
        except Overtaken:
            continue
    raise CannotCommit(commits.OVERTAKEN)


def _with_users_files(run: Run, message: str) -> None:
    users = run.repository.git
    # One run at a time: of several that commit on one HEAD, all but one would do it again.
    with locks.hold(users.path("mam-commit.turn")), merging.or_unlanded(run):
        merge = merging.prepared(run)
        merge.look()
        parent = users.resolve("HEAD")
        if not parent:
            raise MixedWithUsers("your branch has no commit any more")
        made = _commit_on(run, parent, message)
        if made == parent:
            merging.merge(run)
            _record_if_new(run, parent)
            return
        try:
            with _again_if_pruned(run, made):
                merging.make(run, merge, Step(parent, made))
        except StagedInTheWay as obstacle:
            paths = listed(obstacle.paths)
            raise CannotCommit(f"it conflicts with what you have staged in {paths}") from None


def _on_own_branch(run: Run, message: str) -> None:
    state, branch = run.state, str(run.state.branch)
    tip = run.repository.git.resolve(f"refs/heads/{branch}")
    made = _commit_on(run, tip or _own_parent(run), message)
    submodule_commits.keep(run.git, run.repository.git, _base(run), made, state.id, run.warn)
    if made != tip:
        try:
            with _again_if_pruned(run, made):
                branch_moves.move_branch(run.users_top, branch, tip, made, run.warn)
        except (Busy, InTheWay) as obstacle:
            raise CannotCommit(f"{branch} cannot move, since {obstacle}") from None
    run.checkouts.set_head(run.checkout, made, branch)
    _record_if_new(run, made)


@contextlib.contextmanager
def _again_if_pruned(run: Run, commit: str) -> Iterator[None]:
    """Until a ref names the commit, the user's `git prune` may delete it."""
    try:
        yield
    except MamError:
        if run.repository.git.resolve(f"{commit}^{{tree}}"):
            raise
        raise Overtaken("the commit was pruned") from None


def _commit_on(run: Run, parent: str, message: str) -> str:
    """The change as a commit on `parent`; that itself, if it has the change already."""
    state, approved = run.state, str(run.round.tree)
    snapshots, branch = run.workspace.snapshots, state.branch or run.start.branch
    git = run.store.git()
    merge = merges.merge(git, _base(run), git.tree_of(parent), approved)
    if merge.conflicts:
        raise MixedWithUsers(
            f"in {listed(merge.conflicts)} it conflicts with {branch or 'HEAD'}, or builds on "
            "uncommitted changes of your own"
        )
    if merge.tree == git.tree_of(parent):
        return parent
    if merge.tree != approved:
        committing.check_in_checkout(run, parent, merge.tree)
    now = snapshots.take()
    if (now.head, now.branch) != (parent, branch) or snapshots.git.operation_in_progress():
        run.checkouts.set_head(run.checkout, parent, branch)
    intent = Intent(approved, parent, merge.tree, now.tree)
    try:
        made = checkout_commits.commit(
            snapshots, intent, state.id, message, run.checkout.variables, run.warn
        )
    except CannotCommit:
        run.checkouts.set_head(run.checkout, _own_parent(run), branch)
        raise
    if snapshots.take().tree != now.tree:  # what else a hook has written is nobody's work
        run.checkouts.set_files(run.checkout, now.tree)
    return made


def _record_if_new(run: Run, commit: str) -> None:
    if commit != _own_parent(run):
        run.record(Committed(commit=commit))


def _base(run: Run) -> str:
    """The tree that the commit's change starts from."""
    last = _last_commit(run)
    return last.approved if last and last.approved else committing.base_of_commit(run)


def _own_parent(run: Run) -> str:
    """The commit that the run's files are on top of."""
    last = _last_commit(run)
    return last.commit if last else str(run.start.head)


def _last_commit(run: Run) -> MadeCommit | None:
    """The one that a follow-up adds to, unless the run has started again from other files."""
    last = run.state.delivery.last_commit
    return last if last and (last.start, last.base) == (run.start.head, run.state.base) else None
