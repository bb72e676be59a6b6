"""Whose changes are whose in a checkout, from the start of a run to its end."""

import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from mam_invoke.git import trees
from mam_invoke.git.snapshots import Snapshot, Snapshots
from mam_invoke.in_place import (
    committed_work,
    deaths,
    earlier_runs,
    leftovers,
    losses,
    pauses,
    records,
    secrets,
)
from mam_invoke.in_place.earlier_runs import History, Journaled, Late
from mam_invoke.in_place.ledger import Ledger, Unapproved, trees_exist
from mam_invoke.in_place.left_out import LeftOut
from mam_invoke.in_place.leftovers import Leftover
from mam_invoke.in_place.observing import Author, Observation, Observer
from mam_invoke.in_place.own_work import BASE, END, START, OwnWork, Record
from mam_invoke.in_place.private_files import PrivateFiles
from mam_invoke.in_place.records import Records
from mam_invoke.system import limits


class Share(Enum):
    """How much of what changed while the run was stopped stays out of its change."""

    NOTHING = auto()
    COMMITS = auto()  # the files are as they were approved
    OTHER_FILES = auto()  # than those that the run has changed
    ALL = auto()


class Beginning(NamedTuple):
    first: Snapshot
    base: str  # the first tree without the leftovers
    user_files: Sequence[str] = ()
    leftovers: Sequence[Leftover] = ()
    overlooked: Sequence[str] = ()
    origin: str | None = None


class Resumption(NamedTuple):
    is_new_start: bool  # the user has worked on since, and `head` and `base` have that
    head: str | None
    base: str
    user_files: Sequence[str]
    taken: Sequence[str] = ()  # the files that the user changed meanwhile


class LeftOutChanges(NamedTuple):
    added: Sequence[str] = ()
    changed: Sequence[str] = ()
    copies: Path = Path()  # where the changed ones are kept as they were


