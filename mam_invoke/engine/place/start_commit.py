"""The commit that a run with --worktree or --head starts from, and the branch that it gets."""

import re
import unicodedata
from typing import NamedTuple

from mam_invoke.engine.job import Job
from mam_invoke.git import fork_points
from mam_invoke.git.command import Git
from mam_invoke.system import keys
from mam_invoke.system.errors import MamError
from mam_invoke.system.text import one_line

_LONGEST_SLUG = 40


class NewBranch(NamedTuple):
    name: str
    commit: str
    target: str | None  # the branch that the user was on


def new_branch(git: Git, job: Job) -> NewBranch:
    """It is not made yet."""
    start = f"refs/heads/{job.land_on}" if job.land_on else "HEAD"
    if job.land_on and not git.resolve(start):
        raise MamError(f"There is no branch {job.land_on} any more. Start again from another.")
    # In one call, since the user may switch branches at any moment.
    commit, ref = git("rev-parse", start, "--symbolic-full-name", start, "--").split("\n")[:2]
    target = ref.removeprefix("refs/heads/") if ref != "HEAD" else None
    name = job.options.branch or branch_name(git, job.options.task or "", job.stored.id)
    return NewBranch(name, commit, target)


def to_review(git: Git, head: str, base: str | None) -> tuple[str, str]:
    """The commit to judge, and the one to compare it with.

    Both are resolved in the user's checkout, since `HEAD` means another commit in ours.
    """
    commit = fork_points.commit_named(git, "--head", head)
    if base is None and git.is_ancestor(commit, "HEAD"):
        base = f"{head}^"
        if not git.resolve(base):
            hint = fork_points.shallow_hint(git) or "Give --base."
            raise MamError(f"--head '{one_line(head)}' has no parent to compare with. {hint}")
    base = base or "HEAD"
    fork = fork_points.fork_point(git, base, commit)
    if git.tree_of(fork) == git.tree_of(commit):
        raise MamError(f"There is nothing to review: '{head}' changes no file of {base}.")
    return commit, fork


def branch_name(git: Git, task: str, run_id: str) -> str:
    headline = unicodedata.normalize("NFKD", keys.masked(task).strip().split("\n")[0]).lower()
    words = re.findall(r"[a-z0-9]+", headline.encode("ascii", "ignore").decode())
    slug = "-".join(words)
    if len(slug) > _LONGEST_SLUG:
        slug = slug[: _LONGEST_SLUG + 1].rpartition("-")[0]
    name = f"mam/{slug or 'run'}-{run_id[-4:]}"
    taken = git("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads/mam").split("\n")
    if "mam" in taken or name in taken:  # a branch `mam` leaves no room for `mam/...`
        return f"mam-{slug or 'run'}-{run_id}"
    return name
