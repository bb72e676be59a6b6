"""A folder that agents and checks work in: the user's own, or one that a run made."""

import os
from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from mam_invoke.git.command import Git
from mam_invoke.system import files
from mam_invoke.system.errors import MamError


class Checkout(NamedTuple):
    root: Path  # the work folder
    top: Path | None  # git's top level, at or above the root; None outside git
    variables: Mapping[str, str] = MappingProxyType({})  # added for its checks and agents

    @property
    def folder(self) -> Path:
        """Where its agents may write their replies."""
        return self.root / ".mam"

    @property
    def tree(self) -> Path:
        """The folder whose files a run changes."""
        return self.top or self.root

    def make_folder(self) -> None:
        self.folder.mkdir(exist_ok=True)
        if files.is_missing_or_empty(self.folder / ".gitignore"):
            (self.folder / ".gitignore").write_text("*\n")


def top_of(folder: Path) -> Path | None:
    """The top level of the git checkout that holds `folder`."""
    if not any(os.path.lexists(each / ".git") for each in (folder, *folder.parents)):
        return None
    output = Git(folder).attempt("rev-parse", "--show-toplevel")
    if output.status == 0:
        return Path(os.fsdecode(output.stdout).removesuffix("\n"))
    if "not a git repository (or any" in output.complaint:
        return None
    raise MamError(f"git cannot work in {folder}: {output.complaint}")
