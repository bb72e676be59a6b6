"""The files that `--path` names."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path


class Selection:
    """Files and folders. With none, everything."""

    def __init__(self, paths: Sequence[str]) -> None:
        self.paths = paths

    def holds(self, path: str) -> bool:
        if not self.paths or "." in self.paths:
            return True
        return any(path == each or path.startswith(f"{each}/") for each in self.paths)


def find_path(typed: str, top: Path, known: Collection[str]) -> str | None:
    """From the current folder, as in git; or else from the top, as our messages list files."""
    if not typed:
        return None
    for start in (Path.cwd(), top):
        file = Path(os.path.normpath(start / typed))
        for spelling in (file, file.parent.resolve() / file.name):  # a folder may be a link by now
            path = os.path.relpath(spelling, top)
            if any(map(Selection([path]).holds, known)):
                return path
    return None
