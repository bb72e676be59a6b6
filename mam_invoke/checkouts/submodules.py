"""A checkout's submodules, which borrow from the user's own copies."""

from pathlib import Path

from mam_invoke.checkouts import git_folder
from mam_invoke.git.command import Git
from mam_invoke.git.folders import common_folder
from mam_invoke.system.text import Say

_GITLINK = "160000 "


def check_out(top: Path, origin: Path, warn: Say) -> None:
    """Bring each submodule that the user has to the commit that the checkout's index names."""
    for path, commit in _listed(top).items():
        own, users = top / path, origin / path
        if not (own.is_dir() and (users / ".git").exists()):
            continue
        if not (own / ".git").exists():
            if not has_commit(users, commit):
                warn(f"The submodule {path} is empty in the checkout: yours lacks {commit[:7]}")
                continue
            git_folder.write(own, users, common_folder(users) / "objects", commit, None)
        elif Git(own).resolve("HEAD") == commit:
            continue
        Git(own)("checkout", "--quiet", "--force", "--no-recurse-submodules", "--detach", commit)
        check_out(own, users, warn)


def borrow_again(top: Path, origin: Path) -> None:
    """After the user's repository has moved."""
    for path in _listed(top):
        if (top / path / ".git/objects/info").is_dir() and (origin / path / ".git").exists():
            git_folder.borrow(top / path, common_folder(origin / path) / "objects")
            borrow_again(top / path, origin / path)


def with_own_commits(top: Path, origin: Path) -> list[str]:
    """The submodules whose HEAD the user's copy lacks."""
    present = [path for path in _listed(top) if (top / path / ".git").exists()]
    present = [path for path in present if (origin / path / ".git").exists()]
    heads = {path: Git(top / path).resolve("HEAD") for path in present}
    return [path for path, head in heads.items() if head and not has_commit(origin / path, head)]


def _listed(top: Path) -> dict[str, str]:
    if not (top / ".gitmodules").is_file():
        return {}
    entries = Git(top)("ls-files", "-z", "--stage").split("\0")
    links = (entry.partition("\t") for entry in entries if entry.startswith(_GITLINK))
    return {path: details.split(" ")[1] for details, _, path in links}


def has_commit(folder: Path, commit: str) -> bool:
    return (folder / ".git").exists() and bool(Git(folder).resolve(f"{commit}^{{commit}}"))
