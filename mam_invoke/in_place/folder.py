"""Whose each file is, from the start of a run in the user's folder to its end.

Each look gives what has changed since the one before to the hands that the files were in.
"""

import os
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

from mam_invoke.git import trees
from mam_invoke.git.snapshots import Change, Snapshot
from mam_invoke.git.workspace import Workspace
from mam_invoke.in_place import edits, generated, ignored
from mam_invoke.in_place.edits import Edit
from mam_invoke.in_place.leftovers import Split
from mam_invoke.in_place.records import (
    END,
    STAGED,
    START,
    FolderRecord,
    FolderRecords,
    Hands,
    Unapproved,
)


class Harm(NamedTuple):
    """What has happened beside the run's change."""

    undone: list[str]  # the user's work, which `mam.restore --merge` brings back
    unstaged: list[str]
    gone: list[str]  # ignored, and with no copy
    withheld: list[str]
    made: list[str]


class Folder:
    def __init__(self, workspace: Workspace, run: str, record: FolderRecord) -> None:
        self.run, self.record = run, record
        self._workspace, self._records = workspace, FolderRecords(workspace)
        self.copies = self._records.copies(run, START)
        entry = self._records.entry(run)
        self.is_open = bool(entry and entry.is_open)
        self._opened_at = entry.opened_at if entry else time.time()
        if not record.last_tree:
            record.last_tree, record.last_head = record.tree, record.head

    @classmethod
    def recall(cls, workspace: Workspace, run: str) -> "Folder | None":
        record = FolderRecords(workspace).record(run)
        return cls(workspace, run, record) if record else None

    @classmethod
    def infer(cls, workspace: Workspace, run: str, head: str | None, tree: str) -> "Folder":
        """For a run that has no record, as much as its first snapshot tells."""
        if head and not workspace.snapshots.git.resolve(f"{head}^{{commit}}"):
            head = None  # git has dropped it, so every file may hold the user's work
        folder = cls(workspace, run, FolderRecord(head, tree, tree, workspace.changed(head, tree)))
        folder.is_open = True
        return folder

    @classmethod
    def begin(cls, workspace: Workspace, run: str, first: Snapshot, found: Split) -> None:
        top = workspace.top
        record = FolderRecord(
            first.head, first.tree, found.base, found.user_files(first), dict(first.only_staged),
            overlooked=ignored.stamps(top, workspace.overlooked()),
            withheld=set(first.exposed), told={f"withheld {path}" for path in first.exposed},
            changed=found.paths,
            committed={p for each in found.leftovers for p in each.paths & each.source.committed},
        )  # fmt: skip
        record.left_out = ignored.survey(top, first.left_out)
        record.last_stamps = record.left_out.files | record.overlooked
        if record.only_staged:
            staged = trees.edited(workspace.snapshots.git, first.tree, record.only_staged)
            workspace.keep(run, STAGED, staged)
        folder = cls(workspace, run, record)
        if earlier := cls.recall(workspace, run):
            folder._take_over_losses(earlier)
        folder.open()
        folder.withhold()

    def _take_over_losses(self, earlier: "Folder") -> None:
        """The run takes a new start, and still holds the last copy of what it had undone."""
        record, old = self.record, earlier.record
        record.unstaged = old.unstaged
        record.lost = old.lost.intersection(earlier.last_copies(record.tree))
        if record.lost:
            record.made |= old.made & record.lost
            stamps = old.left_out.files
            record.left_out.files.update({p: stamps[p] for p in record.lost & stamps.keys()})
            record.tree = self._workspace.with_paths_from(record.tree, old.tree, record.lost)
            self._keep(record.tree)

    def withhold(self) -> None:
        """From now on, snapshots leave out what was ignored at the start."""
        record, known = self.record, self.record.left_out
        files = known.files.keys() - record.overlooked.keys()
        self._workspace.withheld.update(files, known.folders, known.caches, record.withheld)

    def open(self) -> None:
        """Until `close`, the next run takes this one for killed."""
        record = self.record
        self.save()
        users = {*record.left_out.files, *record.overlooked} - record.made
        ignored.copy(self.copies, ignored.stamps(self._workspace.top, users))
        self.is_open, self._opened_at = True, time.time()
        self._records.enter(self.entry(is_open=True))

    def save(self) -> None:
        self._records.save(self.run, self.record)

    def look(self, now: Snapshot) -> set[str]:
        """Gives the files that have changed, and are no part of the run's change."""
        record, workspace = self.record, self._workspace
        if not self.is_open:
            record.hands = Hands.OTHERS
        paths = workspace.changed(record.last_tree, now.tree)
        commits = workspace.changed(record.last_head, now.head)
        replaced = {p for p, each in record.only_staged.items() if now.only_staged.get(p) != each}
        others = set()
        if record.hands is Hands.OTHERS:
            if paths:
                record.changed |= workspace.changed(record.base, record.last_tree)
            others = paths - record.changed
            self._give_to_user(now, others, commits)
        else:
            record.changed |= paths
            record.committed |= commits
            record.unstaged |= replaced
            record.outputs = (
                record.outputs | paths if record.hands is Hands.CHECKS else record.outputs - paths
            )
        record.only_staged = {p: e for p, e in record.only_staged.items() if p not in replaced}
        record.last_tree, record.last_head = now.tree, now.head
        self._look_at_left_out(now)
        self._look_for_losses(now)
        return others

    def harm(self) -> Harm:
        record, top = self.record, self._workspace.top
        uncopied = [path for path in record.left_out.files if not self.copies.has(path)]
        installed = [
            path for path in record.left_out.folders if not generated.is_build_folder(path)
        ]
        gone = [path for path in (*uncopied, *installed) if not os.path.lexists(top / path)]
        found = (record.lost, record.unstaged, gone, record.withheld, record.made - record.lost)
        return Harm(*map(sorted, found))

    def take_news(self, harm: Harm) -> Harm:
        """What the user has not been told yet. From now on it counts as told."""
        topics = {f"{name} {path}" for name, paths in harm._asdict().items() for path in paths}
        news, self.record.told = topics - self.record.told, topics
        fields = harm._asdict().items()
        return Harm(
            *([path for path in paths if f"{name} {path}" in news] for name, paths in fields)
        )

    def entry(self, findings: Sequence[dict[str, Any]] = (), is_open: bool = False) -> Unapproved:
        """What the run leaves in the folder, as of the last look."""
        record = self.record
        assert record.last_tree
        paths = self._workspace.changed(record.base, record.last_tree)
        return Unapproved(
            self.run, record.base, record.last_tree, record.last_head, self._opened_at, is_open,
            paths=paths, committed=record.committed & paths, user_files=record.user_files & paths,
            findings=list(findings),
        )  # fmt: skip

    def close(self, entry: Unapproved, labelled: Sequence[str | None] = ()) -> None:
        """Once the run has stopped. `labelled` are the trees that its rounds have kept."""
        if entry.paths and entry.tree not in labelled:
            self._workspace.keep(self.run, END, entry.tree)
        self._keep(entry.tree)
        self.save()
        self._records.keep_withheld(self._records.withheld() | self.record.withheld)
        self._records.enter(entry)
        self.is_open = False
        # A copy of an untouched file is only one more to guard.
        for path in filter(
            self.copies.is_same, {*self.record.left_out.files, *self.record.overlooked}
        ):
            self.copies.drop(path)

    def missing_edits(self, now: str) -> dict[str, float]:
        """The user's files that lack some of their edit, with the share of the worst hunk."""
        record = self.record
        users, present = Edit(record.head, record.tree), Edit(record.head, now)
        shares = edits.missing(self._workspace, users, present, record.user_files | record.lost)
        return {path: max(each) for path, each in shares.items() if any(each)}

    def missing_ignored(self) -> set[str]:
        """The user's ignored files that the run has deleted or overwritten."""
        record, top = self.record, self._workspace.top
        return {
            path
            for path in (*record.left_out.files, *record.overlooked)
            if path in record.made or path in record.lost or not os.path.lexists(top / path)
            if ignored.lacks_lines(top, self.copies, path)
        }

    def changes_to_ignored(self) -> list[Change]:
        """What the run has done to the files that snapshots leave out."""
        record, gone = self.record, self.harm().gone
        paths = sorted({*record.made, *self.missing_ignored(), *gone})
        is_new = (record.made - record.left_out.files.keys()).__contains__
        return [Change("A" if is_new(path) else "M", path, "", "") for path in paths]

    def last_copies(self, now: str) -> list[str]:
        """What the run undid, and the user has not got back."""
        missing = {*self.missing_edits(now), *self.missing_ignored()}
        return sorted(self.record.lost & missing | self.record.unstaged)

    def note_restored(self, label: str, paths: set[str]) -> None:
        """What the user does with their work once it is back is no loss of the run's making."""
        if label == START:
            self.record.lost -= paths
        elif label == STAGED:
            self.record.unstaged -= paths
        else:
            self.record.lost |= paths & self.record.user_files
        self.save()

    def _give_to_user(self, now: Snapshot, paths: set[str], commits: set[str]) -> None:
        record, workspace, uncommitted = self.record, self._workspace, set(now.uncommitted)
        # While the run goes on, it may be a reviewer that has thrown an edit of the user's away.
        wiped = (paths & record.user_files) - uncommitted - commits if self.is_open else set()
        if paths:
            record.base = workspace.with_paths_from(record.base, now.tree, paths)
            record.tree = workspace.with_paths_from(
                record.tree, now.tree, paths - wiped - record.lost
            )
            record.user_files = (record.user_files - paths) | (paths & uncommitted) | wiped
            self._keep(record.base, record.tree)
        if now.head != record.last_head:
            record.user_files -= commits - (uncommitted & workspace.changed(now.head, record.base))
            record.committed -= commits
            if not record.committed:  # or the creator's commits would pass for the user's
                record.head = now.head

    def _look_at_left_out(self, now: Snapshot) -> None:
        record, top, users = self.record, self._workspace.top, self.record.left_out
        found = ignored.survey(top, [*now.left_out, *record.overlooked])
        before = record.last_stamps if record.last_stamps is not None else users.files
        touched = {path for path, stamp in found.files.items() if before.get(path) != stamp}
        record.last_stamps, record.withheld = found.files, set(now.exposed)
        record.made.intersection_update(found.files)
        if record.hands is Hands.CREATOR:
            work = {path for path in touched if ignored.is_work(path, path not in users.files)}
            edited = work - record.outputs
            record.made.update(edited)
            record.made -= {path for path in touched if self.copies.is_same(path)}
        elif record.hands is Hands.CHECKS:
            record.outputs |= touched - record.made
        elif new := {p: found.files[p] for p in touched - record.made - users.files.keys()}:
            users.files.update(new)
            ignored.copy(self.copies, new)
            self.withhold()
        for path in users.files.keys() - found.files.keys() - record.lost:
            is_users_doing = not self.is_open or generated.is_by_product(path)
            if is_users_doing and not os.path.lexists(top / path):
                del users.files[path]
        if not self.is_open:
            users.folders = {path for path in users.folders if (top / path).exists()}

    def _look_for_losses(self, now: Snapshot) -> None:
        record, top = self.record, self._workspace.top
        shares = self.missing_edits(now.tree)
        # A formatter's version of the user's file, or a check's new report, undoes nothing.
        rewritten = record.outputs.intersection(now.uncommitted, shares)
        rewritten = {path for path in rewritten if os.path.lexists(top / path)}
        undone = {path for path, share in shares.items() if share > edits.MOST_REWORKED}
        lost = undone - rewritten | self.missing_ignored()
        record.lost = lost if self.is_open else lost & record.lost
        record.reworked = set(shares)

    def _keep(self, *kept: str) -> None:
        for tree in set(kept):
            self._workspace.keep(self.run, f"base/{tree}", tree)
