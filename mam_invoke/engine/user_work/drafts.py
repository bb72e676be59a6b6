"""The user's uncommitted work in a run's copy of their files, where `git reset` can undo it.

That is a part of the change like any other, and would be merged into their files.
"""

from mam_invoke.engine.run import Run
from mam_invoke.engine.user_work import notes
from mam_invoke.git import copies
from mam_invoke.git.snapshots import Snapshot
from mam_invoke.in_place import edits, ignored, leftovers
from mam_invoke.in_place.edits import Edit
from mam_invoke.in_place.folder import Folder, Harm
from mam_invoke.in_place.records import FolderRecords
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
    state, users = run.state, run.users_workspace()
    assert users
    changed = users.changed(state.delivery.merged or run.start.tree, run.round.tree)
    stripped = copies.stripped(users.snapshots, changed)
    undone = {*state.undone, *stripped}
    reworked = undone.union(_missing(run, str(run.round.tree)))
    if not reworked:
        return
    earlier = Folder.recall(users, state.id)  # of a follow-up
    tree, lost = run.start.tree, earlier.record.lost if earlier else set()
    if earlier:
        kept = (lost - undone) | (earlier.record.reworked - reworked)
        tree = users.with_paths_from(tree, earlier.record.tree, kept)
        reworked |= kept
    users.keep(state.id, f"base/{tree}", tree)
    folder = Folder.infer(users, state.id, run.start.head, tree)
    folder.record.lost, folder.record.reworked = lost | undone, reworked
    folder.record.overlooked = earlier.record.overlooked if earlier else {}
    folder.record.overlooked |= ignored.stamps(users.top, stripped)
    folder.save()
    for path in stripped:
        folder.copies.add(path)
    harm = Harm(sorted(undone), [], [], [], [])
    for warning in notes.for_user(harm, state.id, users.top, "by the approved change"):
        run.warn(warning)


def _undone(run: Run, tree: str) -> set[str]:
    start, workspace = run.start, run.workspace
    if run.state.began_as_review and not run.state.review_only:
        # To rework them is the task, so only a whole file counts.
        return workspace.changed(start.head, start.tree) - workspace.changed(start.head, tree)
    return {path for path, share in _missing(run, tree).items() if share > edits.MOST_REWORKED}


def _missing(run: Run, tree: str) -> dict[str, float]:
    """The user's files that lack some of their edit, with the share of the worst hunk."""
    if run.state.review_only:
        return {}
    start, workspace = run.start, run.workspace
    users, later = Edit(start.head, start.tree), Edit(start.head, tree)
    drafts = workspace.changed(*users)
    shares = edits.missing(workspace, users, later, drafts)
    worst = {path: max(each) for path, each in shares.items() if any(each)}
    unapproved = _leftovers(run, drafts) if worst else set()
    return {path: share for path, share in worst.items() if path not in unapproved}


def _only_reformatted(run: Run, built: str, checked: str) -> set[str]:
    """The files that still have an edit, and lost none in a turn of the creator's."""
    state = run.state
    head = run.git.tree_of(run.start.head)
    edited = {change.path for change in run.changes(head, checked) if change.status != "D"}
    last_round = state.rounds[-2].tree if len(state.rounds) > 1 else None
    by_creator = set(state.undone)
    # The user's newer files may have come in since that round, before the turn or after it.
    for before in (last_round or run.start.tree, state.files):
        by_creator.update(run.changed_paths(before, built))
    return edited - (by_creator & _undone(run, built))


def _leftovers(run: Run, drafts: set[str]) -> set[str]:
    """The files that hold only what a run left unapproved, or what was restored from one."""
    users, start = run.users_workspace(), run.start
    assert users
    files = Snapshot(start.tree, start.head, start.branch, [], [], sorted(drafts))
    split = leftovers.split(users, FolderRecords(users).ledger(), files)
    return split.paths - split.doubtful
