"""What a checkout holds that its snapshot does not: finding it, and hiding it from checks."""

import contextlib
import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from mam_invoke.checkouts import dependencies
from mam_invoke.checkouts.places import delete
from mam_invoke.git.command import Git
from mam_invoke.git.folders import support_of
from mam_invoke.system.patterns import IgnorePatterns

_NOT_THE_PROJECTS = (".git", ".mam")
_COMPILER_CACHES = (".mypy_cache", ".gradle", ".tox", ".nox")


def snapshot_paths(top: Path, ignore: Sequence[str]) -> list[str]:
    """The files that a snapshot would hold now, without the cost of taking one."""
    listing = Git(top)("ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard")
    is_left_out = IgnorePatterns(ignore).matches
    return [
        entry[2:]
        for entry in listing.split("\0")[:-1]
        if not (entry[0] == "?" and (entry.endswith("/") or is_left_out(entry[2:])))
    ]


def beside(top: Path, known: Iterable[str]) -> list[str]:
    """The topmost files and folders that hold nothing known."""
    paths, folders = set(known), {""}
    for path in paths:
        while (path := path.rpartition("/")[0]) not in folders:
            folders.add(path)
    found, waiting = [], [""]
    while waiting:
        prefix = waiting.pop()
        for entry in dependencies.entries(top / prefix):
            path = prefix + entry.name
            if entry.name in _NOT_THE_PROJECTS:
                continue
            if path not in paths and not (path in folders and entry.is_dir(follow_symlinks=False)):
                found.append(path)
            elif entry.is_dir(follow_symlinks=False) and not _is_known_as_a_whole(top / path):
                waiting.append(f"{path}/")
    return sorted(found)


def beside_snapshot(top: Path, ignore: Sequence[str], known: Iterable[str] = ()) -> list[str]:
    return beside(top, [*snapshot_paths(top, ignore), *known])


def delete_beside(top: Path, known: Iterable[str]) -> None:
    for path in _to_hide(top, known):
        delete(top / path)


def files_in(top: Path, path: str) -> Iterator[str]:
    """The path itself, or the files in that folder. An empty folder ends in a slash.

    What `lasts` counts as one file.
    """
    if (top / path).is_symlink() or not (top / path).is_dir() or lasts(top / path):
        yield path
        return
    names = os.listdir(top / path) if os.access(top / path, os.R_OK | os.X_OK) else []
    if not names:
        yield f"{path}/"
    for name in names:
        yield from files_in(top, f"{path}/{name}")


@contextlib.contextmanager
def hidden(top: Path, ignore: Sequence[str], local: Collection[str]) -> Iterator[None]:
    """Meanwhile the checkout has only its snapshot, its dependencies and its `local` files."""
    bring_back(top)
    shown = [*snapshot_paths(top, ignore), *local]
    with contextlib.ExitStack() as afterwards:
        afterwards.callback(bring_back, top)
        for path in _to_hide(top, shown):
            aside = _hiding_place(top) / path
            aside.parent.mkdir(parents=True, exist_ok=True)
            (top / path).rename(aside)
        # What was shown stays, even if a check has made git ignore it.
        afterwards.callback(lambda: delete_beside(top, [*shown, *snapshot_paths(top, ignore)]))
        yield


def bring_back(top: Path) -> None:
    """What is hidden. Safe to repeat after a kill."""
    if _hiding_place(top).is_dir():
        _move_into(_hiding_place(top), top)


def _is_known_as_a_whole(folder: Path) -> bool:
    """Not the folder of a submodule that is not checked out, in which git sees nothing."""
    return lasts(folder) or os.path.lexists(folder / ".git")


def _to_hide(top: Path, shown: Iterable[str]) -> list[str]:
    return [path for path in beside(top, shown) if not lasts(top / path)]


def _hiding_place(top: Path) -> Path:
    return support_of(top) / "hidden"


def _move_into(source: Path, target: Path) -> None:
    if all(each.is_dir() and not each.is_symlink() for each in (source, target)):
        for name in os.listdir(source):
            _move_into(source / name, target / name)
        source.rmdir()
    else:
        delete(target)
        source.rename(target)


def lasts(path: Path) -> bool:
    """Dependencies and compilers' caches stay for the whole run."""
    is_cargos = path.name == "target" and (path / "CACHEDIR.TAG").exists()
    return is_cargos or path.name in _COMPILER_CACHES or dependencies.are_in(path)
