"""Exact copies of files, kept in git's own folder: `git clean` and `git push` never reach them.

They hold what a snapshot cannot: ignored files, permissions, and what a filter takes out.
"""

import contextlib
import filecmp
import os
import shutil
import stat
import tempfile
from collections.abc import Collection, Sequence
from pathlib import Path

from mam_invoke.git.snapshots import Snapshots
from mam_invoke.git.trees import check_out, scratch_index
from mam_invoke.system import limits

_USUAL_PERMISSIONS = (0o644, 0o664, 0o755, 0o775)


class Copies:
    def __init__(self, top: Path, folder: Path) -> None:
        self._top = top
        self.folder = folder

    def add(self, path: str) -> None:
        copy = self.folder / path
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.unlink(missing_ok=True)
        try:
            shutil.copy2(self._top / path, copy, follow_symlinks=False)
        except BaseException:
            copy.unlink(missing_ok=True)  # half a copy must never come back
            raise

    def has(self, path: str) -> bool:
        copy = self.folder / path
        return copy.is_symlink() or copy.is_file()

    def paths(self) -> list[str]:
        found = (str(copy.relative_to(self.folder)) for copy in self.folder.rglob("*"))
        return sorted(filter(self.has, found))

    def drop(self, path: str) -> None:
        with contextlib.suppress(OSError):
            (self.folder / path).unlink()

    def is_same(self, path: str) -> bool:
        copy, file = self.folder / path, self._top / path
        try:
            if copy.is_symlink() or file.is_symlink():
                return os.readlink(copy) == os.readlink(file)
            filecmp.clear_cache()
            return filecmp.cmp(copy, file, shallow=False)
        except OSError:
            return False

    def permissions(self, path: str) -> int | None:
        return permissions(self.folder / path)

    def bring_back(self, path: str) -> None:
        file = self._top / path
        file.parent.mkdir(parents=True, exist_ok=True)
        if file.is_dir() and not file.is_symlink():
            for folder, _, _ in os.walk(file, topdown=False):
                os.rmdir(folder)
        with tempfile.TemporaryDirectory(dir=file.parent, prefix=".mam-") as scratch:
            # Not with its old time, which would hide the change from `make`.
            shutil.copy(self.folder / path, Path(scratch) / "file", follow_symlinks=False)
            os.replace(Path(scratch) / "file", file)


def altered_by_git(snapshots: Snapshots, uncommitted: Sequence[str]) -> list[str]:
    """The files that would come back from a snapshot with other bytes or permissions."""
    altered = _filtered(snapshots)
    for path in uncommitted[: limits.WATCHED_FILES]:
        file = snapshots.git.top / path
        if (allowed := permissions(file)) is not None:
            with contextlib.suppress(OSError), file.open("rb") as content:
                if allowed not in _USUAL_PERMISSIONS or b"\r\n" in content.read(8192):
                    altered.append(path)
    return altered


def stripped(snapshots: Snapshots, paths: Collection[str]) -> list[str]:
    """Those of these files that hold more than git stores, such as a notebook's outputs."""
    top = snapshots.git.top
    filtered = [path for path in _filtered(snapshots) if path in paths and permissions(top / path)]
    if not filtered:
        return []
    tree = snapshots.take(also=filtered).tree
    with scratch_index() as scratch:
        check_out(snapshots.git, tree, filtered, f"--prefix={scratch}/")
        return [path for path in filtered if not _lines(top / path) <= _lines(scratch / path)]


def _lines(file: Path) -> set[bytes]:
    return set(file.read_bytes().splitlines())


def _filtered(snapshots: Snapshots) -> list[str]:
    """Such as notebooks whose outputs git strips. LFS keeps its files itself."""
    git, folder, rules = snapshots.git, snapshots.git.folder, b""
    # A filter in the config stands for the attributes of subfolders, which are slow to find.
    for file in (git.top / ".gitattributes", folder / "info/attributes", folder / "config"):
        with contextlib.suppress(OSError):
            rules += file.read_bytes().replace(b'[filter "', b"filter=")
    if b"filter=" not in rules.replace(b"filter=lfs", b""):
        return []
    plain = (":(exclude,attr:!filter)", ":(exclude,attr:filter=lfs)")
    return git("ls-files", "-z", "-c", "-o", "--exclude-standard", "--", *plain).split("\0")[:-1]


def permissions(file: Path) -> int | None:
    """Of a plain file."""
    with contextlib.suppress(OSError):
        status = file.lstat()
        if stat.S_ISREG(status.st_mode):
            return stat.S_IMODE(status.st_mode)
    return None
