"""What the user does while a run is stopped is theirs, and becomes part of the run's start."""

from collections.abc import Collection, Iterable

from mam_invoke.git import trees
from mam_invoke.git.snapshots import Snapshot
from mam_invoke.in_place import leftovers, losses
from mam_invoke.in_place.ledger import Unapproved, trees_exist
from mam_invoke.in_place.own_work import OwnWork


def changed_meanwhile(own: OwnWork, entry: Unapproved, now: Snapshot) -> list[str] | None:
    """None if there is nothing new, not even a commit, or if it is not known how the run ended."""
    if not own.record.last_tree or (entry.tree, entry.last_head) == (now.tree, now.head):
        return None
    if not trees_exist(own.git, entry):
        return None
    return list(trees.differences(own.git, entry.tree, now.tree))


def take_other_files(
    own: OwnWork, entry: Unapproved, now: Snapshot, changed: Collection[str]
) -> list[str]:
    """An edit to one of the run's own files is a fix by hand, and joins it. Returns the others."""
    record = own.record
    _leave_reverted_out(own, entry)
    runs_files = trees.differences(own.git, entry.base, entry.tree)
    lost = _still_lost(own, now)
    others = [path for path in changed if path not in runs_files and path not in lost]
    record.tree = _with_files_of(own, record.tree, now.tree, others)
    record.base = _with_files_of(own, record.base, now.tree, others)
    user_files = set(record.user_files).difference(others)
    record.user_files = sorted(user_files.union(set(others).intersection(now.uncommitted)))
    if now.head != entry.last_head:
        still_theirs = {*now.uncommitted, *lost, *runs_files}
        record.user_files = [path for path in record.user_files if path in still_theirs]
        record.head, record.origin = now.head, None
    _start_again(own, entry, now, others)
    return others


def take_commits(own: OwnWork, entry: Unapproved, now: Snapshot) -> None:
    """Work that the user has committed is no longer in the way of the run's commit."""
    record = own.record
    lost = _still_lost(own, now)
    record.user_files = sorted({*lost, *_still_uncommitted(own, now)})
    record.head, record.origin = now.head, None
    _start_again(own, entry, now, ())


def take_all(own: OwnWork, entry: Unapproved, now: Snapshot, changed: Collection[str]) -> None:
    """For one more change to a finished run: the start is the files now, without the run's work."""
    record = own.record
    _leave_reverted_out(own, entry)
    leftovers.list_changes(own.git, entry)
    split = leftovers.split(own.git, [entry], now)
    # Work that is still lost stays in the start, from where it can be brought back.
    lost = _still_lost(own, now)
    record.tree = _with_files_of(own, now.tree, record.tree, lost)
    record.base = _with_files_of(own, split.base, record.base, lost)
    record.head, record.user_files = now.head, sorted({*split.user_files, *lost})
    record.origin = split.origin
    _start_again(own, entry, now, set(changed).difference(lost))


def _leave_reverted_out(own: OwnWork, entry: Unapproved) -> None:
    reverted = losses.of_uncommitted(own, entry.tree).reverted
    entry.base = own.base_with(reverted)
    entry.user_files = [path for path in own.record.user_files if path not in reverted]


def _still_uncommitted(own: OwnWork, now: Snapshot) -> set[str]:
    """The files that hold more than the run's lines on top of HEAD."""
    unlike_head = trees.differences(own.git, now.head, own.record.base)
    return unlike_head.keys() & set(now.uncommitted) | now.only_staged.keys()


def _still_lost(own: OwnWork, now: Snapshot) -> list[str]:
    lost = own.record.lost.difference(_edited_since_baseline(own, now))
    return [path for path in losses.of_uncommitted(own, now.tree).undone if path in lost]


def _edited_since_baseline(own: OwnWork, now: Snapshot) -> set[str]:
    """The user has worked on from what the checks made of these."""
    record = own.record
    if not record.by_baseline:
        return set()
    by_run = trees.differences(own.git, own.base_with({}), record.last_tree)
    by_user = trees.differences(own.git, record.last_tree, now.tree)
    return record.by_baseline.keys() & by_user.keys() - by_run.keys()


def _start_again(own: OwnWork, entry: Unapproved, now: Snapshot, taken: Iterable[str]) -> None:
    record = own.record
    for path in taken:
        own.copies.drop(path)
        record.lost.discard(path)
        record.by_baseline.pop(path, None)
        record.doubtful.pop(path, None)
        record.told.discard(f"undone {path}")
    entry.origin = record.origin
    for tree in {record.tree, record.base, record.origin or record.base}:
        own.snapshots.store.keep(own.run, f"base/{tree}", tree)
    entry.base, entry.head, entry.user_files = record.base, record.head, list(record.user_files)
    entry.tree, entry.last_head = now.tree, now.head


def _with_files_of(own: OwnWork, tree: str, source: str, paths: Collection[str]) -> str:
    changes = trees.differences(own.git, tree, source) if paths else {}
    return trees.edited(own.git, tree, {p: changes[p].new for p in paths if p in changes})
