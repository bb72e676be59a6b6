"""Where the project is: its root, its checkout and its registry."""

import os
from pathlib import Path
from typing import NamedTuple

from mam_invoke.errors import MamError
from mam_invoke.workspace.git import Git

REGISTRY = Path(".mam/agent-sessions.yaml")


class Project(NamedTuple):
    root: Path
    checkout: Path | None  # git's top level; None outside git
    registry: Path

    @property
    def folder(self) -> Path:
        return self.root / ".mam"

    @property
    def tree(self) -> Path:
        """The folder whose files a run changes."""
        return self.checkout or self.root

    def make_folder(self) -> None:
        self.folder.mkdir(exist_ok=True)
        if not (self.folder / ".gitignore").exists():
            (self.folder / ".gitignore").write_text("*\n")


def find(start: Path, tasks_folder: Path | None = None) -> Project:
    """The project around `start`. Outside git, the folder of `tasks.py` stands in for the top."""
    start = start.resolve()
    checkout = checkout_of(start)
    tasks_folder = tasks_folder and tasks_folder.resolve()
    top = checkout or (tasks_folder if tasks_folder and tasks_folder in start.parents else start)
    for folder in (start, *start.parents):
        if (folder / REGISTRY).exists():
            return Project(folder, checkout, folder / REGISTRY)
        if folder == top:
            break
    if checkout and (checkout / ".git").is_file():
        common = (checkout / Git(checkout)("rev-parse", "--git-common-dir")).resolve()
        if common.name == ".git" and (common.parent / REGISTRY).exists():
            return Project(top, checkout, common.parent / REGISTRY)
    return Project(top, checkout, top / REGISTRY)


def checkout_of(folder: Path) -> Path | None:
    """The top level of the git checkout that holds `folder`."""
    if not any(os.path.lexists(each / ".git") for each in (folder, *folder.parents)):
        return None
    output = Git(folder).attempt("rev-parse", "--show-toplevel")
    if output.status == 0:
        return Path(os.fsdecode(output.stdout).removesuffix("\n"))
    if "not a git repository (or any" in output.complaint:
        return None
    raise MamError(f"git cannot work in {folder}: {output.complaint}")
