"""Finding the user's virtualenvs and `node_modules`, and copying them for a checkout."""

import os
import shlex
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

from mam_invoke.checkouts import relocation
from mam_invoke.checkouts.places import delete
from mam_invoke.checkouts.relocation import Moves
from mam_invoke.system import limits, programs
from mam_invoke.system.errors import MamError

YARN_MAPS = (".pnp.cjs", ".pnp.data.json")
_NODE = ("node_modules", ".pnp.loader.mjs", *YARN_MAPS)
_IN_YARN = ("cache", "unplugged", "install-state.gz")
_NOT_SEARCHED = (".git", ".mam", ".tox", ".nox")  # those two make their virtualenvs themselves
_COPY_SECONDS = 3600.0
_SPARE_BYTES = 100 * limits.MIB  # for the run itself
_CLONE = "-c" if sys.platform == "darwin" else "--reflink=always"
_CLONE_OR_COPY = "-c" if sys.platform == "darwin" else "--reflink=auto"


def are_in(path: Path) -> bool:
    is_yarns = path.parent.name == ".yarn" and path.name in _IN_YARN
    return path.name in _NODE or is_yarns or is_venv(path)


def is_venv(folder: Path) -> bool:
    return os.path.isfile(folder / "pyvenv.cfg") and os.path.isdir(folder / "bin")


def find(source: Path, top: Path) -> tuple[list[str], list[str]]:
    """The dependencies that `source` has and `top` lacks, and the folders of Poetry projects.

    They are looked for in each folder that both have, and one level below, as in `.venvs/test`.
    """
    found, poetry, waiting = [], [], [("", True)]
    while waiting:
        prefix, is_shared = waiting.pop()
        for entry in entries(f"{source}/{prefix}"):
            if entry.name == "poetry.lock" and is_shared:
                poetry.append(prefix)
            is_candidate = entry.is_dir() or entry.name in (*_NODE, *_IN_YARN)
            if not is_candidate or entry.name in _NOT_SEARCHED:
                continue
            path, own = prefix + entry.name, top / prefix / entry.name
            if not are_in(source / path):
                is_plain = entry.is_dir(follow_symlinks=False) and not os.path.islink(own)
                if is_shared and is_plain and not os.path.isfile(own):
                    waiting.append((f"{path}/", os.path.isdir(own)))
            elif not os.path.lexists(own):
                found.append(path)
            elif is_venv(own):
                _refuse_if_bound(own, source / path, path)
    return found, poetry


def copy(copies: Mapping[Path, Path], moves: Moves) -> None:
    """Each original to its place, with the user's paths rewritten."""
    contents = {original: _Contents(original) for original in copies}
    needed = sum(each.size for each in contents.values()) + _SPARE_BYTES
    for original, target in copies.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f"{target.name}.partial")
        delete(draft)
        free = shutil.disk_usage(target.parent).free
        if free >= needed:
            _copy_files(original, draft)
        elif _cp(original, draft, _CLONE).status != 0:  # a clone takes no room
            raise MamError(
                f"The run's checkout needs {needed // limits.MIB:,} MiB for a copy of {original} "
                f"and the like, and the disk of {target.parent} has {free // limits.MIB:,} MiB "
                "free. Make room, set XDG_STATE_HOME to a folder on another disk, or work in your "
                "own folder with --in-place."
            )
        needed -= contents[original].size
        relocation.rewrite((draft / path for path in contents[original].with_paths), moves)
        for path in contents[original].links:
            relocation.relink(draft / path, original / path, moves)
        draft.rename(target)


class _Contents:
    def __init__(self, original: Path) -> None:
        self.size = 0
        self.links: list[str] = []  # but for those that stay within it
        self.with_paths: list[str] = []
        start, waiting = len(f"{original}/"), [str(original)]
        while waiting:
            for entry in entries(waiting.pop()):
                self.size += entry.stat(follow_symlinks=False).st_blocks * 512
                if entry.is_symlink():
                    text = os.readlink(entry.path)
                    target = os.path.join(os.path.dirname(entry.path[start:]), text)
                    if os.path.normpath(target).startswith(("/", "..")):
                        self.links.append(entry.path[start:])
                elif entry.is_dir():
                    waiting.append(entry.path)
                elif relocation.holds_paths(entry.path):
                    self.with_paths.append(entry.path[start:])


def entries(folder: str | Path) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:
        return []


def _copy_files(original: Path, target: Path) -> None:
    if _cp(original, target, _CLONE_OR_COPY).status == 0:
        return
    delete(target)
    plain = _cp(original, target)  # not every `cp` and file system knows of clones
    if plain.status != 0:
        raise MamError(
            f"{original} cannot be copied for the run's checkout: {plain.complaint}. Fix that, or "
            "work in your own folder with --in-place."
        )


def _cp(original: Path, target: Path, *options: str) -> programs.Output:
    """Never hard links: tools edit installed files in place."""
    return programs.run(["cp", "-RPp", *options, str(original), str(target)], timeout=_COPY_SECONDS)


def _refuse_if_bound(own: Path, original: Path, path: str) -> None:
    """One that is part of the files cannot be rewritten, and would run the user's code."""
    activate = own / "bin/activate"
    if activate.is_file() and str(original) in relocation.read_script(activate):
        raise MamError(
            f"Git does not ignore the virtualenv {path}, so a checkout cannot have its own. Add it "
            f"to .gitignore (and if it is tracked, run `git rm -r --cached {shlex.quote(path)}`), "
            "or work in your own folder with --in-place."
        )
