"""A checkout's own copies of the user's virtualenvs and `node_modules`."""

import os
from pathlib import Path


def are_in(path: Path) -> bool:
    return path.name == "node_modules" or is_venv(path)


def is_venv(folder: Path) -> bool:
    return os.path.isfile(folder / "pyvenv.cfg") and os.path.isdir(folder / "bin")
