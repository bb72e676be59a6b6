"""Starting and reading the branch that a run commits on."""

from mam_invoke.git.command import Git
from mam_invoke.system.errors import MamError
from mam_invoke.system.text import one_line


def check_new_branch(git: Git, name: str) -> None:
    if name.startswith("-") or git.attempt("check-ref-format", f"refs/heads/{name}").status != 0:
        raise MamError(f"'{name}' is not a valid branch name. Give --branch another.")
    if git.resolve(f"refs/heads/{name}"):
        raise MamError(f"The branch '{name}' exists. Switch to it yourself, or name a new one.")


def start_branch(git: Git, name: str) -> None:
    git("switch", "--quiet", "--create", name)


def recent_subjects(git: Git, head: str | None) -> list[str]:
    if not head:
        return []
    command = ("log", "-8", "--no-merges", "--no-show-signature", "--format=%s", head, "--")
    return [one_line(subject) for subject in git(*command).split("\n") if subject]


def scratch_commit(git: Git, tree: str, parent: str | None = None) -> str:
    """One on no branch, for the git commands that take no bare tree."""
    identity = ("-c", "user.name=mam", "-c", "user.email=mam@localhost")
    parents = ("-p", parent) if parent else ()
    return git(*identity, "commit-tree", "--no-gpg-sign", *parents, "-m", "Scratch", tree)


def is_same(git: Git, then: str | None, now: str | None) -> bool:
    """Whether the branch `now` is the one that was called `then`. A reflog records a rename."""
    if then == now or not (then and now) or git.resolve(f"refs/heads/{then}"):
        return then == now
    log = git.attempt("log", "--walk-reflogs", "--format=%gs", f"refs/heads/{now}", "--").text
    return f"Branch: renamed refs/heads/{then} to " in log
