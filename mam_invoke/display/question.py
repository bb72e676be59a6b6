"""Asking the user, in the run's terminal, for what a blocked agent needs."""

import contextlib
import os
import select
import sys
import termios
from typing import TextIO

from mam_invoke.display.console import Console, in_foreground, write
from mam_invoke.display.lines import QUIET, STRONG, WAITING, Part, line
from mam_invoke.display.summary import question_lines
from mam_invoke.journal.state import RunState
from mam_invoke.journal.store import StoredRun
from mam_invoke.system import clock
from mam_invoke.system.text import duration

LOOK_EVERY = 0.25  # for an answer through `mam.say`
PASTE_GAP = 0.1  # lines that follow this closely are one paste


def ask(
    console: Console, stream: TextIO, state: RunState, stored: StoredRun, timeout: float
) -> str | None:
    """None when the user gives no answer here."""
    if not in_foreground(sys.stdin):
        return None
    _drop_typed_text()
    title = line(Part("An agent needs your answer", f"{STRONG} {WAITING}"), fit="rule")
    hint = f"Enter alone stops the run, to answer later. So does {duration(timeout)} of silence."
    lines = [line(""), title, *question_lines(state), line(""), line("", Part(hint, QUIET))]
    console.show(lines, stream)
    write(stream, "Your answer: ")
    deadline = clock.now() + timeout
    while clock.now() < deadline and not stored.unread_guidance(state):
        # In the background, the keys are the shell's.
        watched = [sys.stdin] if in_foreground(sys.stdin) else []
        if select.select(watched, [], [], LOOK_EVERY)[0]:
            return _read_answer(stream)
    _drop_typed_text()
    write(stream, "\n")
    return None


def _read_answer(stream: TextIO) -> str | None:
    """All lines of a paste: those that we left would be run by the user's shell."""
    typed = b""
    with contextlib.suppress(OSError, termios.error):
        typed = os.read(sys.stdin.fileno(), 65536)
        typed += _rest_of_paste() if typed else b""
    if not typed.endswith(b"\n"):
        write(stream, "\n")
    return typed.decode("utf-8", "replace").strip() or None


def _rest_of_paste() -> bytes:
    # A terminal holds back a last line that has no newline, until it is taken out of line mode.
    usual = termios.tcgetattr(sys.stdin)
    by_character = termios.tcgetattr(sys.stdin)
    by_character[3] &= ~termios.ICANON
    by_character[6][termios.VMIN], by_character[6][termios.VTIME] = 1, 0
    rest = b""
    termios.tcsetattr(sys.stdin, termios.TCSANOW, by_character)
    try:
        while select.select([sys.stdin], [], [], PASTE_GAP)[0]:
            more = os.read(sys.stdin.fileno(), 65536)
            if not more:
                break
            rest += more
    finally:
        termios.tcsetattr(sys.stdin, termios.TCSANOW, usual)
    return rest


def _drop_typed_text() -> None:
    """Keys pressed while the agents worked are no answer, and half an answer is no command."""
    if in_foreground(sys.stdin):
        with contextlib.suppress(termios.error):
            termios.tcflush(sys.stdin, termios.TCIFLUSH)
