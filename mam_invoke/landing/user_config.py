"""Lending a checkout the user's hooks and git settings, for as long as a commit takes.

A checkout is another repository, so git would miss their local settings and what `includeIf` adds.
They go into a file that the checkout's config includes. On the command line they would also reach
the repositories that a hook makes, as its tests may.
"""

import os
from pathlib import Path

from mam_invoke.git.command import Git

# These describe the user's repository itself, or would give the checkout somewhere to push.
_NOT_LENT = (
    "core.repositoryformatversion", "core.bare", "core.worktree", "core.filemode", "core.symlinks",
    "core.ignorecase", "core.sparsecheckout", "core.fsmonitor", "core.splitindex", "extensions.",
    "index.", "include.", "includeif.", "remote.", "branch.", "url.", "submodule.", "lfs.storage",
    "filter.",
)  # fmt: skip
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n"})


def lend(users: Git, checkout: Git, file: Path) -> None:
    """It ends when `file` is deleted, since git skips an include that is missing."""
    lent = [(key, value) for key, value in _settings(users) if not key.startswith(_NOT_LENT)]
    lent += [("core.hookspath", str(_hooks_folder(users))), ("maintenance.auto", "false")]
    file.write_bytes(b"".join(_entry(key, value) for key, value in lent))
    config, include = checkout.common / "config", _entry("include.path", str(file))
    config.write_bytes(config.read_bytes().replace(include, b"") + include)  # the last one wins


def has_pre_commit_hook(users: Git) -> bool:
    """As a file, or since git 2.54 in the config."""
    in_config = (key.startswith("hook.") and v == "pre-commit" for key, v in _settings(users))
    return os.access(_hooks_folder(users) / "pre-commit", os.X_OK) or any(in_config)


def _hooks_folder(users: Git) -> Path:
    output = users.attempt("rev-parse", "--git-path", "hooks", as_user=True)
    return users.top / os.fsdecode(output.stdout).removesuffix("\n")


def _settings(users: Git) -> list[tuple[str, str]]:
    listing = os.fsdecode(users.attempt("config", "--list", "-z", as_user=True).stdout)
    records = (record.partition("\n") for record in listing.split("\0")[:-1])
    return [(key, value if has_value else "true") for key, has_value, value in records]


def _entry(key: str, value: str) -> bytes:
    section, _, rest = key.partition(".")
    subsection, has_subsection, name = rest.rpartition(".")
    if has_subsection:
        section += f' "{subsection.translate(_ESCAPES)}"'
    return os.fsencode(f'\n[{section}]\n\t{name} = "{value.translate(_ESCAPES)}"\n')
