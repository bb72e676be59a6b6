"""A round that `mam.restore` has merged into the user's files: their later edits build on it."""

from collections.abc import Collection

from mam_invoke.engine.run import Run
from mam_invoke.git.snapshots import Snapshot
from mam_invoke.git.workspace import Workspace
from mam_invoke.system.text import listed


def note(
    users: Workspace, run: str, ancestor: str, tree: str, paths: Collection[str], before: str
) -> None:
    """These files of a round's `tree` have been merged into `before`."""
    store = users.snapshots.store
    given, over = (store.find(run, label) for label in _labels(ancestor))
    if given and over and not _still_there(users, ancestor, given, [over], before):
        given = over = None
    kept = (users.with_paths_from(given or ancestor, tree, paths), over or before)
    for label, each in zip(_labels(ancestor), kept, strict=True):
        store.keep(run, label, each)


def shared_with_user(run: Run, ancestor: str, now: Snapshot) -> str:
    """The last tree that both the checkout and the user's files had.

    To put every restored file back undoes the restore. To put some back is a fix by hand.
    """
    given, over = (run.store.find(run.state.id, label) for label in _labels(ancestor))
    if not (given and over):
        return ancestor
    there = _still_there(run.workspace, ancestor, given, [over, run.start.head], now.tree)
    if not there:
        return ancestor
    if gone := run.workspace.changed(ancestor, given) - there:
        run.warn(
            f"The change no longer has {listed(sorted(gone))}, which you took out after the restore"
        )
    return given


def _still_there(
    workspace: Workspace, ancestor: str, given: str, others: list[str | None], now: str
) -> set[str]:
    """The restored files that are like none of their versions without the change."""
    paths = workspace.changed(ancestor, given)
    for each in (ancestor, *others):
        paths &= workspace.changed(each, now)
    return paths


def _labels(ancestor: str) -> tuple[str, str]:
    """They count only while the run starts from that tree."""
    return f"restored/{ancestor}", f"restored/over-{ancestor}"
