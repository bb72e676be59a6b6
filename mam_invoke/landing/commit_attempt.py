"""One `git commit` with the user's hooks.

All that it reads and prints is in a folder inside `.git`. So it can run to its end after we are
killed, and the next process can tell what it did.
"""

import contextlib
import json
import re
import shutil
import subprocess
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from mam_invoke.git.command import TIMEOUT, Git, clean_environment
from mam_invoke.system import clock, locks, programs
from mam_invoke.system.errors import MamError

_POLL_SECONDS = 0.05
_MOST_OUTPUT = 6000
_SUMMARY = re.compile(rb"\[.*? ([0-9a-f]{4,})\] ")  # [main (root-commit) 1a2b3c4] Subject


class Intent(NamedTuple):
    approved: str  # the tree that was approved
    parent: str | None
    expected: str  # the tree of the commit
    files: str  # the working tree before the hooks ran


class Attempt:
    def __init__(self, git: Git, run: str) -> None:
        self._git = git
        self._folder = git.common / "mam" / f"commit-{run}"
        self.index = self._folder / "index"
        self.config = self._folder / "config"  # for a checkout: the user's settings
        self._intent = self._folder / "intent.json"
        self._message = self._folder / "message"  # locked for as long as git runs
        self._output = self._folder / "output"
        self._running = self._folder / "running"  # locked for as long as git or a hook runs
        self._summary = self._folder / "summary"
        self._trace = self._folder / "trace"

    def wait_for_earlier(self) -> Intent | None:
        """What a process that was stopped had set out to commit, once its git has ended."""
        if not locks.wait_until_free(self._message, TIMEOUT):
            raise MamError("The run's earlier `git commit` is still running. End it, then resume.")
        try:
            return Intent(*json.loads(self._intent.read_bytes()))
        except (FileNotFoundError, ValueError):
            return None

    def begin(self) -> None:
        self.forget()
        self._folder.mkdir(mode=0o700, parents=True)

    def forget(self) -> None:
        self._intent.unlink(missing_ok=True)
        shutil.rmtree(self._folder, ignore_errors=True)

    def run(
        self,
        intent: Intent,
        message: str,
        variables: dict[str, str],
        during_post_commit: Callable[[], None] = lambda: None,
    ) -> None:
        """Commit `self.index`."""
        self._message.write_bytes(message.encode())
        self._intent.write_text(json.dumps(intent))
        environment = {**clean_environment(), **variables}
        environment.update(GIT_INDEX_FILE=str(self.index), GIT_TRACE2_EVENT=str(self._trace))
        with (
            self._message.open("rb") as stdin,
            self._summary.open("wb") as stdout,
            self._output.open("wb") as stderr,
            self._running.open("wb") as running,  # not an output, which a hook may redirect
        ):
            locks.try_to_take(stdin)
            locks.try_to_take(running)
            process = subprocess.Popen(
                [programs.locate("git"), "commit", "--cleanup=whitespace", "--file=-"],
                stdin=stdin, stdout=stdout, stderr=stderr, pass_fds=[running.fileno()],
                cwd=self._git.top, env=environment, start_new_session=True,
            )  # fmt: skip
        try:
            self._wait(process, during_post_commit)
        except BaseException:
            self._stop(process)
            if self._has_committed():
                during_post_commit()
            raise

    def made(self) -> str | None:
        """The commit that git says it made. HEAD is no proof: the user may have moved it."""
        with contextlib.suppress(FileNotFoundError):
            summary = _SUMMARY.match(self._summary.read_bytes())
            if summary:
                return self._git.resolve(f"{summary[1].decode()}^{{commit}}")
        return None

    def failed_hook(self) -> str | None:
        """The hook that refused. Only git's trace tells it from a failure of git's own."""
        hooks = {}
        for event in self._events():
            child = event.get("child_id")
            if event["event"] == "child_start" and "hook_name" in event:
                hooks[child] = str(event["hook_name"])
            elif event["event"] == "child_exit" and event["code"] and child in hooks:
                return hooks[child]
        return None

    def output(self) -> str:
        """The end of what git and the hooks printed."""
        with self._output.open("rb") as file:
            file.seek(max(self._output.stat().st_size - _MOST_OUTPUT, 0))
            return file.read().decode("utf-8", "replace").strip()

    def _events(self) -> Iterator[dict[str, Any]]:
        """Those of our git, without those of any git that a hook ran."""
        ours = None
        with contextlib.suppress(FileNotFoundError), self._trace.open(errors="replace") as lines:
            for line in lines:
                with contextlib.suppress(ValueError):
                    event = json.loads(line)
                    ours = ours or event["sid"]
                    if event["sid"] == ours:
                        yield event

    def _has_committed(self) -> bool:
        return any(event.get("hook_name") == "post-commit" for event in self._events())

    def _wait(
        self, process: "subprocess.Popen[bytes]", during_post_commit: Callable[[], None]
    ) -> None:
        deadline = clock.now() + TIMEOUT
        has_told = False
        while clock.now() < deadline:
            if programs.ends_within(process, _POLL_SECONDS):
                return
            if not has_told and self._has_committed():
                has_told = True
                during_post_commit()
        raise MamError(
            f"git commit did not end within {TIMEOUT:g}s. Check that your hooks work by hand."
        )

    def _stop(self, process: "subprocess.Popen[bytes]") -> None:
        """As Ctrl-C does under plain git. Git ends at once, and a hook when it has cleaned up."""
        try:
            programs.interrupt_group(process)
            locks.wait_until_free(self._running, programs.SECONDS_TO_CLEAN_UP)
        finally:
            programs.end_group(process)
