"""A process for one item. It has a session of its own, so it outlives a queue that is killed."""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Worker:
    """`work` must be picklable, and returns the exit code."""

    def __init__(self, work: Callable[[], int], log: Path) -> None:
        output = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
        # `ended` gets readable when the process ends, since only that holds the other end.
        self.ended, held = os.pipe()
        # A signal waits until the new process is ready for it.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
        try:
            self._process = _spawn(work, output, held)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            os.close(output)
            os.close(held)
        self.pid = self._process.pid

    def poll(self) -> int | None:
        """The exit code, negative after a signal; None while it runs."""
        if self._process.returncode is None and self._process.poll() is not None:
            os.close(self.ended)
        return self._process.returncode


def _spawn(work: Callable[[], int], output: int, held: int) -> "subprocess.Popen[bytes]":
    # With our own module path, and not the work folder's, which could hide a module.
    program = f"import sys; sys.path = sys.argv[1:]; from {__name__} import serve; serve()"
    with tempfile.TemporaryFile() as feed:
        pickle.dump(work, feed)
        feed.seek(0)
        return subprocess.Popen(
            [sys.executable, "-c", program, *filter(None, sys.path)],
            stdin=feed, stdout=output, stderr=output, pass_fds=[held], start_new_session=True,
        )  # fmt: skip


def serve() -> NoReturn:
    """In the new process: do the work that comes on stdin."""
    work = pickle.load(sys.stdin.buffer)
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
    sys.exit(work())
