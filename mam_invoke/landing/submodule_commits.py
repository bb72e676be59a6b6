"""The commits of submodules that a change needs. Those made in a checkout would go with it."""

from mam_invoke.checkouts.submodules import has_commit
from mam_invoke.git.command import Git
from mam_invoke.git.trees import SUBMODULE, differences
from mam_invoke.system.text import Say


def keep(checkout: Git, users: Git, base: str, tree: str, run: str, warn: Say) -> None:
    """Fetch them into the user's copy of each submodule, or else into a repository beside it."""
    for path, commit in _needed(checkout, base, tree).items():
        source, theirs = checkout.top / path, users.top / path
        if not has_commit(source, commit) or has_commit(theirs, commit):
            continue
        ref = f"refs/mam/{run}"
        target, where = Git(theirs), "your copy of it"
        if not (theirs / ".git").exists():
            if Git(source)("for-each-ref", "--count=1", "--contains", commit, "refs/remotes"):
                continue
            folder = users.common / "mam/submodules" / f"{path}.git"
            hashes = Git(source)("rev-parse", "--show-object-format")
            users("init", "--quiet", "--bare", f"--object-format={hashes}", str(folder))
            target, where = Git(folder, {"GIT_DIR": str(folder)}), str(folder)
        target("fetch", "--quiet", "--no-tags", "--update-shallow", str(source), f"+{commit}:{ref}")
        warn(
            f"The change needs commit {commit[:12]} of the submodule {path}, which is now {ref} "
            f"in {where}. Push it if its remote lacks it"
        )


def check_out(git: Git, base: str, tree: str, warn: Say) -> None:
    """Move the user's submodules along with their files. Git refuses where that loses an edit."""
    for path, commit in _needed(git, base, tree).items():
        folder = git.top / path
        if not has_commit(folder, commit):
            warn(f"The submodule {path} is not checked out. The change needs it at {commit[:12]}")
        elif Git(folder).resolve("HEAD") != commit:
            switch = ("checkout", "--quiet", "--no-overwrite-ignore", "--detach", commit)
            output = Git(folder).attempt(*switch)
            if output.status:
                warn(f"The submodule {path} is not at {commit[:12]}: {output.complaint}")


def _needed(git: Git, base: str, tree: str) -> dict[str, str]:
    changed = differences(git, base, tree).items()
    return {path: new.blob for path, (_, _, new) in changed if new and new.mode == SUBMODULE}
