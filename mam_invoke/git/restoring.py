"""Bringing a snapshot back into the working tree. The index and HEAD stay as they are."""

import contextlib
import os
import unicodedata
from collections.abc import Callable, Collection, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from mam_invoke.git import trees
from mam_invoke.git.command import Git, nul_separated
from mam_invoke.git.copies import Copies, permissions
from mam_invoke.git.ignore_rules import ignored_in
from mam_invoke.git.workspace import Workspace
from mam_invoke.system.errors import MamError
from mam_invoke.system.text import listed


class Restoration(NamedTuple):
    tree: str
    present: str  # the tree that undoes it
    written: list[str]
    removed: list[str]
    spared: list[str]  # they differ, and stay as they are
    copies: Copies | None = None
    copied: Collection[str] = ()  # of the written, those that come from `copies`
    filtered: Sequence[str] = ()  # of the written, those that come back as a filter stored them
    losing_crlf: Sequence[str] = ()  # of the written, those whose CRLF line ends git turns into LF


def prepare(
    workspace: Workspace,
    tree: str,
    is_wanted: Callable[[str], bool] = lambda path: True,
    copies: Copies | None = None,
    copied: Collection[str] = (),
) -> Restoration:
    """What it takes to make the wanted files match `tree`, or `copies`. No file is changed yet."""
    git, disk = workspace.snapshots.git, _Disk(workspace.top)
    differing = [change.path for change in workspace.changes(workspace.take().tree, tree)]
    # Whatever is about to be overwritten goes into the undo, also if git ignores it by now.
    overwritten = [path for path in differing if is_wanted(path) and disk.is_file(path)]
    present = workspace.take(also=overwritten).tree
    changes = [change for change in workspace.changes(present, tree) if is_wanted(change.path)]
    written = [c.path for c in changes if c.status != "D" and c.mode != trees.SUBMODULE]
    removed = [c.path for c in changes if c.status == "D" and disk.is_file(c.path)]
    if any(os.path.basename(path) == ".gitignore" for path in differing):
        # That the snapshot lacks a file which it ignored does not mean that it was not there.
        ignored = ignored_in(git, tree, removed)
        removed = [path for path in removed if path not in ignored]
    exact = {path for path in copied if is_wanted(path) and copies and not copies.is_same(path)}
    removed = [path for path in removed if path not in copied]
    filtered = _filtered(git, tree, [path for path in written if path not in exact])
    _refuse_what_cannot_be_written(git, tree, filtered)
    losing_crlf = _losing_crlf(git, tree, set(overwritten).intersection(written) - exact)
    written = sorted(exact.union(written))
    going = set(removed)
    for path in written:
        _refuse_to_bury(disk, path, going)
    touched = going.union(written)
    spared = [change.path for change in changes if change.path not in touched]
    return Restoration(
        tree, present, written, removed, spared, copies, exact, filtered, losing_crlf
    )


def keep_exact_copies(restoration: Restoration, git: Git, copies: Copies) -> None:
    """For the undo. A tree lacks permissions, what filters take out, and what LFS has pruned."""
    disk = _Disk(git.top)
    for path in (*restoration.written, *restoration.removed):
        if disk.is_file(path):
            copies.add(path)


def carry_out(git: Git, restoration: Restoration, earlier: Sequence[Copies] = ()) -> None:
    """A file keeps its permissions. One that is gone gets those of its copy in `earlier`."""
    plain = [path for path in restoration.written if path not in restoration.copied]
    allowed = {path: _last_permissions(git.top, path, earlier) for path in plain}
    for path in restoration.removed:
        (git.top / path).unlink(missing_ok=True)
        _remove_emptied_folders(git.top, path)
    tracks_executable = git("config", "--type=bool", "--default=true", "core.fileMode") == "true"
    try:
        trees.check_out(git, restoration.tree, plain)
    finally:
        for path, before in allowed.items():
            _put_permissions_back(git.top / path, before, tracks_executable)
    if restoration.copies:
        for path in sorted(restoration.copied):
            restoration.copies.bring_back(path)


def _remove_emptied_folders(top: Path, path: str) -> None:
    """One with permissions of its own stays, since it would not come back with them."""
    with contextlib.suppress(OSError):
        for name in Path(path).parents[:-1]:
            folder = top / name
            is_private = folder.parent.stat().st_mode & ~folder.stat().st_mode & 0o044
            if not is_private and not folder.samefile("."):
                folder.rmdir()


