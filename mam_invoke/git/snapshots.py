"""The working tree as a git tree, taken without touching the user's index, HEAD or stash."""

import contextlib
import hashlib
import os
import stat
from collections.abc import Collection, Hashable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from mam_invoke.git import hidden_text
from mam_invoke.git.command import Git, nul_separated
from mam_invoke.git.folders import local_files_of
from mam_invoke.git.memory import Memory
from mam_invoke.git.status import Status
from mam_invoke.git.store import SnapshotStore
from mam_invoke.git.trees import SUBMODULE, Entry, differences, is_ours, patch, scratch_index
from mam_invoke.system import limits
from mam_invoke.system.patterns import IgnorePatterns, is_among
from mam_invoke.system.text import Say, listed


class Snapshot(NamedTuple):
    tree: str
    head: str | None  # None on an unborn branch
    branch: str | None  # None when HEAD is detached
    staged: list[str]
    blind_spots: list[str]  # what it could not see, in words
    uncommitted: Sequence[str] = ()  # the files that differ from HEAD, on disk or staged
    only_staged: Mapping[str, Entry] = MappingProxyType({})
    left_out: Sequence[str] = ()  # files, and folders with a slash at the end
    exposed: Sequence[str] = ()  # of those, the withheld files that git would take in
    unseen: Sequence[str] = ()  # nested repositories, and the uncommitted files of submodules


class Change(NamedTuple):
    status: str  # A, M, D or T
    path: str
    mode: str  # after the change; zeros for a deletion
    blob: str


class _Indexed(NamedTuple):
    """What an index lists, as far as `git status` does not tell."""

    paths: list[str]
    assumed: list[str]  # to be unchanged
    skipped: list[str]  # by skip-worktree
    links: list[str]  # to commits of other repositories
    ours: list[str]


_LISTED = Memory[_Indexed](2)  # by the bytes of an index: the user's, and that of a checkout
_MOST_COMPARED = 4 * limits.MIB  # past this, to read the files twice costs more than it may save


