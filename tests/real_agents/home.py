"""The whole environment of a CLI under test: a fresh HOME, and nothing of the user's."""

import shutil
from pathlib import Path

from .settings import configure


def fresh_environment(folder, project, url, installed):
    """Make a HOME in `folder`, and a PATH on which the installed copies come first."""
    home, programs = folder / "home", folder / "bin"
    (home / "tmp").mkdir(parents=True)
    programs.mkdir()
    for name, copy in installed.items():
        (programs / name).symlink_to(copy["program"])
    # Linked one by one, since their own folders may hold the user's agent CLIs.
    for name in ("node", "npm", "git", "tmux"):
        (programs / name).symlink_to(Path(shutil.which(name)).resolve())
    versions = {name: copy["version"] for name, copy in installed.items()}
    return {
        "HOME": str(home),
        "TMPDIR": str(home / "tmp"),
        "PATH": f"{programs}:/usr/bin:/bin",
        "SHELL": "/bin/bash",
        "LANG": "C.UTF-8",
        "TERM": "xterm-256color",
        **configure(home, project, url, versions),
    }
