"""What `git stash` has put away. It may come back at any time."""

from mam_invoke.workspace import trees
from mam_invoke.workspace.git import Git


def paths_since(git: Git, since: float) -> set[str]:
    """The files that are changed in the stashes made since then."""
    paths: set[str] = set()
    for line in git("stash", "list", "--format=%ct %H %P").splitlines():
        made_at, stash, head, *index_and_untracked = line.split()
        if int(made_at) >= int(since):
            paths.update(trees.differences(git, head, stash))
            for untracked in index_and_untracked[1:]:
                paths.update(trees.paths_of(git, untracked))
    return paths
