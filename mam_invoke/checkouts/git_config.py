"""The git config of a checkout, made from the user's settings as they are in force.

A checkout is another repository, so git would miss their local settings and what `includeIf` adds.
"""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from mam_invoke.git.command import Git

# What decides how files are stored, shown and merged, and who the user is.
_COPIED = re.compile(
    r"""(?x) (filter|diff|merge|user|author|committer|i18n|lfs|submodule)\..*
    | core\.(autocrlf|eol|filemode|symlinks|ignorecase|precomposeunicode|whitespace
             |excludesfile|attributesfile|sparsecheckout|sparsecheckoutcone)"""
)
_ADDRESS = re.compile(r"(?P<remote>remote\..+)\.(url|pushurl)")
_FIXED = {
    "core.repositoryformatversion": "0",
    "core.bare": "false",
    "core.logallrefupdates": "true",
    "core.fsmonitor": "false",  # its daemon would outlive the checkout
    "gc.auto": "0",
    "maintenance.auto": "false",
    "url./dev/null/.pushinsteadof": "",
    "submodule.active": ".",
    "lfs.skipdownloaderrors": "true",  # what the user has not fetched stays a pointer
}
# These describe the user's repository itself, or would give the checkout somewhere to push.
_NOT_LENT = (
    "core.repositoryformatversion", "core.bare", "core.worktree", "core.filemode", "core.symlinks",
    "core.ignorecase", "core.sparsecheckout", "core.fsmonitor", "core.splitindex", "extensions.",
    "index.", "include.", "includeif.", "remote.", "branch.", "url.", "submodule.", "lfs.storage",
    "filter.",
)  # fmt: skip
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n"})


def lasting(users: Git, head: str) -> bytes:
    scoped = _scoped_settings(users)
    theirs = {key: value for _, key, value in scoped}
    settings = {key: theirs[key] for key in theirs if _COPIED.fullmatch(key)}
    # A remote of the global config is the checkout's too, and its addresses cannot be unset.
    for scope, key, _ in scoped:
        if scope not in ("local", "worktree") and (address := _ADDRESS.fullmatch(key)):
            settings[f"{address['remote']}.vcs"] = "not-from-a-checkout"  # git has no such helper
    # A partial clone fetches what it lacks from such a remote.
    for remote in (key.removesuffix(".promisor") for key in theirs if key.endswith(".promisor")):
        own = f"{remote}-objects" if f"{remote}.vcs" in settings else remote
        settings[f"{own}.pushurl"] = "/dev/null"
        for name in ("url", "promisor", "partialclonefilter"):
            if f"{remote}.{name}" in theirs:
                settings[f"{own}.{name}"] = theirs[f"{remote}.{name}"]
    settings |= {**_FIXED, "lfs.storage": str(users.common / theirs.get("lfs.storage", "lfs"))}
    if len(head) > 40:
        settings |= {"core.repositoryformatversion": "1", "extensions.objectformat": "sha256"}
    return _text(settings.items())


def lend(users: Git, checkout: Git, file: Path) -> None:
    """The user's hooks and other settings, for a commit. They last until `file` is deleted.

    On the command line they would also reach the repositories that a hook makes, as its tests may.
    """
    lent = [(key, value) for key, value in _settings(users) if not key.startswith(_NOT_LENT)]
    lent += [("core.hookspath", str(_hooks_folder(users))), ("maintenance.auto", "false")]
    file.write_bytes(_text(lent))
    config, include = checkout.common / "config", _text([("include.path", str(file))])
    config.write_bytes(config.read_bytes().replace(include, b"") + include)  # the last one wins


def has_pre_commit_hook(users: Git) -> bool:
    """As a file, or since git 2.54 in the config."""
    in_config = (key.startswith("hook.") and v == "pre-commit" for key, v in _settings(users))
    return os.access(_hooks_folder(users) / "pre-commit", os.X_OK) or any(in_config)


def _hooks_folder(users: Git) -> Path:
    output = users.attempt("rev-parse", "--git-path", "hooks", as_user=True)
    return users.top / os.fsdecode(output.stdout).removesuffix("\n")


def _settings(users: Git) -> list[tuple[str, str]]:
    return [(key, value) for _, key, value in _scoped_settings(users)]


def _scoped_settings(users: Git) -> list[tuple[str, str, str]]:
    output = users.attempt("config", "--list", "--show-scope", "-z", as_user=True)
    fields = os.fsdecode(output.stdout).split("\0")
    records = zip(fields[:-1:2], (each.partition("\n") for each in fields[1::2]), strict=True)
    return [(scope, key, value if has else "true") for scope, (key, has, value) in records]


def _text(settings: Iterable[tuple[str, str]]) -> bytes:
    entries = []
    for key, value in settings:
        section, _, rest = key.partition(".")
        subsection, has_subsection, name = rest.rpartition(".")
        if has_subsection:
            section += f' "{subsection.translate(_ESCAPES)}"'
        entries.append(f'\n[{section}]\n\t{name} = "{value.translate(_ESCAPES)}"\n')
    return os.fsencode("".join(entries))
