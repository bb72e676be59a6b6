"""The files that snapshots leave out: what git ignores, and what the `ignore` option matches."""

import contextlib
import os
import stat
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from mam_invoke.git.trees import is_ours
from mam_invoke.in_place import generated
from mam_invoke.system import limits


class Stamp(NamedTuple):
    """Differs once a file has been written to."""

    size: int
    changed_at: int  # in nanoseconds; unlike the time of modification, no tool sets it back


@dataclass
class LeftOut:
    """The path of a folder ends in a slash."""

    files: dict[str, Stamp] = field(default_factory=dict)
    folders: set[str] = field(default_factory=set)  # known only as a whole: large, or generated
    caches: set[str] = field(default_factory=set)

    def __bool__(self) -> bool:
        return bool(self.files or self.folders or self.caches)

    def holds(self, path: str) -> bool:
        if path in self.files or path in self.caches:
            return True
        return any(up in self.folders or up in self.caches for up in folders_of(path))


def folders_of(path: str) -> Iterator[str]:
    position = path.find("/")
    while position >= 0:
        yield path[: position + 1]
        position = path.find("/", position + 1)


def stamp(file: Path) -> Stamp | None:
    """Of a file or a link. Sockets and the like are nobody's work."""
    with contextlib.suppress(OSError):
        status = file.lstat()
        if stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode):
            return Stamp(status.st_size, status.st_ctime_ns)
    return None


def survey(top: Path, paths: Iterable[str]) -> LeftOut:
    """What is in the files and folders that a snapshot has left out. Loose files come first."""
    found, caches = LeftOut(), generated.Caches(top)
    for path in sorted(paths, key=lambda path: (path.endswith("/"), path.count("/"), path)):
        cache = caches.holding(path)
        if cache and generated.holds_packages(top, cache):
            found.folders.add(path)
        elif cache:
            found.caches.add(path)
        elif not path.endswith("/"):
            _add_files(found, top, [path])
        elif generated.is_build_folder(path) or (top / path / ".git").exists():
            found.folders.add(path)
        else:
            room = min(limits.WATCHED_FOLDER_FILES, limits.WATCHED_FILES - len(found.files))
            inside = list(islice(_walk(top, path, caches, found.caches), max(room, 0) + 1))
            if len(inside) > room:
                found.folders.add(path)
            else:
                _add_files(found, top, inside)
    return found


def files_in(top: Path, paths: Iterable[str]) -> Iterator[str]:
    """The files that `paths` are or hold, without caches, and only so many of each folder."""
    caches = generated.Caches(top)
    for path in paths:
        if caches.holding(path) or (path.endswith("/") and (top / path / ".git").exists()):
            continue
        if path.endswith("/"):
            yield from islice(_walk(top, path, caches, set()), limits.WATCHED_FILES)
        else:
            yield path


def _add_files(found: LeftOut, top: Path, paths: Iterable[str]) -> None:
    for path in paths:
        file_stamp = stamp(top / path)
        if file_stamp:
            found.files[path] = file_stamp


def _walk(top: Path, folder: str, caches: generated.Caches, skipped: set[str]) -> Iterator[str]:
    waiting = [folder]
    for current in waiting:
        with contextlib.suppress(OSError), os.scandir(top / current) as entries:
            for entry in entries:
                is_folder = entry.is_dir(follow_symlinks=False)
                path = current + entry.name + "/" * is_folder
                if entry.name == ".git" or is_ours(path) or caches.holding(path):
                    skipped.add(path)
                elif is_folder:
                    waiting.append(path)
                else:
                    yield path
