"""The latest trees that are known to pass their checks, which need no baseline.

Only a baseline is skipped or put off on its word, so losing this file costs nothing else.
"""

import contextlib
import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

from mam_invoke.journal.store import StoredRun
from mam_invoke.system import files

_MOST = 100


def has(run: StoredRun, tree: str, checks: Sequence[str]) -> bool:
    """With an empty `tree`: whether they have passed on any."""
    return _key(tree, checks) in _read(run)


def add(run: StoredRun, tree: str, checks: Sequence[str]) -> None:
    new = [_key(tree, checks), _key("", checks)]
    keys = [*(key for key in _read(run) if key not in new), *new][-_MOST:]
    with contextlib.suppress(OSError):
        files.write_private(_path(run), "\n".join(keys))


def _read(run: StoredRun) -> list[str]:
    try:
        return _path(run).read_text("ascii", "replace").split()
    except OSError:
        return []


def _key(tree: str, checks: Sequence[str]) -> str:
    return hashlib.sha256(json.dumps([tree, *checks]).encode()).hexdigest()


def _path(run: StoredRun) -> Path:
    return run.folder.parent / "passed-trees"
