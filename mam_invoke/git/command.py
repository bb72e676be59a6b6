"""Running git in one checkout, whatever the caller's environment and config."""

import os
import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path

from mam_invoke.git.folders import maker_of
from mam_invoke.system import programs
from mam_invoke.system.errors import MamError

TIMEOUT = 600.0
# A git hook that starts us has these set for its own repository and index. They include all of
# `git rev-parse --local-env-vars` but GIT_CONFIG_PARAMETERS and GIT_CONFIG_COUNT, which hold the
# user's settings (such as safe.directory), and which git too passes on to other repositories.
_REPOSITORY_VARIABLES = (
    "GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR",
    "GIT_PREFIX", "GIT_INTERNAL_SUPER_PREFIX", "GIT_NAMESPACE", "GIT_CONFIG",
    "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH",
    "GIT_GRAFT_FILE", "GIT_SHALLOW_FILE", "GIT_NO_REPLACE_OBJECTS", "GIT_REPLACE_REF_BASE",
    "GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS",
    "GIT_DIFF_OPTS",
)  # fmt: skip
_STEADY_CONFIG = (
    "core.hooksPath=/dev/null", "core.fsmonitor=false", "core.splitIndex=false",
    "core.safecrlf=false", "core.ignoreStat=false", "core.quotePath=false", "gc.auto=0",
    "core.trustctime=true", "core.checkStat=default",
    # The hooks that our commands would set off, if the config defines them (git 2.55 and later).
    "hook.reference-transaction.enabled=false", "hook.post-index-change.enabled=false",
    "hook.post-checkout.enabled=false",
)  # fmt: skip

_OPERATION_REFS = {"CHERRY_PICK_HEAD": "cherry-pick", "REVERT_HEAD": "revert"}
_OPERATION_FILES = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "sequencer": "cherry-pick or revert",
    **_OPERATION_REFS,
}
OBJECT_ID = re.compile(r"[0-9a-f]{40,}")
_TREES: dict[str, str] = {}  # by the id of a commit or a tree, which means the same everywhere


def clean_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}


def nul_separated(paths: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)


class Git:
    def __init__(self, top: Path, variables: Mapping[str, str] | None = None) -> None:
        self.top = top
        self.variables = dict(variables or {})  # for every command

    @cached_property
    def _program(self) -> str:
        return programs.locate("git")

    def attempt(
        self,
        *args: str,
        index: Path | None = None,
        stdin: bytes = b"",
        as_user: bool = False,
        most_output: int = 2**62,
        variables: Mapping[str, str] | None = None,
    ) -> programs.Output:
        """Run git. Only `as_user` are the user's hooks and language in force."""
        environment = {**clean_environment(), **self.variables, **(variables or {})}
        if maker_of(self.top):
            # Should a checkout of ours lose its `.git`, git must not go on up to the user's.
            environment["GIT_CEILING_DIRECTORIES"] = str(self.top.parent)
        if index:
            environment["GIT_INDEX_FILE"] = str(index)
        if not as_user:
            environment.update(GIT_OPTIONAL_LOCKS="0", LANGUAGE="en", LC_MESSAGES="C")
        config = [] if as_user else [word for item in _STEADY_CONFIG for word in ("-c", item)]
        return programs.run(
            [self._program, *config, *args],
            timeout=TIMEOUT, stdin=stdin, cwd=self.top, env=environment, most_output=most_output,
        )  # fmt: skip

    def __call__(
        self,
        *args: str,
        index: Path | None = None,
        stdin: bytes = b"",
        variables: Mapping[str, str] | None = None,
    ) -> str:
        """The names that git prints, without the last newline. A failure is an error."""
        output = self.attempt(*args, index=index, stdin=stdin, variables=variables)
        return os.fsdecode(self._checked(args, output).stdout).removesuffix("\n")

    def data(self, *args: str, stdin: bytes = b"") -> bytes:
        """The content that git prints. A failure is an error."""
        return self._checked(args, self.attempt(*args, stdin=stdin)).stdout

    def text(self, *args: str, most_output: int, index: Path | None = None) -> str:
        """The prose or patch that git prints. A failure is an error."""
        return self._checked(args, self.attempt(*args, index=index, most_output=most_output)).text

    def _checked(self, args: tuple[str, ...], output: programs.Output) -> programs.Output:
        if output.status != 0:
            raise MamError(f"git {args[0]} failed in {self.top}: {output.complaint}")
        return output

    def resolve(self, revision: str) -> str | None:
        output = self.attempt("rev-parse", "--quiet", "--verify", "--end-of-options", revision)
        return output.text.strip() if output.status == 0 else None

    def tree_of(self, commit: str | None) -> str:
        """A commit's tree; for an unborn branch, the empty one."""
        if not commit:
            return self("mktree")
        tree = _TREES.get(commit) or self("rev-parse", f"{commit}^{{tree}}")
        if OBJECT_ID.fullmatch(commit):
            _TREES[commit] = _TREES[tree] = tree
        return tree

    def write_tree(self, index: Path) -> str:
        tree = self("write-tree", index=index)
        _TREES[tree] = tree
        return tree

    def path(self, name: str) -> Path:
        """Where git keeps a file that each checkout has for itself, such as the index."""
        return self.folder / name

    @cached_property
    def folder(self) -> Path:
        """Git's folder for this checkout."""
        if (self.top / ".git/HEAD").is_file():
            return (self.top / ".git").resolve()
        return Path(self("rev-parse", "--absolute-git-dir"))

    @cached_property
    def common(self) -> Path:
        """The git folder that all checkouts of the repository share."""
        link = self.folder / "commondir"  # only a linked worktree has one
        if not link.is_file():
            return self.folder
        return (self.folder / os.fsdecode(link.read_bytes()).rstrip("\r\n")).resolve()

    def branch(self) -> str | None:
        """The branch that is checked out; None when HEAD is detached."""
        return self("branch", "--show-current") or None

    def is_ancestor(self, old: str, new: str) -> bool:
        return self.attempt("merge-base", "--is-ancestor", old, new).status == 0

    def operation_in_progress(self) -> str | None:
        """The merge or the like that the user has begun in this checkout, and not finished."""
        for name, operation in _OPERATION_FILES.items():
            if self.path(name).exists():
                return operation
        if not (self.common / "reftable").is_dir():
            return None
        # There these are no files. Only a full name tells them from a branch or tag.
        for name, operation in _OPERATION_REFS.items():
            output = self.attempt("rev-parse", "--quiet", "--verify", "--symbolic-full-name", name)
            if output.status == 0 and not output.text.startswith("refs/"):
                return operation
        return None
