"""How long a screen has been unchanged. An agent at work keeps changing its screen."""

import re
import time

from mam_invoke.transports.tmux.screen import Reading, plain_lines
from mam_invoke.transports.tmux.server import Screen

STILL_AFTER = 1.5  # seconds; the slowest sign of work is a timer that counts them
_CHANGES_IN_A_ROW = 3  # fewer may be the last redraws of a finished turn
_TIME_OF_DAY = re.compile(r"\b\d\d?:\d\d:\d\d\b")
_NUMBER = re.compile(r"\d+")


class Stillness:
    """Leaves out what changes in an idle agent too: the input box, and clocks around it."""

    def __init__(self) -> None:
        self._shown: tuple[str, str] | None = None
        self._changed_at = 0.0
        self._changes = 0

    @property
    def keeps_changing(self) -> bool:
        return self._changes >= _CHANGES_IN_A_ROW

    def seconds(self, now: float) -> float:
        return now - self._changed_at

    def start_counting_anew(self) -> None:
        self._changes = 0

    def follow(self, screen: Screen, reading: Reading, now: float) -> None:
        lines = plain_lines(screen)
        top = screen.cursor_y if reading.top is None else reading.top
        above = _TIME_OF_DAY.sub("", "\n".join([screen.title, *lines[:top]]))
        below = _NUMBER.sub("", "\n".join(lines[screen.cursor_y + 1 :]))
        if (above, below) != self._shown:
            self._shown = (above, below)
            # tmux knows to the second when the last output came, so a first look need not wait.
            silent_for = max(time.time() - (screen.output_at + 1), 0.0)
            self._changed_at = now - silent_for
            self._changes += 1
        if self.seconds(now) >= STILL_AFTER:
            self._changes = 0