def _last_permissions(top: Path, path: str, earlier: Sequence[Copies]) -> int | None:
    known = (permissions(top / path), *(copies.permissions(path) for copies in earlier))
    return next((each for each in known if each is not None), None)


def _put_permissions_back(file: Path, before: int | None, tracks_executable: bool) -> None:
    """Whether it is executable is the snapshot's to say, if git keeps track of that."""
    now = permissions(file)
    if before is None or now is None:
        return
    if tracks_executable and not now & 0o100:
        before &= ~0o111
    elif now & 0o100 and not before & 0o100:
        before |= (before & 0o444) >> 2
    file.chmod(before)


def _filtered(git: Git, tree: str, paths: Sequence[str]) -> list[str]:
    if not paths:
        return []
    with trees.index_of(git, tree) as index:
        command = ("check-attr", "--cached", "-z", "--stdin", "filter")
        fields = git(*command, index=index, stdin=nul_separated(paths)).split("\0")
    values = zip(fields[:-1:3], fields[2::3], strict=True)
    return [path for path, value in values if value not in ("unspecified", "unset")]


def _losing_crlf(git: Git, tree: str, paths: set[str]) -> list[str]:
    """Those that have CRLF now, and would have none once git has written them."""
    with_crlf = [path for path in sorted(paths) if _has_crlf(git.top / path)]
    if not with_crlf:
        return []
    with trees.scratch_index() as scratch:
        trees.check_out(git, tree, with_crlf, f"--prefix={scratch}/")
        return [path for path in with_crlf if not _has_crlf(scratch / path)]


def _has_crlf(file: Path) -> bool:
    """Judged by the start of a text file."""
    with contextlib.suppress(OSError), file.open("rb") as content:
        start = content.read(8192)
        return b"\r\n" in start and b"\0" not in start
    return False


def _refuse_what_cannot_be_written(git: Git, tree: str, filtered: Sequence[str]) -> None:
    """Git deletes a file before it runs the filter, which fails if LFS has pruned the content."""
    if not filtered:
        return
    with trees.scratch_index() as scratch:
        try:
            trees.check_out(git, tree, filtered, f"--prefix={scratch}/")
        except MamError as error:
            missing = [path for path in filtered if not os.path.lexists(scratch / path)]
            names = listed(missing or list(filtered), 3)
            raise MamError(
                f"A git filter cannot give back {names}, so nothing was changed. "
                f"Fetch its content, or name the other files with --path.\n  {error}"
            ) from None


class _Disk:
    """The files as git sees them: a link is a file, nothing is beyond one, and case matters."""

    def __init__(self, top: Path) -> None:
        self.top = top
        self._names = cache(self._list)

    def is_file(self, path: str) -> bool:
        return self.is_taken(path) and all(
            _composed(part.name) in self._names(part.parent)
            for part in (Path(path), *Path(path).parents[:-1])
        )

    def is_taken(self, path: str) -> bool:
        """Also by a file whose name differs in case, if the file system ignores that."""
        if any((self.top / folder).is_symlink() for folder in Path(path).parents[:-1]):
            return False
        return (self.top / path).is_symlink() or (self.top / path).is_file()

    def _list(self, folder: Path) -> set[str]:
        return set(map(_composed, os.listdir(self.top / folder)))


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def _refuse_to_bury(disk: _Disk, path: str, removed: set[str]) -> None:
    """Git would delete whatever is in a file's way, also what no snapshot holds."""
    top = disk.top
    in_the_way = [str(up) for up in Path(path).parents[:-1] if disk.is_taken(str(up))]
    if disk.is_taken(path):
        if not disk.is_file(path) and path.casefold() not in map(str.casefold, removed):
            in_the_way.append(f"{path} in another case")
    elif not in_the_way:
        for folder, folders, names in os.walk(top / path):
            inside = (os.path.relpath(os.path.join(folder, name), top) for name in folders + names)
            in_the_way += [name for name in inside if disk.is_taken(name)]
    lost = [name for name in in_the_way if name not in removed]
    if lost:
        raise MamError(
            f"Restoring {path} would delete {lost[0]}, which no snapshot holds. "
            "Move it away first. Nothing was changed."
        )
