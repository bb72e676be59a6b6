"""For showing that a folder is as it was."""

import hashlib
import os
from pathlib import Path


def contents(folder):
    """Of each file its mode and a hash of its bytes, and of each link its target."""
    found = {}
    for parent, folders, names in os.walk(folder):
        for path in (Path(parent, name) for name in (*folders, *names)):
            data = os.fsencode(os.readlink(path)) if path.is_symlink() else b""
            if path.is_file() and not data:
                data = path.read_bytes()
            found[str(path.relative_to(folder))] = path.lstat().st_mode, hashlib.sha1(data).digest()
    return found
