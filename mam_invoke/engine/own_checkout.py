"""Where a run works: in the user's checkout, or with --worktree or --head in one of its own."""

import contextlib
import dataclasses
import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from mam_invoke.checkouts import missed_hook
from mam_invoke.checkouts.worktrees import Recipe, Worktrees
from mam_invoke.checks.setup import recipe_of
from mam_invoke.engine.job import Job
from mam_invoke.engine.run import Run
from mam_invoke.git import ticks
from mam_invoke.git.checkout import Checkout
from mam_invoke.git.command import Git
from mam_invoke.journal.events.checkouts import CheckoutRemoved, CheckoutReopened
from mam_invoke.journal.events.ownership import OwnWorkFound
from mam_invoke.journal.state import RunState
from mam_invoke.journal.words import Outcome
from mam_invoke.system.errors import MamError, did_you_mean
from mam_invoke.system.patterns import IgnorePatterns
from mam_invoke.system.text import Say, listed, one_line

_LONGEST_SLUG = 40
# The user may answer these with a file, such as a key in .env.
_AWAITS_REMEDY = (Outcome.BLOCKED, Outcome.REJECTED, Outcome.STALLED)


class Place(NamedTuple):
    checkout: Checkout
    is_own: bool = False
    branch: str | None = None  # the run's own
    target: str | None = None  # the branch that the user was on
    head: str | None = None  # for a review: the commit to judge
    base: str | None = None  # and the commit to compare it with


def has_own(job: Job) -> bool:
    if job.earlier:
        return bool(job.earlier.branch or job.earlier.head)
    return job.options.worktree or job.head is not None


def validate(job: Job) -> None:
    if job.earlier or not has_own(job):
        return
    if not job.repository.top:
        raise MamError("--worktree and --head need a git repository. Run `git init` first.")
    git = Git(job.repository.top)
    if job.head is not None:
        _commits_to_review(git, job.head, job.base)
    elif not git.resolve("HEAD"):
        raise MamError("--worktree starts from HEAD, and there is no commit yet. Commit first.")
    elif job.options.land and not (job.land_on or git.branch()):
        raise MamError("--land needs a branch to land on, and HEAD is detached. Switch to one.")


def clear_leftovers(job: Job) -> None:
    """A start that was killed may hold the name of the branch that this one asks for."""
    if has_own(job) and job.repository.top:
        Worktrees(job.repository).remove_leftovers()


@contextlib.contextmanager
def open_place(job: Job, own_output: Sequence[str], warn: Say, say: Say) -> Iterator[Place]:
    if not has_own(job):
        yield Place(job.repository.checkout)
        return
    worktrees = Worktrees(job.repository)
    recipe = recipe_of(job.options, job.repository.tasks_folder, warn, say)
    with worktrees.in_use(job.stored.id):
        if job.earlier:
            place = Place(reopen(worktrees, job.earlier, recipe), is_own=True)
            if job.earlier.end.outcome in _AWAITS_REMEDY:
                worktrees.refresh_included(job.stored.id)
        elif job.head is not None:
            head, base = _commits_to_review(worktrees.git, job.head, job.base)
            place = Place(worktrees.make(job.stored.id, head, recipe), True, head=head, base=base)
        else:
            place = _start_on_new_branch(job, worktrees, recipe)
            _tell_left_behind(worktrees, job.stored.id, [*job.options.ignore, *own_output], warn)
        try:
            _tell_of_missed_hook(job.options.check, place.checkout, warn)
            yield place
        except BaseException:
            if not job.earlier and not job.stored.journal.exists():
                worktrees.discard(job.stored.id, place.branch)
            elif job.earlier and not job.earlier.worktree:
                # A resume that was refused must leave the branch free for the user.
                with contextlib.suppress(MamError, OSError):
                    if not worktrees.unsaved(job.stored.id, ()):
                        worktrees.remove(job.stored.id)
            raise


def job_within(job: Job, place: Place) -> Job:
    """The job as its first snapshot sees it: the branch is made, and the refs are resolved."""
    if not place.is_own:
        return job
    options = dataclasses.replace(job.options, worktree=True, branch=None)
    return dataclasses.replace(job, options=options, base=place.base)


def reopen(worktrees: Worktrees, state: RunState, recipe: Recipe) -> Checkout:
    """The run's checkout, which is made again if it has been removed."""
    checkout = worktrees.reopen(state.id, recipe)
    if checkout:
        return checkout
    assert state.start
    tree = None
    if state.branch and not state.delivery.commit and state.last_snapshot:
        tree = state.last_snapshot.tree
        move = state.delivery.move
        if move and move.round >= state.last_snapshot.number:  # that is of an older base
            tree = move.files
    if state.worktree and state.branch and not state.delivery.commit:
        recipe.warn("The run's checkout was deleted. It is made again, from the latest snapshot")
    commit = state.delivery.commit or state.start.head
    assert commit
    return worktrees.make(state.id, commit, recipe, state.branch, tree)


def record_reopening(run: Run, place: Place) -> None:
    if not place.is_own or run.state.worktree == str(place.checkout.top):
        return
    if run.job.say and run.state.delivery.commit and not run.state.worktree:
        _start_from_users_commits(run)
    run.record(CheckoutReopened(path=str(place.checkout.top)))


def _start_from_users_commits(run: Run) -> None:
    """What the user committed on the branch while it had no checkout is no part of a follow-up."""
    state = run.state
    assert run.workspace and state.start
    now = run.workspace.take()
    if now.head and now.head != state.delivery.commit:
        run.workspace.ownership(state.id).move_onto(now.head, now.tree)
        start = msgspec.structs.replace(state.start, head=now.head, tree=now.tree)
        run.record(OwnWorkFound(start=start, base=now.tree, user_files=()))


