"""Running git in one checkout, whatever the caller's environment and config."""

import os
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from mam_invoke import programs
from mam_invoke.errors import MamError

TIMEOUT = 600.0
# A git hook that starts us has these set for its own repository and index.
_REPOSITORY_VARIABLES = (
    "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_NAMESPACE",
    "GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_DIFF_OPTS",
)  # fmt: skip
_STEADY_CONFIG = (
    "core.hooksPath=/dev/null", "core.fsmonitor=false", "core.splitIndex=false",
    "core.safecrlf=false", "core.ignoreStat=false", "core.quotePath=false", "gc.auto=0",
    "core.trustctime=true", "core.checkStat=default",
)  # fmt: skip


def clean_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}


def nul_separated(paths: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)


class Git:
    def __init__(self, top: Path) -> None:
        self.top = top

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
    ) -> programs.Output:
        """Run git. Only `as_user` are the user's hooks and language in force."""
        environment = clean_environment()
        if index:
            environment["GIT_INDEX_FILE"] = str(index)
        if not as_user:
            environment.update(GIT_OPTIONAL_LOCKS="0", LANGUAGE="en", LC_MESSAGES="C")
        config = [] if as_user else [word for item in _STEADY_CONFIG for word in ("-c", item)]
        return programs.run(
            [self._program, *config, *args],
            timeout=TIMEOUT, stdin=stdin, cwd=self.top, env=environment, most_output=most_output,
        )  # fmt: skip

    def __call__(self, *args: str, index: Path | None = None, stdin: bytes = b"") -> str:
        """The names that git prints, without the last newline. A failure is an error."""
        output = self._checked(args, self.attempt(*args, index=index, stdin=stdin))
        return os.fsdecode(output.stdout).removesuffix("\n")

    def text(self, *args: str, most_output: int) -> str:
        """The prose or patch that git prints. A failure is an error."""
        return self._checked(args, self.attempt(*args, most_output=most_output)).text

    def _checked(self, args: tuple[str, ...], output: programs.Output) -> programs.Output:
        if output.status != 0:
            raise MamError(f"git {args[0]} failed in {self.top}: {output.complaint}")
        return output

    def resolve(self, revision: str) -> str | None:
        output = self.attempt("rev-parse", "--quiet", "--verify", "--end-of-options", revision)
        return output.text.strip() if output.status == 0 else None

    def tree_of(self, commit: str | None) -> str:
        """A commit's tree; for an unborn branch, the empty one."""
        return self("rev-parse", f"{commit}^{{tree}}") if commit else self("mktree")

    def path(self, name: str) -> Path:
        """Where git keeps one of its own files for this checkout."""
        return self.top / self("rev-parse", "--git-path", name)
