"""The user's own work as a run found it: uncommitted, staged, untracked and ignored."""

import contextlib
import math
import os
import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from mam_invoke.git import ticks, trees
from mam_invoke.git.folders import maker_of
from mam_invoke.git.snapshots import Snapshot, Snapshots
from mam_invoke.git.trees import Difference, Entry
from mam_invoke.in_place import generated, left_out, line_edits, records, stashes
from mam_invoke.in_place.left_out import LeftOut, Stamp
from mam_invoke.in_place.private_files import PrivateFiles
from mam_invoke.in_place.records import Records
from mam_invoke.system import limits
from mam_invoke.system.errors import MamError

# Labels of snapshots.
BASE, STAGED, START, END = "before-leftovers", "staged", "start", "end"
_USUAL_PERMISSIONS = (0o644, 0o664, 0o755, 0o775)


@dataclass
class Record:
    head: str | None
    tree: str  # the files at the start
    base: str  # the same without what earlier runs left
    user_files: list[str]  # those of `base` that hold uncommitted work
    origin: str | None = None  # what that work is an edit of, if `head` has leftovers in it
    approved: list[str] = field(default_factory=list)  # of these, all by runs that were approved
    only_staged: dict[str, Entry] = field(default_factory=dict)
    by_baseline: dict[str, Entry] = field(default_factory=dict)  # user files as checks left them
    in_commits: dict[str, Difference] = field(default_factory=dict)  # see committed_work.py
    doubtful: dict[str, Difference] = field(default_factory=dict)  # leftovers that may be theirs
    stashes: dict[str, str] = field(default_factory=dict)  # the message of each, by its commit
    unstashed: dict[str, list[str]] = field(default_factory=dict)  # with the files that got each
    left_out: LeftOut = field(default_factory=LeftOut)
    overlooked: dict[str, Stamp] = field(default_factory=dict)  # assume-unchanged, skip-worktree
    withheld: set[str] = field(default_factory=set)  # private, though git no longer ignores them
    known_withheld: set[str] = field(default_factory=set)  # of these, since an earlier run
    made: set[str] = field(default_factory=set)  # left out, and made by the creator
    outputs: set[str] = field(default_factory=set)  # left out, and made by checks
    lost: set[str] = field(default_factory=set)  # undone at the last look
    unstaged: set[str] = field(default_factory=set)  # of `only_staged`, lost at the last look
    told: set[str] = field(default_factory=set)  # what the user has been warned of
    last_tree: str | None = None  # when the run last ended
    last_head: str | None = None
    surveyed_at: int = 0  # when `left_out` was drawn up, in nanoseconds
    began_at: int = 0  # when that was first done


