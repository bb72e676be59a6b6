"""Looking at what a run has done to files that are not its own, and knowing what is news."""

from collections.abc import Iterable, Sequence
from enum import Enum, auto
from typing import NamedTuple

from mam_invoke.git import trees
from mam_invoke.git.snapshots import Snapshot
from mam_invoke.in_place import committed_work, left_out, losses, spills, stashes
from mam_invoke.in_place.own_work import OwnWork

_TOLD = (
    "undone", "gone", "unstaged", "committed", "withheld", "made", "unstashed", "spilled",
    "orphaned",
)  # fmt: skip


class Author(Enum):
    """Who has been at work since the last look."""

    CREATOR = auto()
    BASELINE = auto()  # the checks, before any turn
    CHECKS = auto()
    OTHERS = auto()


class Observation(NamedTuple):
    """What the run has done so far to files that are not its own, or that snapshots leave out."""

    base: str  # without the user's work that is reverted, so that no diff shows it
    user_files: Sequence[str] = ()  # those that still hold some of the user's work
    undone: Sequence[str] = ()  # `mam.restore --merge` brings these back
    gone: Sequence[str] = ()  # nothing does
    unstaged: Sequence[str] = ()
    committed: Sequence[str] = ()
    withheld: Sequence[str] = ()
    made: Sequence[str] = ()  # made or edited by the creator, and left out
    by_baseline: Sequence[str] = ()  # the user's files that only checks have changed
    unstashed: Sequence[str] = ()  # the messages of stashes that were gone, and are stored again
    spilled: Sequence[str] = ()  # files that have got a copy of the user's work
    orphaned: Sequence[str] = ()  # the commit that the run began on, if no branch has it


class _InTree(NamedTuple):
    uncommitted: losses.Uncommitted
    base: str
    copies: list[str]


class _InCommits(NamedTuple):
    committed: list[str]
    orphaned: list[str]


class Observer:
    """It remembers what it found in each tree and commit, so make another when the start moves."""

    def __init__(self, own: OwnWork) -> None:
        self._own, self._git = own, own.git
        self._trees: dict[str, _InTree] = {}
        self._heads: dict[str | None, _InCommits] = {}

    def look(self, before: str, now: Snapshot, author: Author) -> Observation:
        """`before` is the tree of the last look."""
        own, record = self._own, self._own.record
        known = (set(record.made), set(record.outputs), set(record.lost), record.unstaged)
        if author is Author.CREATOR:
            record.made.update(own.new_left_out(now))
        elif author in (Author.BASELINE, Author.CHECKS):
            record.outputs.update(own.new_left_out(now))
            if own.keep_edits_of_checks(before, now.tree, only_layout=author is Author.CHECKS):
                self._trees.clear()
        uncommitted, base, copies = self._in_tree(now.tree)
        ignored = losses.of_ignored(own)
        record.unstaged = set(losses.of_staged(own, now.tree))
        record.made &= set(self._still_left_out(record.made, now))
        lost = {*uncommitted.undone, *ignored.undone}
        record.told -= {f"undone {path}" for path in record.lost - lost}  # it may happen again
        record.lost = lost
        withheld = sorted(record.withheld - record.known_withheld)
        if withheld or known != (record.made, record.outputs, record.lost, record.unstaged):
            own.save()
        spilled = sorted({*copies, *self._popped_into(now.tree)})
        user_files = [path for path in record.user_files if path not in uncommitted.reverted]
        user_files += sorted({*uncommitted.wiped, *spilled}.difference(record.user_files))
        committed, orphaned = self._in_commits(now.head)
        return Observation(
            base, user_files, sorted(record.lost), ignored.gone, sorted(record.unstaged),
            committed=[path for path in committed if path not in uncommitted.damaged],
            withheld=withheld, made=sorted({*record.made, *ignored.edited}),
            by_baseline=self._as_checks_left(now.tree),
            unstashed=[record.stashes[each] for each in record.unstashed if each in record.stashes],
            spilled=spilled, orphaned=orphaned,
        )  # fmt: skip

    def untold(self, seen: Observation) -> Observation:
        told = self._own.record.told
        news = {
            name: [path for path in getattr(seen, name) if _topic(seen, name, path) not in told]
            for name in _TOLD
        }
        return Observation(seen.base, by_baseline=seen.by_baseline, **news)

    def mark_told(self, news: Observation) -> None:
        entries = {_topic(news, name, path) for name in _TOLD for path in getattr(news, name)}
        if entries:
            self._own.record.told.update(entries)
            self._own.save()

    def _in_tree(self, tree: str) -> _InTree:
        own = self._own
        if tree not in self._trees:
            found = losses.of_uncommitted(own, tree)
            base = own.base_with(found.reverted)
            if base != own.record.base:
                own.snapshots.store.keep(own.run, f"base/{base}", base)
            self._trees[tree] = _InTree(found, base, spills.of_uncommitted(own, tree))
        return self._trees[tree]

    def _in_commits(self, head: str | None) -> _InCommits:
        if head not in self._heads:
            committed = list(committed_work.find(self._own, head))
            self._heads[head] = _InCommits(committed, self._orphaned(head))
        return self._heads[head]

    def _orphaned(self, head: str | None) -> list[str]:
        first = self._own.record.head
        if not (first and head) or first == head:
            return []
        unreached = ("rev-list", "-1", first, "--not", head, "--branches", "--remotes", "--tags")
        return self._git.attempt(*unreached).text.split()

    def _popped_into(self, tree: str) -> list[str]:
        own, record = self._own, self._own.record
        for stash in stashes.put_back(own.snapshots, record.stashes):
            record.unstashed[stash] = spills.of_stash(own, stash, tree)
            own.save()
        return [path for paths in record.unstashed.values() for path in paths]

    def _as_checks_left(self, tree: str) -> list[str]:
        record = self._own.record
        if not record.by_baseline:
            return []
        uncommitted, base, _ = self._in_tree(tree)
        still_users = record.by_baseline.keys() - uncommitted.reverted.keys()
        return sorted(still_users - trees.differences(self._git, base, tree).keys())

    def _still_left_out(self, paths: Iterable[str], now: Snapshot) -> Iterable[str]:
        outside = set(now.left_out)
        for path in paths:
            is_outside = path in outside or not outside.isdisjoint(left_out.folders_of(path))
            if is_outside and left_out.stamp(self._git.top / path):
                yield path


def _topic(seen: Observation, name: str, path: str) -> str:
    """What an agent does to a file that the checks have rewritten is news again."""
    if name == "undone" and path in seen.by_baseline:
        return f"rewritten {path}"
    return f"{name} {path}"
