"""Merging an approved change into the user's files, once."""

import contextlib
import os
from collections.abc import Iterator
from typing import NoReturn

from mam_invoke.engine.delivery import refusals
from mam_invoke.engine.run import Run
from mam_invoke.engine.user_work import drafts
from mam_invoke.git.command import Git
from mam_invoke.journal import locks
from mam_invoke.journal.events.commits import Committed, Merged
from mam_invoke.journal.words import Outcome
from mam_invoke.landing import folder_update, merge_back, submodule_commits
from mam_invoke.landing.commit_attempt import Attempt
from mam_invoke.landing.commit_refusals import CannotCommit
from mam_invoke.landing.folder_update import Busy, InTheWay, Step
from mam_invoke.landing.merge_back import Conflict, MergeBack


def recover(run: Run) -> None:
    """First on a resume: learn what a process that was killed had done, or left running."""
    if run.in_checkout:
        Attempt(Git(run.checkout.tree), run.state.id).wait_for_earlier()
        folder_update.heal(run.repository.git, run.warn)
        _record_what_is_done(run)


def merge(run: Run) -> None:
    """With no commit."""
    if run.state.delivery.merged == run.round.tree:
        return
    if _ancestor(run) == run.round.tree:
        run.record(Merged(tree=_ancestor(run)))
        return
    with or_unlanded(run):
        merge = prepared(run)
        merge.look()
        make(run, merge)


def prepared(run: Run) -> MergeBack:
    _refuse_if_held(run)
    snapshots = run.snapshots_of(run.users_top)
    change = Step(_ancestor(run), str(run.round.tree))
    change = merge_back.without_untracking(snapshots.git, change, run.checkout.tree)
    return MergeBack(snapshots, run.start.branch, change, run.warn)


def make(run: Run, merge: MergeBack, head: Step | None = None) -> None:
    state, users, approved = run.state, run.repository.git, str(run.round.tree)
    _refuse_if_held(run)
    submodule_commits.keep(run.git, users, _ancestor(run), approved, state.id, run.warn)
    drafts.keep_last_copy(run)
    merge.make(head, state.id, approved)
    _record_what_is_done(run)


@contextlib.contextmanager
def or_unlanded(run: Run) -> Iterator[None]:
    try:
        yield
    except Conflict as conflict:
        give_up(run, str(conflict), conflicts=True)
    except InTheWay as obstacle:
        give_up(run, f"{obstacle}. Move that away")
    except Busy as busy:
        if run.state.delivery.merged == run.round.tree:  # only the commit is missing
            raise CannotCommit(str(busy)) from None
        give_up(run, str(busy))


def give_up(run: Run, why: str, conflicts: bool = False) -> NoReturn:
    text = f"It was not merged into your files: {why}"
    refusals.give_up(run, Outcome.UNLANDED, text, conflicts=conflicts)


def _refuse_if_held(run: Run) -> None:
    if locks.tree_holder(run.users_top) not in (None, os.getpid()):
        raise Busy("another run is working in your folder. Wait for it, or stop it")


def _record_what_is_done(run: Run) -> None:
    state, users = run.state, run.repository.git
    order = folder_update.done(users, state.id)
    if not order:
        return
    if state.delivery.merged != order.tree:
        submodule_commits.check_out(run.store.git(), _ancestor(run), order.tree, run.warn)
        run.record(Merged(tree=order.tree))
    if order.head and state.delivery.commit != order.head.new:
        run.record(Committed(commit=order.head.new))
    folder_update.forget(users, state.id)


def _ancestor(run: Run) -> str:
    return run.state.delivery.merged or run.start.tree