class OwnWork:
    def __init__(self, snapshots: Snapshots, run: str, record: Record) -> None:
        self.snapshots, self.git, self.run, self.record = snapshots, snapshots.git, run, record
        self.records = Records(snapshots)
        self.copies = self.records.copies(run, START)

    @classmethod
    def recall(cls, snapshots: Snapshots, run: str) -> "OwnWork | None":
        stored = records.read(Records(snapshots).own_work(run))
        if not stored:
            return None
        record = Record(**stored)
        files, folders, caches = stored["left_out"].values()
        record.left_out = LeftOut(_stamps(files), set(folders), set(caches))
        record.overlooked = _stamps(stored["overlooked"])
        record.only_staged = {path: Entry(*each) for path, each in stored["only_staged"].items()}
        record.by_baseline = {path: Entry(*each) for path, each in record.by_baseline.items()}
        for name in ("in_commits", "doubtful"):
            edits = stored.get(name, {}).items()
            setattr(record, name, {path: trees.stored_difference(edit) for path, edit in edits})
        for name in ("withheld", "known_withheld", "made", "outputs", "lost", "unstaged", "told"):
            setattr(record, name, set(stored[name]))
        return cls(snapshots, run, record)

    @classmethod
    def infer(cls, snapshots: Snapshots, run: str, head: str | None, tree: str) -> "OwnWork":
        """For a run that has no record, as much as its first snapshot tells."""
        user_files: list[str] = []
        with contextlib.suppress(MamError):  # its first commit may be gone, after a rebase
            user_files = list(trees.differences(snapshots.git, head, tree))
        return cls(snapshots, run, Record(head, tree, tree, user_files))

    def save(self) -> None:
        self.records.make_folder(self.run)
        fields = {**vars(self.record), "left_out": vars(self.record.left_out)}
        records.write(self.records.own_work(self.run), fields)

    def guard(self) -> None:
        """From now on, snapshots keep the private files out."""
        record = self.record
        private = PrivateFiles(
            self.git, record.left_out, self.copies, record.withheld, record.tree,
            record.user_files, record.began_at, record.head,
        )  # fmt: skip
        record.withheld = private.withheld
        self.snapshots.private = private

    def check_outputs(self) -> set[str]:
        """The files that checks have made, in this run or an earlier one."""
        return {*(records.read(self.records.check_outputs) or ()), *self.record.outputs}

    def is_only_ticked(self, path: str) -> bool:
        """Whether all that was uncommitted in it are ticks, as the queue leaves them."""
        head, base = self.record.head, self.record.base
        return bool(head and ticks.only_marks_differ(self.git, head, base, path))

    def base_with(self, reverted: Mapping[str, Entry | None]) -> str:
        """What the run's change starts from, so that it shows nothing of the user's."""
        return trees.edited(self.git, self.record.base, {**self.record.by_baseline, **reverted})

    def keep_edits_of_checks(self, before: str, after: str, only_layout: bool) -> bool:
        """What a formatter makes of the user's files is still theirs, unless a run has edited them.

        After a turn, more than layout may follow from the creator's work, as generated code does.
        """
        record = self.record
        if not record.user_files or before == after:
            return False
        by_runs = trees.differences(self.git, self.base_with({}), before)
        edits = {
            path: change
            for path, change in trees.differences(self.git, before, after).items()
            if path in record.user_files and path not in by_runs and change.status == "M"
        }
        if only_layout:
            text = trees.read_lines(self.git, (side for e in edits.values() for side in e[1:]))
            edits = {
                path: edit
                for path, edit in edits.items()
                if {edit.old, edit.new} <= text.keys()
                and line_edits.has_same_words(text[edit.old], text[edit.new])
            }
        record.by_baseline.update({path: edit.new for path, edit in edits.items() if edit.new})
        self.save()
        return bool(edits)

    def guard_commits(self, edits: dict[str, Difference]) -> None:
        """Their versions must outlast the run in which they were committed."""
        self.record.in_commits = edits
        if edits:
            tree = trees.edited(self.git, self.record.base, {p: e.new for p, e in edits.items()})
            self.snapshots.store.keep(self.run, f"base/{tree}", tree)

    def keep_first(self, first: Snapshot, overlooked: Sequence[str]) -> None:
        """Keep what the first snapshot does not hold."""
        record, top = self.record, self.git.top
        record.began_at = time.time_ns()
        stamps = ((path, left_out.stamp(top / path)) for path in overlooked)
        record.overlooked = {path: stamp for path, stamp in stamps if stamp}
        if record.only_staged:
            staged = trees.edited(self.git, record.tree, record.only_staged)
            self.snapshots.store.keep(self.run, STAGED, staged)
        self.keep_left_out(
            first, also=self._altered_by_git([*record.user_files, *record.in_commits])
        )

    def keep_left_out(self, now: Snapshot, also: Iterable[str] = ()) -> None:
        """Take what is left out now for the user's. What the run made or undid stays as known."""
        record = self.record
        record.surveyed_at = time.time_ns()
        if not maker_of(self.git.top):  # beside a checkout of ours, the user goes on stashing
            record.stashes = stashes.listing(self.snapshots)
        found = left_out.survey(self.git.top, now.left_out)
        self._forget_deleted()
        for path, stamp in found.files.items():
            if path not in record.made and path not in record.lost:
                record.left_out.files[path] = stamp
                self.copies.drop(path)
        record.left_out.folders |= found.folders - _folders_around(record.made)
        record.left_out.caches |= found.caches
        self._copy([*record.overlooked, *record.left_out.files], also)
        self.save()

    def new_left_out(self, now: Snapshot, until: float = math.inf) -> list[str]:
        """The files that have appeared where snapshots do not look, and are not yet known."""
        record, found = self.record, []
        known = {*record.made, *record.outputs, *record.withheld, *record.user_files}
        for path in left_out.files_in(self.git.top, now.left_out):
            if path in known or path in record.left_out.files:
                continue
            stamp = left_out.stamp(self.git.top / path)
            if not stamp or generated.is_by_product(path):
                continue
            is_old = record.left_out.holds(path) and stamp.changed_at <= record.surveyed_at
            if not is_old and stamp.changed_at / 1e9 <= until:
                found.append(path)
        return found

    def drop_intact_copies(self) -> None:
        """Once no agent works any more, a copy of an untouched file is only one more to guard."""
        for path, stamp in (self.record.left_out.files | self.record.overlooked).items():
            if left_out.stamp(self.git.top / path) == stamp or self.copies.is_same(path):
                self.copies.drop(path)

    def note_restored(self, paths: Collection[str], are_back: bool) -> None:
        """What the user does with their work once it is back is no loss of the run's making."""
        if are_back:
            self.record.lost.difference_update(paths)
            self.record.told.difference_update(f"undone {path}" for path in paths)
        else:
            self.record.lost.update(set(paths).intersection(self.record.user_files))
        self.save()

    def _forget_deleted(self) -> None:
        """Between a stop and a resume, it is the user who has deleted them."""
        known = self.record.left_out
        for path in known.files.keys() - self.record.lost:
            if not os.path.lexists(self.git.top / path):
                del known.files[path]
        known.folders = {folder for folder in known.folders if (self.git.top / folder).exists()}

    def _copy(self, paths: Sequence[str], also: Iterable[str]) -> None:
        """Loose and small files first, since .env matters more than a data set."""
        stamps = {path: left_out.stamp(self.git.top / path) for path in (*paths, *also)}
        sizes = {path: stamp.size for path, stamp in stamps.items() if stamp}
        room, deadline = limits.COPIED_BYTES, time.monotonic() + limits.COPYING_SECONDS
        self.records.make_folder(self.run)
        order = sorted(sizes, key=lambda p: (sizes[p] > limits.MIB, p.count("/"), sizes[p]))
        for position, path in enumerate(order):
            if position >= limits.ALWAYS_COPIED_FILES and time.monotonic() > deadline:
                return
            if sizes[path] > min(room, limits.COPIED_FILE_BYTES):
                continue
            if path not in self.record.lost and not self.copies.has(path):
                with contextlib.suppress(PermissionError, FileNotFoundError):
                    self.copies.add(path)
                    room -= sizes[path]

    def _altered_by_git(self, uncommitted: Sequence[str]) -> list[str]:
        """The files that would come back from a snapshot with other bytes or permissions."""
        altered = self._filtered()
        for path in uncommitted[: limits.WATCHED_FILES]:
            file = self.git.top / path
            with contextlib.suppress(OSError):
                if file.is_symlink() or not file.is_file():
                    continue
                with file.open("rb") as content:
                    has_returns = b"\r\n" in content.read(8192)
                if has_returns or os.stat(file).st_mode & 0o777 not in _USUAL_PERMISSIONS:
                    altered.append(path)
        return altered

    def _filtered(self) -> list[str]:
        """Such as notebooks whose outputs git strips. LFS keeps its files itself."""
        rules, folder = b"", self.snapshots.git_folder
        # A filter in the config stands for the attributes of subfolders, which are slow to find.
        for file in (
            self.git.top / ".gitattributes",
            folder / "info/attributes",
            folder / "config",
        ):
            with contextlib.suppress(OSError):
                rules += file.read_bytes().replace(b'[filter "', b"filter=")
        if b"filter=" not in rules.replace(b"filter=lfs", b""):
            return []
        plain = (":(exclude,attr:!filter)", ":(exclude,attr:filter=lfs)")
        listing = self.git("ls-files", "-z", "-c", "-o", "--exclude-standard", "--", *plain)
        return listing.split("\0")[:-1]


def _stamps(stored: dict[str, list[int]]) -> dict[str, Stamp]:
    return {path: Stamp(*stamp) for path, stamp in stored.items()}


def _folders_around(paths: Iterable[str]) -> set[str]:
    return {folder for path in paths for folder in left_out.folders_of(path)}