def give_up(run: Run, outcome: Outcome) -> None:
    """As a run ends, record that its checkout goes, if it is not needed and nothing is unsaved."""
    state = run.state
    if not state.worktree or state.open_turns:
        return
    if state.branch and outcome not in (Outcome.APPROVED, Outcome.UNLANDED):
        return
    with contextlib.suppress(FileNotFoundError):  # a `git switch` may have removed that folder
        if Path.cwd().is_relative_to(state.worktree):
            return
    # A checkout that cannot be looked into stays.
    with contextlib.suppress(MamError, OSError):
        _give_up_if_saved(run)


def _give_up_if_saved(run: Run) -> None:
    state = run.state
    assert run.workspace
    now = run.workspace.take()
    is_as_judged = state.round and run.without_outputs(now.tree) == state.round.tree
    saved = (
        [now.tree] if is_as_judged and (state.delivery.commit or not _has_changes(state)) else []
    )
    unsaved = Worktrees(run.repository).unsaved(state.id, saved, now=now)
    if unsaved:
        run.warn(f"The checkout {state.worktree} stays, for unsaved work: {listed(unsaved, 5)}")
    else:
        run.record(CheckoutRemoved())


def remove_if_given_up(run: Run, place: Place) -> None:
    if place.is_own and not run.state.worktree:
        Worktrees(run.repository).remove(run.state.id)


def _has_changes(state: RunState) -> bool:
    """Whether the run made any. Those of a review are the commit's."""
    assert state.start and state.round
    return bool(state.round.tree != state.start.tree)


def _start_on_new_branch(job: Job, worktrees: Worktrees, recipe: Recipe) -> Place:
    git = worktrees.git
    start = f"refs/heads/{job.land_on}" if job.land_on else "HEAD"
    if job.land_on and not git.resolve(start):
        raise MamError(f"There is no branch {job.land_on} any more. Start again from another.")
    # In one call, since the user may switch branches at any moment.
    commit, ref = git("rev-parse", start, "--symbolic-full-name", start, "--").split("\n")[:2]
    target = ref.removeprefix("refs/heads/") if ref != "HEAD" else None
    branch = job.options.branch or _branch_name(git, job.options.task or "", job.stored.id)
    checkout = worktrees.make(job.stored.id, commit, recipe, branch, must_be_new=True)
    return Place(checkout, True, branch, target)


def _branch_name(git: Git, task: str, run_id: str) -> str:
    headline = unicodedata.normalize("NFKD", task.strip().split("\n")[0]).lower()
    words = re.findall(r"[a-z0-9]+", headline.encode("ascii", "ignore").decode())
    slug = "-".join(words)
    if len(slug) > _LONGEST_SLUG:
        slug = slug[: _LONGEST_SLUG + 1].rpartition("-")[0]
    name = f"mam/{slug or 'run'}-{run_id[-4:]}"
    taken = git("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads/mam").split("\n")
    if "mam" in taken or name in taken:  # a branch `mam` leaves no room for `mam/...`
        return f"mam-{slug or 'run'}-{run_id}"
    return name


def _tell_left_behind(worktrees: Worktrees, name: str, ignore: Sequence[str], warn: Say) -> None:
    ignored = IgnorePatterns([*ignore, ".mam", "__pycache__"])
    paths = [path for path in worktrees.left_behind(name) if not ignored.matches(path)]
    paths = ticks.without_ticked_checklists(worktrees.git, paths)
    if paths:
        warn(f"Each worktree starts from HEAD, without your uncommitted changes in {listed(paths)}")


def _tell_of_missed_hook(checks: Sequence[str], checkout: Checkout, warn: Say) -> None:
    for check in checks:
        python = missed_hook.python_of(check, checkout)
        if python:
            warn(
                f"The check `{one_line(check, 80)}` may test your folder, not the run's checkout: "
                f"it runs {python} without the run's PYTHONPATH. Use a virtualenv's `python`, or "
                "keep that variable"
            )


def _commits_to_review(git: Git, head: str, base: str | None) -> tuple[str, str]:
    """Both are resolved in the user's checkout, since `HEAD` means another commit in ours."""
    commit = _commit_named(git, "--head", head)
    if base is None and git.is_ancestor(commit, "HEAD"):
        base = f"{head}^"
        if not git.resolve(base):
            raise MamError(f"--head '{one_line(head)}' has no parent to compare with. Give --base.")
    base = base or "HEAD"
    output = git.attempt("merge-base", _commit_named(git, "--base", base), commit)
    if output.status != 0:
        raise MamError(
            f"--base '{base}' shares no history with '{head}'. Give another, or fetch more."
        )
    fork = output.text.strip()
    if git.tree_of(fork) == git.tree_of(commit):
        raise MamError(f"There is nothing to review: '{head}' changes no file of {base}.")
    return commit, fork


def _commit_named(git: Git, flag: str, ref: str) -> str:
    commit = git.resolve(f"{ref}^{{commit}}")
    if commit:
        return commit
    branches = git("for-each-ref", "--format=%(refname:short)", "refs/heads", "refs/remotes")
    names = branches.split("\n")
    remote = [name for name in names if name.endswith(f"/{ref}")]
    hint = "`git branch -a` lists the branches."
    if ref and (remote or len(names) <= 8):
        hint = did_you_mean(remote[0] if remote else ref, names)
    raise MamError(f"{flag} '{one_line(ref)}' names no commit. {hint}")
