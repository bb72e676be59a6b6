"""What the .gitignore files of a snapshot match, whatever those on disk say by now."""

import os
from collections.abc import Sequence

from mam_invoke.git.command import Git, nul_separated
from mam_invoke.git.trees import check_out, paths_of, scratch_index
from mam_invoke.system.errors import MamError


def ignored_in(git: Git, tree: str, paths: Sequence[str]) -> set[str]:
    """Those of `paths` that the .gitignore files of `tree` match."""
    rules = [name for name in paths_of(git, tree) if os.path.basename(name) == ".gitignore"]
    with scratch_index() as scratch:
        scratch.mkdir()
        check_out(git, tree, rules, f"--prefix={scratch}/")
        output = git.attempt(
            f"--work-tree={scratch}", "check-ignore", "--no-index", "-z", "--stdin",
            stdin=nul_separated(f"./{path}" for path in paths),  # or a colon would start a pattern
        )  # fmt: skip
    if output.status > 1:
        raise MamError(f"git check-ignore failed in {git.top}: {output.complaint}")
    return {path.removeprefix("./") for path in os.fsdecode(output.stdout).split("\0")[:-1]}
