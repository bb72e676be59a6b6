"""The user's uncommitted work in a run's copy of their files, where `git reset` can undo it.

That is a part of the change like any other, and would be merged into their files.
"""

from mam_invoke.engine.run import Run
from mam_invoke.engine.user_work import notes
from mam_invoke.git.workspace import Workspace
from mam_invoke.in_place import edits
from mam_invoke.in_place.edits import Edit
from mam_invoke.in_place.folder import Folder, Harm
from mam_invoke.in_place.records import BASE, START
from mam_invoke.journal.events.places import OwnWorkSeen
from mam_invoke.journal.words import Place


def tell_agents(run: Run, built: str, checked: str) -> None:
    """No diff shows that the lines which it removes are in no commit."""
    state = run.state
    if state.place is not Place.COPY or not state.base:
        return
    undone = _undone(run, checked)
    if undone:
        undone -= _only_reformatted(run, built, checked)
    said = [notes.undone_in_checkout(undone)] if undone else []
    if undone != set(state.undone):
        users, paths = tuple(state.user_files), tuple(sorted(undone))
        run.record(OwnWorkSeen(base=state.base, user_files=users, notes=tuple(said), undone=paths))


def keep_last_copy(run: Run) -> None:
    """Just before the merge, so that no kill lets it go untold."""
    state, undone = run.state, set(run.state.undone)
    if not (undone and state.start and (users := run.users_workspace())):
        return
    tree, lost = state.start.tree, set[str]()
    if earlier := Folder.recall(users, state.id):  # a follow-up
        lost = earlier.record.lost
        tree = users.with_paths_from(tree, earlier.record.tree, lost - undone)
    users.keep(state.id, f"base/{tree}", tree)
    folder = Folder.infer(users, state.id, state.start.head, tree)
    folder.record.lost = lost | undone
    folder.save()
    harm = Harm(sorted(undone), [], [], [], [])
    for warning in notes.for_user(harm, state.id, users.top, "by the approved change"):
        run.warn(warning)


def _undone(run: Run, tree: str) -> set[str]:
    start, workspace = run.state.start, run.workspace
    if not start or run.state.review_only:
        return set()
    if run.state.began_as_review:  # to rework them is the task, so only a whole file counts
        return workspace.changed(start.head, start.tree) - workspace.changed(start.head, tree)
    users, later = Edit(start.head, start.tree), Edit(start.head, tree)
    shares = edits.missing(workspace, users, later, workspace.changed(*users))
    undone = {path for path, each in shares.items() if max(each, default=0) > edits.MOST_REWORKED}
    return undone and undone - _leftovers(run, workspace)


def _only_reformatted(run: Run, built: str, checked: str) -> set[str]:
    """The files that still have an edit, and lost none in a turn of the creator's."""
    state, workspace = run.state, run.workspace
    assert state.start
    head = workspace.snapshots.git.tree_of(state.start.head)
    edited = {change.path for change in run.changes(head, checked) if change.status != "D"}
    before = state.rounds[-2].tree if len(state.rounds) > 1 else None
    by_creator = {*state.undone, *run.changed_paths(before or state.start.tree, built)}
    return edited - (by_creator & _undone(run, built))


def _leftovers(run: Run, workspace: Workspace) -> set[str]:
    """The files that hold only what an earlier run left unapproved."""
    kept = workspace.snapshots.store.kept(run.state.id)
    paths = workspace.changed(kept[BASE], kept[START]) if BASE in kept else set()
    return paths.difference(run.state.user_files)
