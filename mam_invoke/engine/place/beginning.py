"""What a run starts from, in each of the three places."""

import dataclasses
from collections.abc import Sequence
from typing import NamedTuple

from mam_invoke.engine import starting
from mam_invoke.engine.job import Job, Services
from mam_invoke.engine.place import start_commit
from mam_invoke.engine.starting import StartingPoint
from mam_invoke.engine.user_work import earlier_runs
from mam_invoke.git.snapshots import Snapshot
from mam_invoke.journal import locks
from mam_invoke.journal.parts import Start
from mam_invoke.journal.store import Store
from mam_invoke.journal.words import Outcome, Place
from mam_invoke.landing import folder_update
from mam_invoke.system.errors import MamError
from mam_invoke.system.naming import invocation
from mam_invoke.system.text import Say


class Beginning(NamedTuple):
    point: StartingPoint
    branch: str | None = None  # the run's own
    target: str | None = None  # the branch that the user was on
    head: str | None = None  # for a review: the commit to judge
    left_behind: Sequence[str] = ()  # the user's uncommitted files, which a commit lacks


def begin(job: Job, place: Place, services: Services, warn: Say) -> Beginning:
    """Takes the snapshot `start`, which always holds the user's files."""
    users = services.open_workspace(
        job.repository, job.repository.checkout, job.options.ignore, warn
    )
    top = job.repository.checkout.tree
    if (top / ".git").exists():  # or the run would start from half of another's change
        folder_update.heal(job.repository.git, warn)
    if place is Place.BRANCH:
        assert users
        files, split, _ = earlier_runs.find(job.repository, users)
        earlier_runs.refuse_unapproved_config(job.repository, users, split)
        users.keep(job.stored.id, "start", files.tree)
        return _from_commit(job, files)
    if place is Place.COPY:
        locks.refuse_if_tree_is_held(job.repository.checkout.tree)
    if job.earlier:  # its --branch is made
        job = dataclasses.replace(job, options=dataclasses.replace(job.options, branch=None))
    waiting = _built_run_that_waits(job)
    try:
        point = starting.starting_point(job, users, services.end_leftovers, place is Place.FOLDER)
    except MamError as error:
        raise MamError(f"{error}\n  {waiting}." if waiting else str(error)) from None
    for warning in filter(None, [*point.warnings, waiting]):
        warn(warning)
    return Beginning(point)


def _from_commit(job: Job, files: Snapshot) -> Beginning:
    git = job.repository.git
    if job.head is not None:
        head, fork = start_commit.to_review(git, job.head, job.base)
        start = Start(git.tree_of(head), head, None, ())
        return Beginning(StartingPoint(start, git.tree_of(fork), []), head=head)
    left = [path for path in files.uncommitted if path not in job.left_out]
    branch = start_commit.new_branch(git, job)
    start = Start(git.tree_of(branch.commit), branch.commit, branch.name, (), tuple(files.unseen))
    return Beginning(
        StartingPoint(start, start.tree, []), branch.name, branch.target, left_behind=left
    )


def _built_run_that_waits(job: Job) -> str:
    """Its change is not in the user's files, so a bare review does not see it."""
    latest = Store(job.repository.folder).latest() if job.review_only and not job.base else None
    try:
        state = latest.read() if latest else None
    except MamError:  # a damaged journal must not keep a review from starting
        return ""
    if not state or state.place is Place.FOLDER or state.end.outcome is not Outcome.BUILT:
        return ""
    return (
        f"Run {state.id} is built, and its change is not in your files. To review that: "
        f"{invocation('review')} --run {state.id}"
    )
