"""The checkouts that version 0.1 made: git worktrees, in `.mam/worktrees/`.

They stay in that place, which an open turn and the agents' conversations name.
"""

import shutil
from pathlib import Path

from mam_invoke.checkouts import extra_files
from mam_invoke.checkouts.places import delete
from mam_invoke.checkouts.records import Record
from mam_invoke.git import folders
from mam_invoke.git.command import Git


def top_of(record: Record, common: Path, mam_folder: Path) -> Path:
    """It lies in the project, so it was moved or copied along with that."""
    top = Path(record.top)
    if (top / ".git").is_file():
        is_ours = folders.common_folder(top) == common
    else:
        owner = folders.owner_in(folders.support_of(top))
        is_ours = bool(owner and owner.common == str(common))
    return top if is_ours else mam_folder / "worktrees" / record.name


def take_over(record: Record, common: Path, origin: Path) -> Record:
    """Keep what git knew of the worktree, and return a record like ours. Safe to repeat."""
    top, theirs = Path(record.top), common / "worktrees" / record.name
    git, head, branch = Git(origin), record.head, None  # that is a commit or a branch
    if not (top / ".git").is_dir():
        delete(top / ".git")
    for name, folder in (("index", top / ".git"), (folders.LOCAL_FILES, folders.support_of(top))):
        folder.mkdir(exist_ok=True)
        if (theirs / name).exists():
            shutil.copy2(theirs / name, folder / name)
    if theirs.is_dir():
        git, head = Git(top, {"GIT_DIR": str(theirs)}), "HEAD"
        branch = git.branch()
    head = git("rev-parse", head)
    return record._replace(head=head, branch=branch, tree=git.tree_of(head))


def forget(name: str, common: Path, records_folder: Path) -> None:
    """Not by `git worktree prune`, which would also forget the user's unmounted worktrees."""
    delete(common / "worktrees" / name)
    delete(records_folder / name)


def remove_stand_ins(top: Path) -> None:
    """Its thin virtualenvs and its links to packages, which led to the user's own."""
    for path in extra_files.beside_snapshot(top, ()):
        rules = top / path / ".gitignore"
        has_links = (
            path.endswith("node_modules") and rules.is_file() and rules.read_bytes() == b"*\n"
        )
        if has_links or any((top / path).glob("lib*/*/site-packages/zz_mam_checkout.pth")):
            delete(top / path)
