"""The repository as a command finds it: where its runs and its registry are kept."""

import os
from pathlib import Path
from typing import NamedTuple

from mam_invoke.git.checkout import Checkout, top_of
from mam_invoke.git.command import Git
from mam_invoke.git.folders import common_folder

REGISTRY = Path(".mam/agent-sessions.yaml")
REGISTRY_VARIABLE = "AGENT_SESSIONS_YAML"  # as in the original Multi-Agent Mux


class Repository(NamedTuple):
    root: Path  # new runs are stored in its `.mam/`, whichever checkout they work in
    top: Path | None  # git's top level; None outside git
    registry: Path
    tasks_folder: Path | None = None  # that of the project's `tasks.py`

    @property
    def checkout(self) -> Checkout:
        """The user's own, where the command was typed."""
        return Checkout(self.root, self.top)

    @property
    def git(self) -> Git:
        """The user's own, for their refs and index. It sees no snapshot."""
        return Git(self.checkout.tree)

    @property
    def folder(self) -> Path:
        return self.checkout.folder

    def make_folder(self) -> None:
        self.checkout.make_folder()

    def as_seen_from(self, root: Path) -> "Repository":
        """As a command finds it that is typed in `root`, which may be in another checkout."""
        if root == self.root:
            return self
        other = find(root)
        tasks = self.tasks_folder
        if tasks and tasks.is_relative_to(self.checkout.tree):
            tasks = other.checkout.tree / tasks.relative_to(self.checkout.tree)
        return other._replace(root=root, tasks_folder=tasks)


def find(start: Path, tasks_folder: Path | None = None) -> Repository:
    """The one around `start`. Outside git, the folder of `tasks.py` stands in for the top."""
    repository = _around(start.resolve(), tasks_folder and tasks_folder.resolve())
    if chosen := os.environ.get(REGISTRY_VARIABLE):
        return repository._replace(registry=Path(os.path.abspath(os.path.expanduser(chosen))))
    return repository


def _around(start: Path, tasks_folder: Path | None) -> Repository:
    top = top_of(start)
    highest = top or start
    if not top and tasks_folder and tasks_folder in start.parents:
        highest = tasks_folder
    for folder in (start, *start.parents):
        if (folder / REGISTRY).exists():
            return Repository(folder, top, folder / REGISTRY, tasks_folder)
        if folder == highest:
            break
    if top and (top / ".git").is_file():
        common = common_folder(top)
        if common.name == ".git" and (common.parent / REGISTRY).exists():
            return Repository(highest, top, common.parent / REGISTRY, tasks_folder)
    return Repository(highest, top, highest / REGISTRY, tasks_folder)
