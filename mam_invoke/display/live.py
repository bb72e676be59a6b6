"""The board, kept at the foot of the terminal while the run's lines scroll above it.

A thread of its own draws it, from a state of its own, so the run never waits for rich or for the
terminal.
"""

import contextlib
import copy
import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path

from mam_invoke.display.board import board_lines
from mam_invoke.display.console import Console, size_of, takes_colour
from mam_invoke.display.footer import Footer
from mam_invoke.display.lines import Line, line
from mam_invoke.journal.events.event import Event, fold
from mam_invoke.journal.events.turns import TurnDelivered
from mam_invoke.journal.state import RunState

HEAD_START = 0.3  # for the first prompt, which loading rich would slow
GATHER = 0.08  # events come in bursts, and one drawing does for a burst
TICK, SLOW_TICK, SLOW_AFTER = 1.0, 5.0, 60.0


class LiveView:
    """A listener. Where the output is plain, it does nothing."""

    def __init__(self, console: Console, folder: Path) -> None:
        self._folder = folder
        self._console, self._stream = console, console.stream
        self._state: RunState | None = None
        self._events: deque[Event] = deque()
        self._lines: deque[Line] = deque()
        self._news, self._delivered, self._closed = (threading.Event() for _ in range(3))
        self._drawing = threading.Lock()
        self._footer = Footer(self._stream)

    def __call__(self, event: Event, state: RunState) -> None:
        if self._state is not None:
            self._events.append(event)
            self._news.set()
            if isinstance(event, TurnDelivered):
                self._delivered.set()
        elif takes_colour(self._stream):
            self._state = copy.deepcopy(state)
            self._console.live = self._print
            threading.Thread(target=self._keep_drawing, daemon=True).start()

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """Take the board down, and leave the terminal to someone else meanwhile."""
        with self._drawing:
            printer, self._console.live = self._console.live, None
            if printer:
                self._draw(with_board=False)
            try:
                yield
            finally:
                self._console.live = None if self._closed.is_set() else printer

    def close(self) -> None:
        self._closed.set()
        with self.paused():
            self._news.set()

    def _print(self, lines: Sequence[Line]) -> None:
        self._lines.extend(lines)
        self._news.set()

    def _keep_drawing(self) -> None:
        self._delivered.wait(HEAD_START)
        stirred_at = time.monotonic()
        while True:
            self._news.clear()
            with self._drawing:
                if self._closed.is_set():
                    return
                self._draw(with_board=True)
            if self._news.wait(TICK if time.monotonic() - stirred_at < SLOW_AFTER else SLOW_TICK):
                stirred_at = time.monotonic()
                self._closed.wait(GATHER)

    def _draw(self, with_board: bool) -> None:
        assert self._state
        while self._events:
            fold(self._state, self._events.popleft())
        lines = [self._lines.popleft() for _ in range(len(self._lines))]
        columns, rows = size_of(self._stream)
        board = _fitted(self._state, self._folder, columns, rows - 2) if with_board else []
        self._footer.draw(lines, board)


def _fitted(state: RunState, folder: Path, columns: int, rows: int) -> list[Line]:
    """The fullest board that the terminal has room for."""
    from mam_invoke.display.paint import height

    if state.end.outcome:
        return []
    for most_agents in (None, *range(rows, -1, -1)):
        board = [line(""), *board_lines(state, folder, time.time(), most_agents)]
        if sum(height(each, columns) for each in board) <= rows:
            return board
    return board[: min(rows, 2)]
