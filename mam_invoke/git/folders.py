"""Where a repository's checkouts are. It is read off the disk, since every command asks."""

import contextlib
import json
import os
from pathlib import Path
from typing import NamedTuple

SUPPORT = ".mam-support"  # beside a checkout of ours: what it needs, and no tool should walk into
OWNER_FILE = "owner.json"
LOCAL_FILES = "mam-local-files.json"

Stamps = dict[str, list[int]]  # for each path, its size and age when it was put there


class Owner(NamedTuple):
    """Whose a checkout of ours is, as of the last time that it was opened."""

    name: str
    common: str  # git's folder of the user's repository
    root: str  # the folder whose `.mam/` holds the run
    is_scratch: bool


def own_folder(top: Path) -> Path:
    """Git's folder for this checkout."""
    link = top / ".git"
    return link if link.is_dir() else top / _read_path(link).removeprefix("gitdir: ")


def common_folder(top: Path) -> Path:
    """Git's folder for all checkouts of the repository."""
    own = own_folder(top)
    if own == top / ".git":
        return own.resolve()
    if (own / "commondir").is_file():
        return (own / _read_path(own / "commondir")).resolve()
    if own.parent.name == "worktrees":  # git is still making it, or has forgotten it
        return own.parent.parent.resolve()
    return own.resolve()


def nearest_top(folder: Path) -> Path | None:
    """The checkout that holds `folder`."""
    return next((each for each in (folder, *folder.parents) if os.path.exists(each / ".git")), None)


def all_tops(top: Path) -> list[Path]:
    """Every checkout of the repository that `top` is one of."""
    common = common_folder(top)
    tops = [top]
    if common.name == ".git":
        tops.append(common.parent)
    for pointer in sorted(common.glob("worktrees/*/gitdir")):
        with contextlib.suppress(OSError):  # it is being removed, or its disk is not mounted
            other = (pointer.parent / _read_path(pointer)).parent.resolve()
            if common_folder(other) == common:  # a copied repository lists the original's
                tops.append(other)
    return list(dict.fromkeys(tops))


def is_released(top: Path) -> bool:
    """Whether version 0.1 made that checkout."""
    return top.parent.parts[-2:] == (".mam", "worktrees")


def support_of(top: Path) -> Path:
    return top.parent / (f"{SUPPORT}-{top.name}" if is_released(top) else SUPPORT)


def owner_in(support: Path) -> Owner | None:
    try:
        return Owner(**json.loads((support / OWNER_FILE).read_bytes()))
    except (OSError, ValueError):
        return None


def local_files_of(top: Path) -> Stamps:
    """What was copied into a checkout of ours, or made by --setup. The user's own has none."""
    try:
        return dict(json.loads((support_of(top) / LOCAL_FILES).read_bytes()))
    except (FileNotFoundError, NotADirectoryError):
        return {}


def run_of(top: Path) -> str:
    """The run that a checkout of ours was made for. Version 0.1 named the folder after it."""
    owner = owner_in(support_of(top))
    return owner.name if owner else top.name


def maker_of(top: Path) -> Path | None:
    """For a checkout of ours, the `.mam` folder that holds its run."""
    if is_released(top):
        return top.parent.parent
    owner = owner_in(support_of(top))
    return Path(owner.root) / ".mam" if owner else None


def _read_path(file: Path) -> str:
    return os.fsdecode(file.read_bytes()).rstrip("\r\n")
