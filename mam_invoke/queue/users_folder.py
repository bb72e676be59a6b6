"""Items that work in the user's folder: none is built on another's unapproved changes."""

import dataclasses

from mam_invoke.engine.job import Job
from mam_invoke.engine.place import set_aside
from mam_invoke.journal import locks
from mam_invoke.journal.state import RunState
from mam_invoke.journal.words import Place
from mam_invoke.queue.backlog import Backlog
from mam_invoke.queue.states import ItemState
from mam_invoke.system.naming import invocation
from mam_invoke.system.text import Say, listed
from mam_invoke.transports.headless import process


def make_room(backlog: Backlog, job: Job, warn: Say) -> Job:
    """Also after a crash, or with --only. It gives the job as it is then."""
    if job.options.worktree:
        return job
    for item, state, run in backlog.all:
        if run and run.state and state is ItemState.UNFINISHED and run.id != job.stored.id:
            put_aside(backlog, run.state, item.title, warn)
    if job.earlier and _is_overtaken(backlog, job.earlier):
        # They come back at once, and the later work is then no part of this run's change.
        _take_out(backlog, job.earlier, warn)
        return dataclasses.replace(job, earlier=job.stored.read())
    return job


def put_aside(backlog: Backlog, state: RunState, title: str, warn: Say) -> None:
    if not backlog.repository.top:
        warn(f"The changes made for '{title}' stay in place, since this is not git")
    elif paths := _take_out(backlog, state, warn):
        warn(
            f"The unapproved changes for '{title}' are set aside: {listed(paths, 5)}. They "
            f"come back when the queue tries it again, or with `{invocation('resume')} "
            f"--run {state.id}`"
        )


def _is_overtaken(backlog: Backlog, state: RunState) -> bool:
    """Whether another run has been at work since this one ended."""
    if state.place is not Place.FOLDER or state.open_turns:
        return False
    return next(backlog.store.newest_first()).read().clock.started_at > state.clock.updated_at


def _take_out(backlog: Backlog, state: RunState, warn: Say) -> list[str]:
    if not set_aside.may_have_changes_in_tree(state):
        return []
    repository, stored = backlog.repository, backlog.ledger.stored(state.id)
    with locks.hold_tree(repository.checkout.tree, "a queue"):
        return set_aside.set_aside(repository, stored, process.end, backlog.path_in_git, warn)
