"""The life of a run's own checkout: it is made, found again on a resume, and given up."""

import contextlib
import dataclasses
from collections.abc import Iterator
from pathlib import Path

import msgspec

from mam_invoke.checkouts.checkouts import Checkouts, Recipe, Source
from mam_invoke.checks.setup import recipe_of
from mam_invoke.engine.job import Job
from mam_invoke.engine.run import Run
from mam_invoke.git.checkout import Checkout
from mam_invoke.git.folders import local_files_of
from mam_invoke.git.store import SnapshotStore
from mam_invoke.journal.events.places import CheckoutRemoved, CheckoutReopened, OwnWorkFound
from mam_invoke.journal.events.run import Beginning
from mam_invoke.journal.state import RunState
from mam_invoke.journal.words import Outcome, Place
from mam_invoke.system import keys
from mam_invoke.system.errors import MamError
from mam_invoke.system.text import Say, listed


@contextlib.contextmanager
def opened(job: Job, beginning: Beginning | None, warn: Say, say: Say) -> Iterator[Checkout]:
    """A new one for a `beginning`, or else the one that the resumed run had."""
    checkouts, name = Checkouts(job.repository), job.stored.id
    recipe = recipe_of(job.options, job.repository.tasks_folder, warn, say)
    checkouts.remove_leftovers()
    with checkouts.records.using(name):
        try:
            if beginning:
                yield _make(checkouts, name, beginning, recipe)
            else:
                assert job.earlier
                yield _reopen(job, checkouts, job.earlier, recipe, say)
        except BaseException:
            if not job.stored.has_begun:
                checkouts.remove(name)
                SnapshotStore(job.repository.checkout.tree).forget([name])
            elif job.earlier and not (job.earlier.worktree or job.stored.read().worktree):
                checkouts.remove(name)  # it was made for a resume that is refused
            raise


def _make(checkouts: Checkouts, name: str, beginning: Beginning, recipe: Recipe) -> Checkout:
    start = beginning.start
    assert start and start.head
    return checkouts.make(name, Source(start.head, start.branch, start.tree), recipe)


def warn_of_left_behind(run: Run, beginning: Beginning) -> None:
    copied = local_files_of(run.checkout.tree) if beginning.left_behind else ()
    left = [path for path in beginning.left_behind if path not in copied]
    text = f"Each worktree starts from HEAD, without your uncommitted changes in {listed(left)}"
    if not left or text in run.job.told:
        return
    if run.job.item:
        run.job.told.add(text)
        run.warn("", advice=text)  # so that it stays out of the item's summary
    else:
        run.warn(text)


def _reopen(job: Job, checkouts: Checkouts, state: RunState, recipe: Recipe, say: Say) -> Checkout:
    if checkout := checkouts.reopen(state.id, recipe):
        if not state.open_turns:  # the user may have answered with a file, such as a key in .env
            checkouts.refresh_included(checkout)
        done = state.stored_options.get("setup", ())
        if new := tuple(each for each in job.options.setup if keys.masked(each) not in done):
            options = dataclasses.replace(job.options, setup=new)
            checkouts.set_up(checkout, recipe_of(options, recipe.tasks_folder, recipe.warn, say))
        return checkout
    assert state.start and state.start.head and state.files
    source = Source(state.start.head, state.start.branch, state.files)
    if state.branch and state.delivery.commit:
        git = job.repository.git
        tip = git.resolve(f"refs/heads/{state.branch}") or state.delivery.commit
        source = Source(tip, state.branch, git.tree_of(tip))
    elif state.worktree and state.rounds:
        recipe.warn("The run's checkout was deleted. It is made again, from the latest snapshot")
    return checkouts.make(state.id, source, recipe)


def attach(run: Run) -> None:
    """Once the journal is open."""
    state = run.state
    if state.place is Place.FOLDER:
        return
    if state.branch:
        # Made only now, so that a refused start leaves none; and again if the user deleted it.
        git, ref = run.repository.git, f"refs/heads/{state.branch}"
        tip = state.delivery.commit or run.start.head
        if not (state.delivery.landed and not run.job.say) and not git.resolve(ref):
            git("update-ref", "-m", "mam: start", ref, str(tip), "")
    if state.worktree != str(run.checkout.top):
        if run.job.say and state.branch and state.delivery.commit:
            _start_from_users_commits(run)
        run.record(CheckoutReopened(path=str(run.checkout.top)))


def _start_from_users_commits(run: Run) -> None:
    """What the user committed on the branch while it had no checkout is no part of a follow-up."""
    state, now = run.state, run.snapshot()
    assert now
    if now.head and now.head != state.delivery.commit:
        start = msgspec.structs.replace(run.start, head=now.head, tree=now.tree)
        run.record(OwnWorkFound(start=start, base=now.tree, user_files=()))


def give_up(run: Run, outcome: Outcome) -> None:
    """As a run ends, record that its checkout goes, if it is not needed and nothing is unsaved."""
    state = run.state
    if not state.worktree or state.open_turns:
        return
    # A checkout that cannot be looked into stays.
    with contextlib.suppress(MamError, OSError):
        if ignored := run.checkouts.ignored_work(run.checkout, run.options.ignore):
            run.warn(
                f"The creator made or edited files that git ignores: {listed(ignored)}. They are "
                f"no part of the change, and stay in {state.worktree}"
            )
        elif _is_done_with(state, outcome) and not _is_current_folder(state.worktree):
            _give_up_if_saved(run)


def remove_if_given_up(run: Run) -> None:
    if run.in_checkout and not run.state.worktree:
        run.checkouts.remove(run.state.id)


def _is_done_with(state: RunState, outcome: Outcome) -> bool:
    if state.review_only or not state.round:
        return True
    if state.place is Place.BRANCH:
        return outcome in (Outcome.APPROVED, Outcome.UNLANDED)
    return outcome is Outcome.APPROVED or state.delivery.merged == state.round.tree is not None


def _is_current_folder(top: str) -> bool:
    try:
        return Path.cwd().is_relative_to(top)
    except FileNotFoundError:  # a `git switch` may have removed it
        return False


def _give_up_if_saved(run: Run) -> None:
    state = run.state
    now = run.workspace.take().tree
    is_stored = run.without_outputs(run.without_left_out(now)) == state.files
    unsaved = run.checkouts.unsaved(state.id, [now] if is_stored else [])
    if unsaved:
        run.warn(f"The checkout {state.worktree} stays, for unsaved work: {listed(unsaved, 5)}")
    else:
        run.record(CheckoutRemoved())
