"""Telling whether a copy of a checkout still has that checkout's dependencies."""

import contextlib
import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

from mam_invoke.checkouts import dependencies, extra_files
from mam_invoke.git.folders import support_of

# Running the code writes these, and installs nothing.
_CACHES = ("__pycache__", ".cache", ".vite", ".vite-temp", ".vitest", ".tmp")
_FILE = "dependencies.stamp"


def stamp(top: Path, ignore: Sequence[str]) -> str:
    """It changes with the size or the age of any file of the dependencies."""
    found = [top / path for path in extra_files.beside_snapshot(top, ignore)]
    found += sorted(support_of(top).glob("*/*"))
    waiting = [str(path) for path in found if dependencies.are_in(path)]
    digest = hashlib.sha256()
    while waiting:
        for entry in dependencies.entries(waiting.pop()):
            if not entry.is_dir(follow_symlinks=False):
                with contextlib.suppress(FileNotFoundError):  # the creator may be installing
                    status = entry.stat(follow_symlinks=False)
                    digest.update(
                        os.fsencode(f"{entry.path} {status.st_size} {status.st_mtime_ns}")
                    )
            elif entry.name not in _CACHES:
                waiting.append(entry.path)
    return digest.hexdigest()


def note(top: Path, ignore: Sequence[str], of_model: str) -> None:
    (support_of(top) / _FILE).write_text(of_model + stamp(top, ignore))


def holds(top: Path, ignore: Sequence[str], of_model: str) -> bool:
    """False once the creator or the reviewer has installed or edited something."""
    path = support_of(top) / _FILE
    return path.is_file() and path.read_text() == of_model + stamp(top, ignore)
