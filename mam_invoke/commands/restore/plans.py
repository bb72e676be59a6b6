"""The trees that a restore merges into the user's files as they are."""

from collections.abc import Callable
from typing import NamedTuple

from mam_invoke.git.workspace import Workspace
from mam_invoke.in_place.folder import Folder
from mam_invoke.landing import merges
from mam_invoke.system.errors import MamError
from mam_invoke.system.text import listed


class Recovery(NamedTuple):
    tree: str  # the files now, with the user's work back in them
    whole: set[str]  # these come back exactly as they were
    replaced: list[str]  # in these, later lines give way to the user's


def with_own_work(
    workspace: Workspace, folder: Folder, is_wanted: Callable[[str], bool]
) -> Recovery:
    git, record, now = workspace.snapshots.git, folder.record, workspace.take().tree
    paths = set(filter(is_wanted, folder.missing_edits(now)))
    ignored = set(filter(is_wanted, folder.missing_ignored()))
    present = {path for path in paths | ignored if (workspace.top / path).is_file()}
    mixed = paths & present & workspace.changed(record.head, now)
    tree, replaced = workspace.with_paths_from(now, record.tree, paths - mixed), []
    if mixed:
        head = git.tree_of(record.head)
        sides = (workspace.with_paths_from(head, each, mixed) for each in (now, record.tree))
        ours, users = sides
        merge = merges.merge(git, head, ours, users)
        replaced = merge.conflicts
        if replaced:
            merge = merges.merge(git, head, ours, users, "--theirs")
        merged = workspace.with_paths_from(merge.tree, users, merge.conflicts)
        tree = workspace.with_paths_from(tree, merged, mixed)
    whole = (paths - workspace.changed(record.tree, tree)) | ignored
    return Recovery(tree, whole, sorted({*replaced, *(ignored & present)}))


def with_change(workspace: Workspace, ancestor: str, tree: str, source: str) -> str:
    """The user's files with the change that a run made in its checkout."""
    git = workspace.snapshots.git
    if marked := merges.with_markers(git, ancestor, tree):
        raise MamError(
            f"In {source}, a conflict in {listed(marked)} is not resolved, so nothing was changed. "
            "Restore an earlier round, or name the other files with --path."
        )
    merge = merges.merge(git, ancestor, workspace.take().tree, tree)
    if merge.conflicts:
        raise MamError(
            f"Your files conflict with {source} in {listed(merge.conflicts)}, so nothing was "
            "changed. Put your edits there aside, or name the other files with --path."
        )
    return merge.tree
