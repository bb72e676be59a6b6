"""Making and ending sessions, windows and panes, through libtmux. For a turn, see `server.py`."""

import threading

from libtmux.common import tmux_cmd
from libtmux.exc import LibTmuxException

from mam_invoke.system import clock
from mam_invoke.system.text import one_line, to_os
from mam_invoke.transports.tmux.server import TIMEOUT, Tmux


def attempt(tmux: Tmux, *words: str) -> str:
    """Run a command, and return why it failed; empty if it did not."""
    problems: list[str] = []

    def run() -> None:
        try:
            answer = tmux_cmd(*tmux.flags, *map(to_os, words))
        except (LibTmuxException, OSError) as error:
            problems.append(str(error) or type(error).__name__)
        else:
            complaint = " ".join(answer.stderr) or f"exit {answer.returncode}"
            problems.append(complaint if answer.returncode else "")

    # libtmux has no timeout of its own.
    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    deadline = clock.now() + TIMEOUT
    while thread.is_alive() and clock.now() < deadline:
        thread.join(0.2)
    return one_line(problems[0], 500) if problems else f"no answer within {TIMEOUT:g}s"
