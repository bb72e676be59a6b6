"""Where the user's keys come from: files and variables with telling names."""

import contextlib
import os
import re
import tempfile
from collections import deque
from collections.abc import Collection, Iterator
from fnmatch import translate
from pathlib import Path

from mam_invoke.git.command import Git
from mam_invoke.git.folders import own_folder
from mam_invoke.system import keys, limits
from mam_invoke.system.errors import MamError
from mam_invoke.system.text import decode

_FILES = (
    *(".env", ".env.*", "*.env", ".envrc", ".dev.vars", "*.tfvars", "local_settings.py"),
    *("*.pem", "*.key", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"),
    *(".netrc", ".npmrc", ".pypirc", ".pgpass", ".git-credentials"),
    *("credentials", "credentials.json", "client_secret*.json", "service[-_]account*.json"),
    *("secrets.json", "secrets.toml", "secrets.yaml", "secrets.yml"),
)
_FILE = re.compile("|".join(map(translate, _FILES)))
_EXAMPLE = re.compile(r"example|sample|template|\.(dist|tmpl|tpl|defaults?)\b", re.IGNORECASE)
_VARIABLE = re.compile(
    r"TOKEN|SECRET|PASSW|PASSPHRASE|CREDENTIAL|APIKEY|(^|_)(KEYS?|PASS|PAT)(_|$)", re.IGNORECASE
)
_NOT_THE_USERS = {".git", ".mam", "node_modules", "site-packages", "__pycache__"}
# A folder with one of these is another repository, a virtualenv or a cache.
_MARKS_OF_OTHERS = {".git", "pyvenv.cfg", "CACHEDIR.TAG"}


def candidates(top: Path) -> dict[str, str]:
    """Each with its source. Those that HEAD holds, as in a committed file, are no keys."""
    sources = [(f"${name}", value) for name, value in os.environ.items() if _VARIABLE.search(name)]
    for folder in (*_last_copies(top), top):
        for path in _files(folder):
            with contextlib.suppress(OSError):
                if path.is_file() and path.stat().st_size <= limits.KEY_FILE_BYTES:
                    text = decode(path.read_bytes(), "replace")
                    sources.append((str(path.relative_to(folder)), text))
    # A request with a masked path could not be followed.
    our_paths = f"{top} {Path.home()} {tempfile.gettempdir()}"
    return {
        run: source
        for source, text in sources
        for run in keys.runs_in(text.encode(errors="replace"))
        if run not in our_paths
    }


def held_by(git: Git | None, commit: str | None, runs: Collection[str]) -> list[str]:
    """Those that a commit or a tree holds. If git cannot tell, all count as keys."""
    if not (git and commit):
        return []
    command = ("grep", "--no-recurse-submodules", "--no-color", "-a", "-h", "-o", "-F", "-f", "-")
    try:
        found = git.attempt(*command, commit, "--", stdin="\n".join(runs).encode()).text
    except (MamError, OSError):
        return []
    return [run for run in runs if run in found]


def _last_copies(top: Path) -> list[Path]:
    """Of what runs have moved or overwritten. Its keys may be in the files that they left."""
    return list(own_folder(top).glob("mam/own-work/*/start")) if (top / ".git").exists() else []


def _files(top: Path) -> Iterator[Path]:
    """Nearest first. Git would be no quicker, as it does not look into ignored folders."""
    folders, seen = deque([str(top)]), 0
    while folders and seen < limits.KEY_SEARCH_ENTRIES:
        folder = folders.popleft()
        try:
            entries = {entry.name: entry for entry in os.scandir(folder)}
        except OSError:
            continue
        seen += len(entries)
        if folder != str(top) and not _MARKS_OF_OTHERS.isdisjoint(entries):
            continue
        for name, entry in entries.items():
            if entry.is_dir(follow_symlinks=False):
                if name not in _NOT_THE_USERS:
                    folders.append(entry.path)
            elif _FILE.match(name) and not _EXAMPLE.search(name):
                yield Path(entry.path)
