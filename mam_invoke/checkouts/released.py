"""The checkouts that version 0.1 made: git worktrees, in `.mam/worktrees/`."""

import os
import shutil
from pathlib import Path

from mam_invoke.checkouts import dependencies
from mam_invoke.checkouts.places import delete
from mam_invoke.checkouts.records import Record
from mam_invoke.git import folders
from mam_invoke.git.command import Git


def is_one(record: Record) -> bool:
    return Path(record.top).parent.parts[-2:] == (".mam", "worktrees")


def top_of(record: Record, common: Path, mam_folder: Path) -> Path:
    """It lies in the project, so it was moved or copied along with that."""
    top = Path(record.top)
    if (top / ".git").is_file() and folders.common_folder(top) == common:
        return top
    return mam_folder / "worktrees" / record.name


def relink(record: Record, common: Path) -> bool:
    """Whether git still knows it. `git worktree repair` would change a copy's original."""
    own = common / "worktrees" / record.name
    if own.is_dir():
        (Path(record.top) / ".git").write_bytes(os.fsencode(f"gitdir: {own}\n"))
    return own.is_dir()


def copy_out(record: Record, common: Path, origin: Path, top: Path) -> Record:
    """Copy its files and its index to `top`, without dependencies. Returns the record for that."""
    old = Path(record.top)

    def left_out(folder: str, names: list[str]) -> list[str]:
        found = [name for name in names if dependencies.are_in(Path(folder, name))]
        for name in found:
            if _only_leads_to_the_users(Path(folder, name)):
                delete(Path(folder, name))
        return [*found, ".git"] if folder == str(old) else found

    shutil.copytree(old, top, symlinks=True, ignore=left_out)
    (top / ".git").mkdir()
    git, head, branch = Git(origin), record.head, None  # that is a commit or a branch
    if relink(record, common):
        git, head, branch = Git(old), "HEAD", Git(old).branch()
        shutil.copy2(git.path("index"), top / ".git/index")
    head = git("rev-parse", head)
    return record._replace(top=str(top), head=head, branch=branch, tree=git.tree_of(head))


def remove(top: Path, common: Path, records_folder: Path) -> None:
    # Not `git worktree prune`, which would also forget the user's unmounted worktrees.
    for folder in (top, common / "worktrees" / top.name, records_folder / top.name):
        delete(folder)


def _only_leads_to_the_users(folder: Path) -> bool:
    if folder.name == "node_modules":
        return (folder / ".gitignore").is_file() and (folder / ".gitignore").read_bytes() == b"*\n"
    return any(folder.glob("lib*/*/site-packages/zz_mam_checkout.pth"))
