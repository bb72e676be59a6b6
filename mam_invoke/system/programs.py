"""Running other programs, never without a timeout."""

import contextlib
import os
import select
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from mam_invoke.system import clock
from mam_invoke.system.errors import MamError
from mam_invoke.system.text import one_line

SECONDS_TO_CLEAN_UP = 15.0  # after SIGINT, for a hook or a check to put back what it has set aside
_INSTALLERS = {
    "apt-get": "sudo apt-get install",
    "dnf": "sudo dnf install",
    "pacman": "sudo pacman -S",
    "apk": "sudo apk add",
    "brew": "brew install",
}


class Output(NamedTuple):
    status: int
    stdout: bytes
    stderr: bytes

    @property
    def text(self) -> str:
        return self.stdout.decode("utf-8", "replace")

    @property
    def complaint(self) -> str:
        return one_line(self.stderr.decode("utf-8", "replace"), 500) or f"exit {self.status}"


class TooMuchOutput(MamError):
    """The program was stopped because it printed more than the caller can take."""


def locate(program: str) -> str:
    """The path of a program that we need, or an error that says how to install it."""
    if path := shutil.which(program):
        return path
    usual = _INSTALLERS["brew" if sys.platform == "darwin" else "apt-get"]
    installer = next((line for tool, line in _INSTALLERS.items() if shutil.which(tool)), usual)
    raise MamError(f"{program} is not installed, or not on PATH. Install it: {installer} {program}")


def shell() -> str:
    """The shell for the user's own commands: bash, as in Invoke, where there is one."""
    return shutil.which("bash") or "/bin/sh"


def run(
    argv: Sequence[str],
    *,
    timeout: float,
    stdin: bytes = b"",
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    most_output: int = sys.maxsize,
) -> Output:
    """Run a program to its end. Its own session keeps Ctrl-C from leaving it half done."""
    pipe = subprocess.PIPE
    with subprocess.Popen(
        argv, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0, cwd=cwd, env=env,
        start_new_session=True,
    ) as process:  # fmt: skip
        try:
            stdout, stderr = _converse(process, stdin, clock.now() + timeout, most_output)
        except BaseException as error:
            end_group(process)
            if isinstance(error, TimeoutError):
                name = Path(argv[0]).name
                raise MamError(
                    f"{name} did not answer within {timeout:g}s. Check that it works by hand."
                ) from None
            raise
        return Output(process.wait(), stdout, stderr)


def interrupt_group(process: "subprocess.Popen[bytes]") -> None:
    """As Ctrl-C does, for a process that leads its own group."""
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGINT)


def ends_within(process: "subprocess.Popen[bytes]", seconds: float) -> bool:
    """Use this for Popen.wait with a timeout, which a signal can leave locked for good."""
    deadline, pause = clock.now() + seconds, 0.00001
    while process.poll() is None:
        if clock.now() > deadline:
            return False
        time.sleep(pause)
        pause = min(pause * 2, 0.05)
    return True


def at_our_death(script: str, *arguments: object) -> "subprocess.Popen[bytes]":
    """A shell that runs `script` once this process has ended, however it ends.

    It waits on a pipe from us, so it also runs at the end of its `with` block, unless it is killed.
    """
    return subprocess.Popen(
        ["/bin/sh", "-c", f"read _ || {script}", "mam-watchdog", *map(str, arguments)],
        stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
        cwd="/", start_new_session=True,
    )  # fmt: skip


def end_group(process: "subprocess.Popen[bytes]", grace: float = 1.0) -> None:
    """End a process that leads its own group, and whatever is left in the group."""
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGTERM)
        ends_within(process, grace)
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _converse(
    process: "subprocess.Popen[bytes]", stdin: bytes, deadline: float, most_output: int
) -> tuple[bytes, bytes]:
    # Popen.communicate would do, but with a timeout it sleeps between looks at the child,
    # and it hangs while a stopped tmux server or a hook's daemon holds the pipes open.
    assert process.stdin and process.stdout and process.stderr
    out, err, feed = process.stdout.fileno(), process.stderr.fileno(), process.stdin.fileno()
    received = {out: bytearray(), err: bytearray()}
    unsent = memoryview(stdin)
    os.set_blocking(feed, False)
    poller = select.poll()
    for descriptor in received:
        poller.register(descriptor, select.POLLIN)
    poller.register(feed, select.POLLOUT)
    open_outputs = 2
    while open_outputs:
        if clock.now() > deadline:
            raise TimeoutError
        ended = process.poll() is not None
        ready = poller.poll(0 if ended else 200)
        if ended and not ready:
            break
        for descriptor, _ in ready:
            if descriptor == feed:
                try:
                    unsent = unsent[os.write(feed, unsent[:65536]) :]
                except BrokenPipeError:
                    unsent = unsent[:0]
                if not unsent:
                    poller.unregister(feed)
                    process.stdin.close()
            elif chunk := os.read(descriptor, 65536):
                received[descriptor] += chunk
            else:
                poller.unregister(descriptor)
                open_outputs -= 1
        if len(received[out]) > most_output:
            raise TooMuchOutput("The output is too large.")
    process.stdin.close()
    if not ends_within(process, deadline - clock.now()):  # it may close its outputs and run on
        raise TimeoutError
    return bytes(received[out]), bytes(received[err])
