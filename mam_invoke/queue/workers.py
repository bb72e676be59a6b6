"""A process for one item. It has a session of its own, so it outlives a queue that is killed."""

import gc
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_CRASHED = 70


class Worker:
    """`work` must be picklable, and returns the exit code."""

    def __init__(self, work: Callable[[], int], log: Path) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._status: int | None = None
        output = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
        # `ended` gets readable when the process ends, since only that holds the other end.
        self.ended, held = os.pipe()
        # A signal waits until the new process has dropped our handlers.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
        try:
            if can_fork():
                self.pid = _fork(work, output, held)
            else:
                self._process = _spawn(work, output, held)
                self.pid = self._process.pid
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            os.close(output)
            os.close(held)

    def poll(self) -> int | None:
        """The exit code, negative after a signal; None while it runs."""
        if self._status is None:
            self._status = self._reap()
            if self._status is not None:
                os.close(self.ended)
        return self._status

    def _reap(self) -> int | None:
        if self._process:
            return self._process.poll()
        pid, status = os.waitpid(self.pid, os.WNOHANG)
        return os.waitstatus_to_exitcode(status) if pid else None


def can_fork() -> bool:
    """A fork saves Python's start and shares memory, but is unsafe on macOS and beside threads."""
    return sys.platform == "linux" and threading.active_count() == 1


def _fork(work: Callable[[], int], output: int, held: int) -> int:
    _flush()
    if pid := os.fork():
        return pid
    try:
        gc.freeze()  # the queue's objects stay shared, and none closes a descriptor of ours
        os.setsid()
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(output, 1)
        os.dup2(output, 2)
        sys.stdin = open(0, closefd=False)  # noqa: SIM115
        sys.stdout = sys.stderr = open(1, "w", encoding="utf-8", closefd=False)  # noqa: SIM115
        # The queue's locks must die with the queue.
        os.closerange(3, held)
        os.closerange(held + 1, os.sysconf("SC_OPEN_MAX"))
        _serve(work)
    finally:
        os._exit(_CRASHED)


def _spawn(work: Callable[[], int], output: int, held: int) -> "subprocess.Popen[bytes]":
    # With our own module path, and not the work folder's, which could hide a module.
    program = f"import sys; sys.path = sys.argv[1:]; import {__name__} as w; w.serve_stdin()"
    with tempfile.TemporaryFile() as feed:
        pickle.dump(work, feed)
        feed.seek(0)
        return subprocess.Popen(
            [sys.executable, "-c", program, *filter(None, sys.path)],
            stdin=feed, stdout=output, stderr=output, pass_fds=[held], start_new_session=True,
        )  # fmt: skip


def serve_stdin() -> NoReturn:
    _serve(pickle.load(sys.stdin.buffer))


def _serve(work: Callable[[], int]) -> NoReturn:
    code = _CRASHED
    try:
        for number in STOP_SIGNALS:
            signal.signal(number, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
        code = work()
    except BaseException:
        traceback.print_exc()
    finally:
        _flush()
        os._exit(code)


def _flush() -> None:
    for stream in (sys.stdout, sys.stderr):
        if stream and not stream.closed:
            stream.flush()
