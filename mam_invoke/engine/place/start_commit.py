"""The commit that a run with --worktree or --head starts from, and the branch that it gets."""

import re
import unicodedata

from mam_invoke.git import fork_points
from mam_invoke.git.command import Git
from mam_invoke.system import keys
from mam_invoke.system.errors import MamError
from mam_invoke.system.text import one_line

_LONGEST_SLUG = 40


def to_build_on(git: Git, land_on: str | None) -> tuple[str, str | None]:
    """The commit, and the branch that it is the tip of."""
    start = f"refs/heads/{land_on}" if land_on else "HEAD"
    if land_on and not git.resolve(start):
        raise MamError(f"There is no branch {land_on} any more. Start again from another.")
    # In one call, since the user may switch branches at any moment.
    commit, ref = git("rev-parse", start, "--symbolic-full-name", start, "--").split("\n")[:2]
    return commit, ref.removeprefix("refs/heads/") if ref != "HEAD" else None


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
