"""The latest trees that are known to pass their checks, which need no baseline.

Only a baseline is skipped or put off on its word, so losing this file costs nothing else.
"""

import contextlib
import hashlib
import json

from mam_invoke.engine.run import Run
from mam_invoke.system import files

_FILE = "passed-trees"
_MOST = 100


def has(run: Run, tree: str) -> bool:
    """With an empty `tree`: whether they have passed on any."""
    return _key(run, tree) in _read(run)


def add(run: Run, tree: str) -> None:
    new = [_key(run, tree), _key(run, "")]
    keys = [*(key for key in _read(run) if key not in new), *new][-_MOST:]
    with contextlib.suppress(OSError):
        files.write_private(run.stored.folder.with_name(_FILE), "\n".join(keys))


def _read(run: Run) -> list[str]:
    try:
        return run.stored.folder.with_name(_FILE).read_text("ascii", "replace").split()
    except OSError:
        return []


def _key(run: Run, tree: str) -> str:
    """A pass in the user's folder says nothing of a checkout."""
    where = ["in a checkout", *run.options.setup] if run.in_checkout else []
    return hashlib.sha256(json.dumps([tree, *run.options.check, *where]).encode()).hexdigest()