class Snapshots:
    def __init__(
        self,
        store: SnapshotStore,
        top: Path,
        ignore: Sequence[str] = (),
        warn: Say = lambda text: None,
    ) -> None:
        self.store = store
        self.git = store.git(top)
        self._ignore = IgnorePatterns(ignore)
        self._warn = warn

    def take(self, also: Sequence[str] = (), withheld: Collection[str] = ()) -> Snapshot:
        """`also` names files to store although git ignores them, or overlooks their edits.

        `withheld` is a set of files, and of folders with a slash, that stay out even if tracked.
        """
        self.store.take_in(self.git)
        with scratch_index() as index:
            content = self._copy_index(index)
            indexed = self._list(content, index)
            if indexed.assumed and self._marks_every_file:
                self._update(index, "--no-assume-unchanged", paths=indexed.assumed)
            status = self.git(
                "status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames",
                "--untracked-files=all", "--ignored=matching", "--ignore-submodules=none",
                index=index,
            )  # fmt: skip
            found = Status(status)
            untracked = [path for path in found.untracked if not self._is_left_out(path)]
            visible = [*indexed.paths, *untracked]
            exposed = {path for path in visible if is_among(path, withheld)} if withheld else set()
            local = local_files_of(self.git.top).keys() & visible  # an agent may have staged them
            out = exposed.union(local, indexed.ours)
            nested = [path for path in untracked if path.endswith("/")]
            new = [path for path in untracked if not path.endswith("/") and path not in out]
            edited = [path for path in (*found.changed, *new) if path not in out]
            unreadable = set(filter(self._is_unreadable, edited))
            wanted = [path for path in edited if path not in unreadable]
            self._warn_of_huge(new)
            removed, added = (*found.deleted, *also, *sorted(out)), (*wanted, *also)
            versions = self._versions(added)
            key = None if versions is None else (self.git.top, content, removed, versions)
            tree = self.store.written.get(key, lambda: self._write(index, removed, added))
        nested += [f"{path}/" for path in self._without_submodules(indexed.links)]
        blind_spots = [
            f"Snapshots cannot see {what}, so they are not in the diff: {listed(paths)}"
            for what, paths in (
                ("files in nested git repositories", nested),
                ("uncommitted changes in submodules", found.dirty_submodules),
                ("files that you may not read", sorted(unreadable)),
            )
            if paths
        ]
        uncommitted = {*wanted, *found.deleted, *found.staged} - exposed
        left_out = {*found.ignored, *found.untracked, *exposed}.difference(new)
        return Snapshot(
            tree, found.head, found.branch, found.staged, blind_spots,
            uncommitted=sorted(path for path in uncommitted if not is_ours(path)),
            only_staged={p: entry for p, entry in found.only_staged.items() if p not in out},
            left_out=[path for path in left_out if not is_ours(path)],
            exposed=sorted(exposed),
            unseen=[*nested, *self._uncommitted_in(found.dirty_submodules)],
        )  # fmt: skip

    def overlooked(self) -> list[str]:
        """The files whose edits git has been told to overlook."""
        with scratch_index() as index:
            indexed = self._list(self._copy_index(index), index)
        assumed = indexed.assumed if indexed.assumed and not self._marks_every_file else []
        marked = sorted({*assumed, *indexed.skipped})
        return [path for path in marked if os.path.lexists(self.git.top / path)]

    def hidden_from_git(self) -> list[str]:
        """One more blind spot, if there are such files."""
        paths = self.overlooked()
        what = "edits to files marked assume-unchanged or skip-worktree"
        return [f"Snapshots cannot see {what}: {listed(paths)}"] if paths else []

    def changes(self, old: str, new: str) -> list[Change]:
        absent = Entry("000000", "0" * len(new))
        return [
            Change(difference.status, path, *(difference.new or absent))
            for path, difference in differences(self.git, old, new).items()
        ]

    def diff(self, old: str, new: str) -> str | None:
        """The patch from one tree to another, or None when it is past the limit."""
        if old == new:
            return ""
        text = patch(self.git, "-M", old, new, "--", ":(exclude,glob)**/.mam/**")
        return text and hidden_text.shown(self.git, text)

    @cached_property
    def _marks_every_file(self) -> bool:
        """With core.ignoreStat, assume-unchanged is no choice of the user's, and would hide all."""
        values = self.git("config", "--type=bool", "--get-all", "core.ignoreStat").split()
        return values[-2:-1] == ["true"]  # the last is our own, from the command line

    def _copy_index(self, copy: Path) -> bytes:
        """Copy the user's index, and give its content."""
        try:
            with self.git.path("index").open("rb") as original:
                data, status = original.read(), os.fstat(original.fileno())
        except FileNotFoundError:
            return b""
        if data:
            copy.write_bytes(data)
            # Git needs the index's own age to notice an edit made in the same instant.
            os.utime(copy, ns=(status.st_atime_ns, status.st_mtime_ns))
        return data

    def _list(self, content: bytes, index: Path) -> _Indexed:
        return _LISTED.get(content, lambda: self._read(index))

    def _read(self, index: Path) -> _Indexed:
        indexed = _Indexed([], [], [], [], [])
        for line in self.git("ls-files", "-z", "-v", "--stage", index=index).split("\0")[:-1]:
            path = line.partition("\t")[2]
            indexed.paths.append(path)
            if line[0] == "h":
                indexed.assumed.append(path)
            if line[0] in "Ss":
                indexed.skipped.append(path)
            if line.startswith(SUBMODULE, 2):
                indexed.links.append(path)
            if is_ours(path):
                indexed.ours.append(path)
        return indexed

    def _versions(self, paths: Sequence[str]) -> Hashable | None:
        """What tells these files from any other version of them, if they are plain and small."""
        versions, room = [], _MOST_COMPARED
        for path in paths:
            file = self.git.top / path
            try:
                status = file.lstat()
                room -= max(status.st_size, 16 * 1024)  # to open a file takes time too
                if room < 0 or not stat.S_ISREG(status.st_mode):
                    return None
                digest = hashlib.sha256(file.read_bytes()).digest()
            except OSError:
                return None
            # With its time, since git may read a version that came and went after this one.
            versions.append((path, status.st_mode, status.st_ctime_ns, digest))
        return tuple(versions)

    def _write(self, index: Path, removed: Sequence[str], added: Sequence[str]) -> str:
        self._update(index, "--force-remove", paths=removed)
        self._update(index, "--add", "--remove", "--replace", paths=added)
        return self.git.write_tree(index)

    def _update(self, index: Path, *options: str, paths: Sequence[str]) -> None:
        if paths:
            # Git writes the whole index here and in write-tree, and version 4 is a third shorter.
            command = ("update-index", "--index-version=4", *options, "-z", "--stdin")
            self.git(*command, index=index, stdin=nul_separated(paths))

    def _is_left_out(self, path: str) -> bool:
        return self._ignore.matches(path) or is_ours(path)

    def _uncommitted_in(self, submodules: Sequence[str]) -> list[str]:
        paths = []
        for submodule in submodules:
            command = ("status", "--porcelain=v2", "-z", "--no-renames", "--untracked-files=all")
            found = Status(Git(self.git.top / submodule)(*command, "--ignore-submodules=none"))
            paths += [f"{submodule}/{p}" for p in (*found.changed, *found.deleted, *found.staged)]
            new = (f"{submodule}/{path}" for path in found.untracked)
            paths += [path for path in new if not self._is_left_out(path)]
        return sorted(set(paths))

    def _without_submodules(self, links: list[str]) -> list[str]:
        """Nobody can fetch one that .gitmodules does not name, so a clone gets an empty folder."""
        links = [path for path in links if os.path.lexists(self.git.top / path / ".git")]
        if not links:
            return []
        command = ("config", "-z", "--file=.gitmodules", "--get-regexp", r"\.path$")
        named = {entry.partition("\n")[2] for entry in self.git.attempt(*command).text.split("\0")}
        return [path for path in links if path not in named]

    def _is_unreadable(self, path: str) -> bool:
        file = os.path.join(self.git.top, path)
        return not os.access(file, os.R_OK) and os.path.isfile(file)

    def _warn_of_huge(self, paths: Sequence[str]) -> None:
        for path in paths:
            with contextlib.suppress(OSError):
                status = os.lstat(self.git.top / path)
                if stat.S_ISREG(status.st_mode) and status.st_size > limits.HUGE_FILE_BYTES:
                    self._warn(
                        f"The untracked file {path} is over {limits.HUGE_FILE_BYTES // limits.MIB} "
                        "MiB, and each version of it gets stored in .git. To leave it out, add it "
                        "to .gitignore or mam.ignore."
                    )
