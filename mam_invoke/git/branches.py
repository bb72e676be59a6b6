"""Starting, reading and moving the branch that a run commits on."""

from mam_invoke.checkouts import local_files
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


def scratch_commit(git: Git, tree: str) -> str:
    """One on no branch, for the git commands that take no bare tree."""
    identity = ("-c", "user.name=mam", "-c", "user.email=mam@localhost")
    return git(*identity, "commit-tree", "--no-gpg-sign", "-m", "Scratch", tree)


def return_to(git: Git, branch: str, head: str) -> str | None:
    """Put a checkout of ours back on its branch and first commit. Its files stay as they are.

    Gives the commit that the branch was at, if that was another.
    """
    ref = f"refs/heads/{branch}"
    tip = git.resolve(ref)
    if (tip == head and git.branch() == branch) or git.operation_in_progress():
        return None
    git("symbolic-ref", "HEAD", ref)
    git("update-ref", "-m", "mam: one commit for the change", ref, head)
    git("reset", "--quiet")
    return None if tip == head else tip


def move_onto(git: Git, branch: str, commit: str, tree: str) -> None:
    """Put a checkout of ours on `commit`, with the files of `tree` uncommitted."""
    local_files.release(git, tree)
    git.path("index.lock").unlink(missing_ok=True)  # from an earlier try that was killed
    git("read-tree", "--reset", "-u", "--no-recurse-submodules", tree)
    git("update-ref", "-m", "mam: move onto the landing branch", f"refs/heads/{branch}", commit)
    git("reset", "--quiet")
    # Submodules follow as far as they can without a network. A check says so if one is missing.
    if (git.top / ".gitmodules").exists():
        git.attempt("submodule", "update", "--no-fetch", "--checkout", "--recursive")
