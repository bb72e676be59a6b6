"""Where a repository's checkouts are. It is read off the disk, since every command asks."""

import contextlib
import os
from pathlib import Path


def common_folder(top: Path) -> Path:
    """Git's folder for all checkouts of the repository."""
    link = top / ".git"
    if link.is_dir():
        return link.resolve()
    own = top / _read_path(link).removeprefix("gitdir: ")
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


def maker_of(top: Path) -> Path | None:
    """For a checkout of ours, the `.mam` folder that it is in."""
    if top.parent.name == "worktrees" and top.parent.parent.name == ".mam":
        return top.parent.parent
    return None


def _read_path(file: Path) -> str:
    return os.fsdecode(file.read_bytes()).rstrip("\r\n")
