"""Starting `inv` or `mam` without waiting for Python and the imports, which are most of a test.

The installed script still runs in a process of its own, with its own folder, variables and streams.
"""

import atexit
import contextlib
import functools
import json
import os
import select
import signal
import socket
import subprocess
import sys
from pathlib import Path

SERVER = Path(__file__).with_name("fork_server.py")
_SERVER_ENV = {"LANG": "C.UTF-8"}
_READ_AT_START = ("PYTHON", "LANG", "LC_", "TZ", "LD_")


def can_have(env):
    """Whether a fork with these variables is what a fresh Python with them would be."""
    return {k: v for k, v in env.items() if k.startswith(_READ_AT_START)} == _SERVER_ENV


@functools.cache
def _server():
    ours, theirs = socket.socketpair()
    with theirs:
        server = subprocess.Popen(
            [sys.executable, SERVER, str(theirs.fileno())], pass_fds=[theirs.fileno()], cwd="/",
            env=_SERVER_ENV, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
        )  # fmt: skip
    atexit.register(server.wait)
    atexit.register(ours.shutdown, socket.SHUT_WR)
    return ours


class Fork:
    """As much of a Popen as tests need."""

    def __init__(self, argv, cwd, env, stdin, stdout, stderr):
        self._channel, theirs = socket.socketpair()
        with theirs:
            ends = [each.fileno() for each in (theirs, stdin, stdout, stderr)]
            socket.send_fds(_server(), [b"."], ends)
        order = json.dumps({"argv": argv, "cwd": cwd, "env": env}, default=os.fspath)
        self._channel.sendall(order.encode() + b"\n")
        self.pid, self.returncode = self._number(), None

    def _number(self):
        digits = self._channel.recv(11, socket.MSG_WAITALL)
        assert digits, "The fork server has ended. Does the product import?"
        return int(digits)

    def _look(self, seconds):
        if self.returncode is None and select.select([self._channel], [], [], seconds)[0]:
            with self._channel:
                self.returncode = self._number()
        return self.returncode

    def poll(self):
        return self._look(0)

    def wait(self, timeout=None):
        if self._look(timeout) is None:
            raise subprocess.TimeoutExpired(str(self.pid), timeout)
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            with contextlib.suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)