class GitOwnership:
    """For one run: `base.Ownership` says what each step is for."""

    _own: OwnWork
    _entry: Unapproved
    _observer: Observer

    def __init__(self, snapshots: Snapshots, run: str) -> None:
        self._snapshots, self._git, self._run = snapshots, snapshots.git, run
        self._records = Records(snapshots)
        self._ledger = Ledger(self._records)

    def examine(self, history: History | None) -> Beginning:
        """How the files stand. Nothing is stored for this run yet, so it may still be refused."""
        if history:
            earlier_runs.close_open(self._snapshots, history)
        withheld = earlier_runs.still_withheld(self._snapshots)
        copies = self._records.copies(self._run, START)
        self._snapshots.private = PrivateFiles(self._git, LeftOut(), copies, withheld)
        first = self._snapshots.take()
        split = leftovers.split(self._git, self._ledger.newest_first(), first)
        overlooked = self._snapshots.overlooked()
        return Beginning(
            first, split.base, split.user_files, split.leftovers, overlooked, split.origin
        )

    def begin(self, beginning: Beginning) -> None:
        first = beginning.first
        self._snapshots.store.keep(self._run, START, first.tree)
        if beginning.base != first.tree:
            self._snapshots.store.keep(self._run, BASE, beginning.base)
        record = Record(first.head, first.tree, beginning.base, list(beginning.user_files))
        record.approved = earlier_runs.as_approved(self._snapshots, first.tree, record.user_files)
        record.origin = beginning.origin
        if record.origin:
            self._snapshots.store.keep(self._run, f"base/{record.origin}", record.origin)
        record.only_staged = dict(first.only_staged)
        if self._snapshots.private:
            record.withheld = self._snapshots.private.withheld
        record.known_withheld = set(record.withheld)
        for leftover in beginning.leftovers:
            record.made.update(leftover.source.made)
        doubtful = {path for leftover in beginning.leftovers for path in leftover.doubtful}
        left = trees.differences(self._git, record.base, record.tree) if doubtful else {}
        record.doubtful = {path: edit for path, edit in left.items() if path in doubtful}
        self._own = OwnWork(self._snapshots, self._run, record)
        self._own.guard_commits(committed_work.still_in(self._snapshots, first.head, record.base))
        self._observer = Observer(self._own)
        self._own.keep_first(first, beginning.overlooked)
        self._entry = self._new_entry(is_open=True)
        for leftover in beginning.leftovers:
            self._entry.committed += set(leftover.paths) & set(leftover.source.committed)
        self._ledger.put(self._entry)

    def attach(self, head: str | None, tree: str) -> None:
        """`head` and `tree` are those of the run's start."""
        recalled = OwnWork.recall(self._snapshots, self._run)
        self._own = recalled or OwnWork.infer(self._snapshots, self._run, head, tree)
        self._own.guard()
        self._observer = Observer(self._own)
        self._entry = self._ledger.get(self._run) or self._new_entry(is_open=False)

    def watching_for_death(self) -> AbstractContextManager[None]:
        return deaths.watching(self._records.killed(self._run))

    def tell_late_news(self, tell: Callable[[Late], None]) -> None:
        news = records.read(self._records.late_news)
        if news:
            for fields in news:
                tell(Late(*fields))
            self._records.late_news.unlink()

    def resume(self, now: Snapshot, users_share: Share, only_reviewers_went_on: bool) -> Resumption:
        record, entry = self._own.record, self._entry
        changed: list[str] | None = None
        has_other_files = not entry.is_open and entry.paths and entry.tree != now.tree
        if has_other_files and trees_exist(self._git, entry):
            for tree in (entry.base, entry.tree):
                self._snapshots.store.keep(self._run, f"base/{tree}", tree)
            self._ledger.remember_stop(self._git, entry, now.tree)
        if only_reviewers_went_on or not entry.is_open:
            # Nothing of the run was editing meanwhile, so whatever is new is the user's.
            if users_share is not Share.NOTHING:
                changed = pauses.changed_meanwhile(self._own, entry, now)
            if changed is not None and users_share is Share.ALL:
                pauses.take_all(self._own, entry, now, changed)
            elif changed is not None and users_share is Share.COMMITS:
                pauses.take_commits(self._own, entry, now)
                changed = []
            elif changed is not None:
                changed = pauses.take_other_files(self._own, entry, now, changed)
            if changed is not None:
                in_commits = committed_work.still_in(self._snapshots, now.head, record.base)
                self._own.guard_commits(in_commits)
                self._observer = Observer(self._own)
            self.adopt_left_out(now)
            entry.is_open, entry.opened_at = True, time.time()
            self._ledger.put(entry)
        return Resumption(
            changed is not None, record.head, record.base, record.user_files, changed or ()
        )

    def move_onto(self, head: str, tree: str) -> None:
        record, entry = self._own.record, self._entry
        record.head = entry.head = entry.last_head = head
        record.tree = record.base = entry.base = entry.tree = tree
        record.user_files, entry.user_files, record.by_baseline = [], [], {}
        self._snapshots.store.keep(self._run, START, tree)
        self._observer = Observer(self._own)
        self._own.save()
        self._own.guard()
        self._ledger.put(entry)

    def adopt_left_out(self, now: Snapshot) -> None:
        self._own.keep_left_out(now)
        self._own.guard()

    def look(self, now: Snapshot, author: Author) -> Observation:
        entry = self._entry
        seen = self._observer.look(entry.tree, now, author)
        if (entry.base, entry.tree, entry.last_head) != (seen.base, now.tree, now.head):
            entry.base, entry.tree, entry.last_head = seen.base, now.tree, now.head
            entry.user_files = list(seen.user_files)
            self._ledger.put(entry)
        return seen

    def untold(self, seen: Observation) -> Observation:
        return self._observer.untold(seen)

    def mark_told(self, news: Observation) -> None:
        self._observer.mark_told(news)

    def leaks(self, base: str, tree: str) -> dict[str, str]:
        private = self._snapshots.private
        return secrets.leaks(self._git, private.known_secrets, base, tree) if private else {}

    def check_outputs(self) -> set[str]:
        return self._own.check_outputs()

    def left_out_changes(self) -> LeftOutChanges:
        ignored = losses.of_ignored(self._own)
        changed = [*ignored.undone, *ignored.gone, *ignored.edited]
        return LeftOutChanges(sorted(self._own.record.made), changed, self._own.copies.folder)

    def end(self, journaled: Journaled) -> None:
        record, entry = self._own.record, self._entry
        if journaled.approved is None and entry.tree not in (record.tree, *journaled.kept_trees):
            self._snapshots.store.keep(self._run, END, entry.tree)
        record.outputs.update(journaled.check_outputs)
        if record.outputs:
            outputs = [*(records.read(self._records.check_outputs) or ()), *sorted(record.outputs)]
            latest = list(dict.fromkeys(reversed(outputs)))[: limits.WATCHED_FILES]
            records.write(self._records.check_outputs, latest[::-1])
        record.last_tree, record.last_head = entry.tree, entry.last_head
        self._own.save()
        if not journaled.turn_ends_by:
            earlier_runs.close(self._own, entry, journaled)

    def forget(self, despite_losses: bool) -> bool:
        record = self._own.record
        if (record.lost or record.unstaged) and not despite_losses:
            return False
        self._snapshots.store.forget([self._run])
        self._records.forget(self._run)
        return True

    def _new_entry(self, is_open: bool) -> Unapproved:
        record = self._own.record
        tree, head = record.tree, record.head
        if record.last_tree:
            tree, head = record.last_tree, record.last_head
        return Unapproved(
            self._run, record.base, record.head, tree, head, origin=record.origin,
            opened_at=time.time(), is_open=is_open, user_files=list(record.user_files),
            doubtful=list(record.doubtful),
        )  # fmt: skip
