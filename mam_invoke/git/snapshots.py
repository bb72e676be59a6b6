"""The working tree as a git tree, taken without touching the user's index, HEAD or stash."""

import contextlib
import os
import stat
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from mam_invoke.checkouts import local_files
from mam_invoke.git import hidden_text
from mam_invoke.git.command import Git, nul_separated
from mam_invoke.git.status import Status
from mam_invoke.git.store import SnapshotStore
from mam_invoke.git.trees import DIFF_TREE, SUBMODULE, Entry, differences, is_ours, scratch_index
from mam_invoke.in_place.private_files import PrivateFiles
from mam_invoke.system import limits
from mam_invoke.system.patterns import IgnorePatterns
from mam_invoke.system.programs import TooMuchOutput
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
    unseen: Sequence[str] = ()  # nested repositories, and the uncommitted files of submodules


class Change(NamedTuple):
    status: str  # A, M, D or T
    path: str
    mode: str  # after the change; zeros for a deletion
    blob: str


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
        self.private: PrivateFiles | None = None  # once a run knows them
        self._ignore = IgnorePatterns(ignore)
        self._warn = warn
        self._index_stamp: tuple[int, int] | None = None
        self._examined_index: tuple[int, int] | None = None
        self._staged_repositories: list[str] = []  # nested ones, which `git add -A` takes in

    def take(self, also: Sequence[str] = ()) -> Snapshot:
        """`also` names files to store although git ignores them, or overlooks their edits."""
        self.store.take_in(self.git)
        with scratch_index() as index:
            may_hold_ours = self._copy_index(index)
            if self._marks_every_file:
                tracked = self.git("ls-files", "-z", "-v", index=index).split("\0")
                marked = [line[2:] for line in tracked if line.startswith("h")]
                self._update(index, "--no-assume-unchanged", paths=marked)
            status = self.git(
                "status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames",
                "--untracked-files=all", "--ignored=matching", "--ignore-submodules=none",
                index=index,
            )  # fmt: skip
            found = Status(status)
            untracked = [path for path in found.untracked if not self._is_left_out(path)]
            local = local_files.read(self._index.parent)  # only a checkout of ours has any
            edited = local_files.edited(local, self.git.top, untracked)
            untracked = [path for path in untracked if path not in local]
            withheld = self._withheld([*untracked, *self._added_to(index, found)])
            untracked = [path for path in untracked if path not in withheld]
            changed = [path for path in found.changed if path not in withheld]
            nested = [path for path in untracked if path.endswith("/")]
            nested += [f"{path}/" for path in self._staged_repositories]
            new = [path for path in untracked if not path.endswith("/")]
            unreadable = [path for path in (*changed, *new) if self._is_unreadable(path)]
            wanted = [path for path in (*changed, *new) if path not in unreadable]
            self._warn_of_huge(new)
            self._update(index, "--force-remove", paths=[*found.deleted, *also, *withheld])
            self._update(index, "--add", "--remove", "--replace", paths=[*wanted, *also])
            # An agent may have staged these.
            self._update(index, "--force-remove", paths=[*local, *self._staged_repositories])
            if may_hold_ours:
                ours = self.git("ls-files", "-z", "--", ":(glob)**/.mam/**", index=index)
                self._update(index, "--force-remove", paths=ours.split("\0")[:-1])
            tree = self.git("write-tree", index=index)
        blind_spots = [
            f"Snapshots cannot see {what}, so they are not in the diff: {listed(paths)}"
            for what, paths in (
                ("files in nested git repositories", nested),
                ("uncommitted changes in submodules", found.dirty_submodules),
                ("files that you may not read", unreadable),
                ("edits to files that were copied into the checkout, or made by --setup", edited),
            )
            if paths
        ]
        uncommitted = {*wanted, *found.deleted, *found.staged} - withheld
        left_out = {*found.ignored, *found.untracked, *withheld}.difference(new)
        return Snapshot(
            tree, found.head, found.branch, found.staged, blind_spots,
            uncommitted=sorted(path for path in uncommitted if not is_ours(path)),
            only_staged={p: entry for p, entry in found.only_staged.items() if p not in withheld},
            left_out=[path for path in left_out if not is_ours(path)],
            unseen=[*nested, *self._uncommitted_in(found.dirty_submodules)],
        )  # fmt: skip

    def _uncommitted_in(self, submodules: Sequence[str]) -> list[str]:
        paths = []
        for submodule in submodules:
            command = ("status", "--porcelain=v2", "-z", "--no-renames", "--untracked-files=all")
            found = Status(Git(self.git.top / submodule)(*command, "--ignore-submodules=none"))
            paths += [f"{submodule}/{p}" for p in (*found.changed, *found.deleted, *found.staged)]
            new = (f"{submodule}/{path}" for path in found.untracked)
            paths += [path for path in new if not self._is_left_out(path)]
        return sorted(set(paths))

    def overlooked(self) -> list[str]:
        """The files whose edits git has been told to overlook."""
        listing = self.git("ls-files", "-z", "-v").split("\0")
        tags = ("S", "s") if self._marks_every_file else ("S", "s", "h")
        marked = (line[2:] for line in listing if line.startswith(tags))
        return [path for path in marked if os.path.lexists(self.git.top / path)]

    def hidden_from_git(self, overlooked: Sequence[str] | None = None) -> list[str]:
        """One more blind spot, if there are such files."""
        paths = self.overlooked() if overlooked is None else list(overlooked)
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
        command = (*DIFF_TREE, "-p", "-M", old, new, "--", ":(exclude,glob)**/.mam/**")
        if old == new:
            return ""
        try:
            with scratch_index() as none:  # git would load the user's, which this does not need
                patch = self.git.text(*command, index=none, most_output=limits.DIFF_BYTES)
        except TooMuchOutput:
            return None
        return hidden_text.shown(self.git, patch)

    @property
    def git_folder(self) -> Path:
        """That of this checkout alone."""
        return self._index.parent

    @cached_property
    def _index(self) -> Path:
        if (self.git.top / ".git").is_dir():  # the usual case, without a call
            return self.git.top / ".git/index"
        return self.git.path("index")

    @cached_property
    def _marks_every_file(self) -> bool:
        """With core.ignoreStat, assume-unchanged is no choice of the user's, and would hide all."""
        values = self.git("config", "--type=bool", "--get-all", "core.ignoreStat").split()
        return values[-2:-1] == ["true"]  # the last is our own, from the command line

    def _copy_index(self, copy: Path) -> bool:
        """Copy the user's index, and say whether it may list files under `.mam/`."""
        try:
            with self._index.open("rb") as original:
                data, status = original.read(), os.fstat(original.fileno())
        except FileNotFoundError:
            return False
        self._index_stamp = (status.st_ino, status.st_ctime_ns)
        if data:
            copy.write_bytes(data)
            # Git needs the index's own age to notice an edit made in the same instant.
            os.utime(copy, ns=(status.st_atime_ns, status.st_mtime_ns))
        # Version 4 shortens its paths, and a split index keeps them in another file.
        return (
            b".mam/" in data or data[7:8] == b"\4" or any(self._index.parent.glob("sharedindex.*"))
        )

    def _update(self, index: Path, *options: str, paths: Sequence[str]) -> None:
        if paths:
            # Git writes the whole index here and in write-tree, and version 4 is a third shorter.
            command = ("update-index", "--index-version=4", *options, "-z", "--stdin")
            self.git(*command, index=index, stdin=nul_separated(paths))

    def _is_left_out(self, path: str) -> bool:
        return self._ignore.matches(path) or is_ours(path)

    def _withheld(self, new_paths: Sequence[str]) -> set[str]:
        """The private files that would now get in, whether untracked, staged or committed."""
        return self.private.withhold(new_paths) if self.private else set()

    def _added_to(self, index: Path, found: Status) -> list[str]:
        """What has been staged or committed since the run began; nothing if that is known."""
        is_new_index = self._index_stamp != self._examined_index
        self._examined_index = self._index_stamp
        if not (is_new_index and self.private is not None and self.private.start_tree):
            return []
        self._staged_repositories = []
        if not (self.private or found.staged or found.head != self.private.start_head):
            return []  # the usual case, without loading the index once more
        command = ("diff-index", "--cached", "--no-renames", "--ignore-submodules=none", "-z")
        fields = self.git(*command, "--diff-filter=A", self.private.start_tree, index=index)
        details, paths = fields.split("\0")[:-1:2], fields.split("\0")[1::2]
        modes = (detail.split(" ")[1] for detail in details)
        links = [path for path, mode in zip(paths, modes, strict=True) if mode == SUBMODULE]
        self._staged_repositories = self._without_submodules(links)
        return paths

    def _without_submodules(self, links: list[str]) -> list[str]:
        """Nobody can fetch one that .gitmodules does not name, so a clone gets an empty folder."""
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
