"""The timeout of an agent that has outlived its loop, so that none spends tokens for ever."""

import contextlib
import os
import sys
import time
from pathlib import Path

from mam_invoke.system import clock, files, programs
from mam_invoke.transports.headless import process

LOOK_EVERY = 0.25  # seconds


class Watchdog:
    """From the moment that this process ends, however it ends, the turn has `seconds` left."""

    def __init__(self, turn: str, seconds: float) -> None:
        # With our own module path, and not the work folder's, which could hide a module.
        program = (
            f"import sys; sys.path = sys.argv[3:]; import {__name__} as watchdog; "
            "watchdog.watch(sys.argv[1], float(sys.argv[2]))"
        )
        module_path = [os.path.abspath(folder) for folder in sys.path if folder]
        python = [sys.executable, "-c", program, turn, str(seconds), *module_path]
        self._shell = programs.at_our_death('exec "$@"', *python)
        _record(turn).parent.mkdir(mode=0o700, exist_ok=True)
        files.write_private(_record(turn), str(self._shell.pid))

    def stop(self) -> None:
        with self._shell:
            self._shell.kill()


def watch(turn: str, seconds: float) -> None:
    agent = process.find(turn)
    deadline = clock.now() + seconds
    while agent and agent.is_running() and _is_in_charge(turn):
        if clock.now() >= deadline:
            process.end(turn)
            return
        time.sleep(LOOK_EVERY)


def _is_in_charge(turn: str) -> bool:
    """A loop that takes the turn up has its own timeouts, and starts its own watchdog."""
    with contextlib.suppress(OSError):
        return _record(turn).read_text() == str(os.getpid())
    return False


def _record(turn: str) -> Path:
    return process.private_folder(turn) / "watchdog.pid"
