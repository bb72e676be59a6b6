"""The `.git` of a checkout: it borrows objects, and shares nothing else with the user's.

Its files are written as gitrepository-layout(5) describes them, which saves a process for each.
"""

import os
import shutil
from pathlib import Path

from mam_invoke.checkouts import git_config
from mam_invoke.checkouts.places import delete
from mam_invoke.git.command import Git
from mam_invoke.git.folders import common_folder, own_folder

_UNFINISHED_WORK = (
    "index.lock", "HEAD.lock", "MERGE_HEAD", "MERGE_MSG", "MERGE_MODE", "SQUASH_MSG",
    "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply", "sequencer",
)  # fmt: skip


def write(top: Path, origin: Path, objects: Path, head: str, branch: str | None) -> None:
    """Make it, or renew all but its index. `origin` is the user's checkout."""
    folder, users = top / ".git", Git(origin)
    common, own = common_folder(origin), own_folder(origin)
    if not folder.is_dir():
        delete(folder)
    for name in ("objects/info", "refs/heads", "refs/tags", "info", "hooks"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    (folder / "config").write_bytes(git_config.lasting(users, head))
    kinds = ("refs/heads", "refs/tags", "refs/remotes")
    refs = users.data("for-each-ref", "--format=%(objectname) %(refname)", *kinds)
    (folder / "packed-refs").write_bytes(refs)
    for source, name in (
        (common, "shallow"), (common, "info/attributes"), (common, "info/exclude"),
        (own, "info/sparse-checkout"),
    ):  # fmt: skip
        if (source / name).is_file():
            shutil.copyfile(source / name, folder / name)
    for keys in (common / "git-crypt", own / "git-crypt"):
        if keys.is_dir():  # not a link, through which `git-crypt lock` would delete the user's
            shutil.copytree(keys, folder / "git-crypt", dirs_exist_ok=True)
    point_head(top, head, branch)
    borrow(top, objects)  # last, since it tells that the folder is whole


def borrow(top: Path, objects: Path) -> None:
    (top / ".git/objects/info/alternates").write_bytes(os.fsencode(f"{objects}\n"))


def borrows_from(top: Path, objects: Path) -> bool:
    """False once the repository has moved, or the checkout's `.git` was deleted or replaced."""
    alternates = top / ".git/objects/info/alternates"
    is_whole = alternates.is_file() and (top / ".git/HEAD").is_file()
    return is_whole and alternates.read_bytes() == os.fsencode(f"{objects}\n")


def point_head(top: Path, head: str, branch: str | None) -> None:
    folder = top / ".git"
    if branch:
        ref = folder / "refs/heads" / branch
        delete(ref)
        ref.parent.mkdir(parents=True, exist_ok=True)
        ref.write_text(f"{head}\n")
    (folder / "HEAD").write_bytes(os.fsencode(f"ref: refs/heads/{branch}\n" if branch else head))


def drop_unfinished_work(top: Path) -> None:
    """A merge or the like that was begun, and the locks of a git that was killed."""
    for name in _UNFINISHED_WORK:
        delete(top / ".git" / name)
