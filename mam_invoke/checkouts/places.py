"""Where checkouts lie: outside the project, in a folder that only the user can read."""

import contextlib
import hashlib
import os
import shutil
import stat
import tempfile
from collections.abc import Sequence
from pathlib import Path

from mam_invoke.checkouts.records import Records
from mam_invoke.git.folders import SUPPORT, Owner, owner_in
from mam_invoke.system.errors import MamError


def candidates() -> list[Path]:
    """The best first. The others serve a project that holds the first, or a read-only home."""
    state = os.environ.get("XDG_STATE_HOME", "")
    if not os.path.isabs(state):
        state = os.path.expanduser("~/.local/state")
    spare = Path(tempfile.gettempdir(), f"mam-checkouts-{os.getuid()}")
    return [Path(state, "mam/checkouts"), spare]


def new_top(name: str, common: Path, projects: Sequence[Path]) -> Path:
    """The same for the same run, since agent CLIs file their conversations by folder.

    It ends in the name of the project's folder, after which tools name what they make.
    """
    for folder in candidates():
        real = folder.resolve()
        if not any(map(real.is_relative_to, projects)) and _make_private(folder):
            return real / f"{name}-{short_hash(common)}" / projects[0].name
    raise MamError(
        "There is no folder outside the project for the run's checkout. Set XDG_STATE_HOME to "
        "one that you may write to, or work in your own folder with --in-place."
    )


def orphans() -> dict[Path, Owner]:
    """The folder around each checkout whose repository was moved or deleted."""
    found = {}
    own = [
        each.resolve()
        for each in candidates()
        if each.exists() and each.stat().st_uid == os.getuid()
    ]
    for support in sorted(each for folder in own for each in folder.glob(f"*/{SUPPORT}")):
        if owner := owner_in(support):
            record = Records(Path(owner.common)).get(owner.name)
            if not (record and Path(record.top).parent == support.parent):
                found[support.parent] = owner
    return found


def short_hash(path: Path) -> str:
    return hashlib.sha256(os.fsencode(path)).hexdigest()[:6]


def delete(path: Path) -> None:
    """A file, a link or a whole folder, if it is there."""
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
        return
    shutil.rmtree(path, ignore_errors=True)
    if path.exists():  # tools such as Go leave folders that may not be written to
        for parent, names, _ in os.walk(path):
            for folder in (Path(parent, name) for name in (".", *names)):
                if not folder.is_symlink():
                    with contextlib.suppress(OSError):
                        folder.chmod(0o700)
        shutil.rmtree(path, ignore_errors=True)


def _make_private(folder: Path) -> bool:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        status = folder.lstat()
        if status.st_uid != os.getuid():
            return False
        if stat.S_IMODE(status.st_mode) != 0o700:
            folder.chmod(0o700)
    except OSError:
        return False
    return os.access(folder, os.W_OK)
