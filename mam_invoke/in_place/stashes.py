"""What `git stash` has put away. It may come back at any time, or be dropped for good."""

from collections.abc import Mapping

from mam_invoke.git import trees
from mam_invoke.git.command import Git
from mam_invoke.git.snapshots import Snapshots
from mam_invoke.git.trees import Difference


def listing(snapshots: Snapshots) -> dict[str, str]:
    """The message of each by its commit, newest first."""
    signs = ("logs/refs/stash", "reftable", "commondir")
    if not any((snapshots.git_folder / name).exists() for name in signs):
        return {}  # the usual case, without a call
    lines = snapshots.git("stash", "list", "--format=%H %gs").split("\n")
    return {commit: text for commit, _, text in (line.partition(" ") for line in lines if line)}


def put_back(snapshots: Snapshots, known: Mapping[str, str]) -> list[str]:
    """Store those again that were popped or dropped, since the next `git gc` may delete them."""
    present = listing(snapshots) if known else {}
    missing = [commit for commit in reversed(list(known)) if commit not in present]
    store = ("stash", "store", "--quiet", "--message")
    return [
        each for each in missing if snapshots.git.attempt(*store, known[each], each).status == 0
    ]


def changes(git: Git, stash: str) -> dict[str, Difference]:
    """With its untracked files."""
    head, _, *untracked = git("rev-parse", f"{stash}^@").split()
    found = trees.differences(git, head, stash)
    for commit in untracked:
        found.update(trees.differences(git, None, commit))
    return found


def changes_since(git: Git, since: float) -> dict[str, Difference]:
    """Of the stashes made since then. For each file, that of the newest."""
    found: dict[str, Difference] = {}
    for line in reversed(git("stash", "list", "--format=%ct %H").splitlines()):
        made_at, stash = line.split()
        if int(made_at) >= int(since):
            found.update(changes(git, stash))
    return found
