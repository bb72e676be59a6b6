"""Reading what the user types, and leaving none of it for their shell or our next question."""

import contextlib
import os
import select
import sys
import termios
from typing import TextIO

from mam_invoke.display.console import in_foreground, write

PASTE_GAP = 0.1  # lines that follow this closely are one paste


def read(echo: TextIO) -> str | None:
    """One line, or all lines of a paste. None once the input has ended."""
    typed = b""
    with contextlib.suppress(OSError, termios.error):
        typed = os.read(sys.stdin.fileno(), 65536)
        typed += _rest_of_paste() if typed else b""
    if not typed.endswith(b"\n"):
        write(echo, "\n")
    return typed.decode("utf-8", "replace").strip() if typed else None


def has_input(timeout: float) -> bool:
    watched = [sys.stdin] if in_foreground(sys.stdin) else []  # or the keys are the shell's
    return bool(select.select(watched, [], [], timeout)[0])


def drop_typed_text() -> None:
    """Keys pressed while the agents worked are no answer, and half an answer is no command."""
    if in_foreground(sys.stdin):
        with contextlib.suppress(termios.error):
            termios.tcflush(sys.stdin, termios.TCIFLUSH)


def _rest_of_paste() -> bytes:
    # A terminal holds back a last line that has no newline, until it is taken out of line mode.
    usual = termios.tcgetattr(sys.stdin)
    by_character = termios.tcgetattr(sys.stdin)
    by_character[3] &= ~termios.ICANON
    by_character[6][termios.VMIN], by_character[6][termios.VTIME] = 1, 0
    rest = b""
    termios.tcsetattr(sys.stdin, termios.TCSANOW, by_character)
    try:
        while has_input(PASTE_GAP) and (more := os.read(sys.stdin.fileno(), 65536)):
            rest += more
    finally:
        termios.tcsetattr(sys.stdin, termios.TCSANOW, usual)
    return rest
