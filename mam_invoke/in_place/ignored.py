"""The files that snapshots leave out: finding them, copying them, and what became of them."""

import contextlib
import os
import stat
import time
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from mam_invoke.git.copies import Copies
from mam_invoke.git.trees import is_ours
from mam_invoke.in_place import generated
from mam_invoke.in_place.records import LeftOut, Stamp
from mam_invoke.system import limits


def survey(top: Path, paths: Iterable[str]) -> LeftOut:
    """What is in these files and folders. Loose files come first."""
    found, caches = LeftOut(), generated.Caches(top)
    for path in sorted(paths, key=lambda path: (path.endswith("/"), path.count("/"), path)):
        cache = caches.holding(path)
        if cache and not generated.holds_packages(top, cache):
            found.caches.add(path)
        elif not path.endswith("/"):
            found.files.update(stamps(top, [path]))
        elif cache or generated.is_build_folder(path) or (top / path / ".git").exists():
            found.folders.add(path)
        else:
            room = min(limits.WATCHED_FOLDER_FILES, limits.WATCHED_FILES - len(found.files))
            inside = list(islice(_walk(top, path, caches, found.caches), max(room, 0) + 1))
            if len(inside) > room:
                found.folders.add(path)
            else:
                found.files.update(stamps(top, inside))
    return found


def stamps(top: Path, paths: Iterable[str]) -> dict[str, Stamp]:
    """Of the files and links. Sockets and the like are nobody's work."""
    found = {}
    for path in paths:
        with contextlib.suppress(OSError):
            status = os.lstat(os.path.join(top, path))
            if stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode):
                found[path] = (status.st_size, status.st_ctime_ns)
    return found


def copy(copies: Copies, files: dict[str, Stamp]) -> None:
    """Loose and small files first, since .env matters more than a data set. No copy is replaced."""
    sizes = {path: size for path, (size, _) in files.items() if not copies.has(path)}
    room, deadline = limits.COPIED_BYTES, time.monotonic() + limits.COPYING_SECONDS
    order = sorted(sizes, key=lambda path: (sizes[path] > limits.MIB, path.count("/"), sizes[path]))
    for position, path in enumerate(order):
        if position >= limits.ALWAYS_COPIED_FILES and time.monotonic() > deadline:
            return
        if sizes[path] <= min(room, limits.COPIED_FILE_BYTES):
            with contextlib.suppress(PermissionError, FileNotFoundError):
                copies.add(path)
                room -= sizes[path]


def is_work(path: str, is_new: bool) -> bool:
    """Whether a change to it is somebody's work, and not what a tool or a server keeps up."""
    is_growing_log = not is_new and path.endswith(".log")
    return not (
        is_growing_log or generated.is_by_product(path) or generated.is_written_by_servers(path)
    )


def lacks_lines(top: Path, copies: Copies, path: str) -> bool:
    """Whether a file that has a copy is gone, or no longer has all the lines of that."""
    if not copies.has(path) or copies.is_same(path):
        return False
    with contextlib.suppress(OSError), (top / path).open("rb") as file:
        lines = file.read(2 * limits.COPIED_FILE_BYTES).splitlines()
        return not set(lines).issuperset((copies.folder / path).read_bytes().splitlines())
    return True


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
