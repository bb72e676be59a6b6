"""Deleting the branches that runs have left, once they hold nothing that is not landed."""

import re
from collections.abc import Collection

from mam_invoke.git.command import Git
from mam_invoke.git.repository import Repository
from mam_invoke.journal.store import Store
from mam_invoke.landing import merges
from mam_invoke.system.text import Say, listed

# The two forms that engine/place/start_commit.py gives. A name of the user's choice stays.
_OUR_NAME = r"mam/[a-z0-9-]+-[0-9a-f]{4}|mam-[a-z0-9-]+-\d{8}-\d{6}-[0-9a-f]{4}"


def prune(repository: Repository, pruned: Collection[str], dry: bool, warn: Say) -> list[str]:
    """The names of those that are gone. The branch of a run that is not `pruned` stays."""
    if not repository.top:
        return []
    git = Git(repository.top)
    tip = git.resolve("HEAD")
    if not tip:
        return []
    gone, kept = [], []
    for name, commit in _without_run(git, Store(repository.folder), pruned).items():
        if not _has_landed(git, commit, tip):
            kept.append(name)
        elif dry or git.attempt("update-ref", "-d", f"refs/heads/{name}", commit).status == 0:
            gone.append(name)
    if kept:
        warn(
            f"These branches stay, since {git.branch() or 'HEAD'} lacks their commits: "
            f"{listed(kept)}. To give one up: git branch -D NAME"
        )
    return gone


def _without_run(git: Git, store: Store, pruned: Collection[str]) -> dict[str, str]:
    """The commit of each branch of ours that no run and no checkout has."""
    fields = "%(refname:lstrip=2) %(objectname) %(if)%(worktreepath)%(then)used%(end)"
    ours = ("refs/heads/mam/", "refs/heads/mam-*")
    listing = git("for-each-ref", f"--format={fields}", *ours).splitlines()
    needed = {run.id[-4:] for run in store.newest_first() if run.id not in pruned}
    return {
        name: commit
        for name, commit, used in (line.split(" ") for line in listing)
        if re.fullmatch(_OUR_NAME, name) and not used and name[-4:] not in needed
    }


def _has_landed(git: Git, commit: str, tip: str) -> bool:
    fork = git.attempt("merge-base", commit, tip).text.strip()
    return bool(fork and merges.progress(git, fork, commit, tip).landed_as)
