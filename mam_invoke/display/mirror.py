"""One tile of `mam.watch`: shows a pane or a headless agent's steps, and only ever reads."""

import contextlib
import itertools
import json
import os
import re
import select
import sys
import time
import tty
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from mam_invoke.display import facts
from mam_invoke.display.console import size_of, write
from mam_invoke.journal import event_file
from mam_invoke.journal.events.turns import TurnActivity, TurnOpened
from mam_invoke.system import locks
from mam_invoke.system.errors import MamError
from mam_invoke.system.text import one_line, printable, width
from mam_invoke.transports.tmux.server import PLAIN, Pane, Tmux, quote

QUICK, SLOW = 0.2, 1.0  # between two looks, after a change and when all is still
_MOST_STEPS = 200
_CLOSING_KEYS = (b"q", b"Q", b"\x03", b"\x04", b"")
_COLOUR = re.compile(r"(\x1b\[[0-9;:]*m)")
_RESET, _TITLE, _ALARM = "\x1b[0m", "\x1b[0;1;7m", "\x1b[0;1;30;43m"


class Subject(NamedTuple):
    session: str
    role: str
    socket: str
    server: str  # its name, where there is no socket
    pane: str  # its id; empty while there is no agent
    journal: str  # of the run that it works for, if any


class Mirror:
    def __init__(self, subject: Subject) -> None:
        self._subject, self._tmux = subject, Tmux(subject.socket, subject.server)
        self._reader = event_file.Reader(Path(subject.journal)) if subject.journal else None
        self._pane: Pane | None = None
        self._steps: deque[str] = deque(maxlen=_MOST_STEPS)

    def frame(self, columns: int, rows: int) -> list[str]:
        agent = self._agent_state()
        words = [self._subject.session, self._subject.role, agent.words if agent else ""]
        title = [" " + "  ".join(one_line(word) for word in words if word)]
        style = _TITLE
        if agent and agent.turn and agent.state == "needs_user":
            style, title = _ALARM, [*title, " " + one_line(agent.turn.attach, 1000)]
        head = [style + _cut(text + " " * columns, columns) + _RESET for text in title]
        if self._reader and self._subject.session in self._reader.state.team.headless:
            screen: Sequence[str] = ["", " Headless: these are its steps.", *self._steps]
        else:
            screen = self._screen()
        return [*head, *cropped(screen, columns, rows - len(head))][:rows]

    def _agent_state(self) -> facts.AgentState | None:
        """Its part in the run, while that is live."""
        if not self._reader:
            return None
        with contextlib.suppress(MamError, OSError):
            self._catch_up(self._reader)
            if locks.is_held(self._reader.path):
                team = facts.agent_states(self._reader.state, live=True)
                return next((each for each in team if each.session == self._subject.session), None)
        return None

    def _catch_up(self, reader: event_file.Reader) -> None:
        for event in reader.new_events():
            if not isinstance(event, TurnOpened | TurnActivity):
                continue
            turn = reader.state.turns[event.turn]
            if turn.session != self._subject.session:
                continue
            if isinstance(event, TurnOpened):
                self._steps.append(f" Round {turn.round}: {turn.kind}")
            else:
                self._steps.append(f"   {one_line(event.activity)}")

    def _screen(self) -> Sequence[str]:
        try:
            pane = self._pane = self._pane or self._find_pane()
            screen = self._tmux.step([], [pane]).get(pane.id) if pane else None
        except MamError as error:
            return [one_line(str(error))]
        if pane and screen and screen.pid == pane.pid:
            return screen.styled
        self._pane = None  # it may be started again, in another pane
        return ["", " This session is not running."]

    def _find_pane(self) -> Pane | None:
        panes = [pane for pane in self._tmux.panes() if pane.session == self._subject.session]
        return min(panes, key=lambda p: (p.id != self._subject.pane, not p.marked), default=None)


def cropped(styled: Sequence[str], columns: int, rows: int) -> list[str]:
    """The bottom left of a screen, where agents show what they are doing and asking."""
    blank = [not _COLOUR.sub("", row).strip() for row in styled]
    used = max((at + 1 for at, empty in enumerate(blank) if not empty), default=0)
    kept = list(range(used))
    if used > rows:
        kept = [at for at in kept if not (blank[at] and blank[at - 1])]
    shown = set(kept[-rows:]) if rows > 0 else set()
    # Colours continue from row to row, also from the rows that are left out.
    result, carried = [], ""
    for at, row in enumerate(styled):
        if at in shown:
            result.append(carried + _cut(row, columns))
            carried = ""
        else:
            carried += "".join(_COLOUR.findall(row))
    return result


def _cut(row: str, columns: int) -> str:
    pieces, room = _COLOUR.split(row), columns
    for at in range(0, len(pieces), 2):
        text = printable(pieces[at]).replace("\t", " ")
        ends = itertools.accumulate(map(width, text))
        pieces[at] = text[: sum(end <= room for end in ends)]
        room -= width(text)
    return "".join(pieces)


def main(window: str, subject: Subject) -> None:
    mirror, keys = Mirror(subject), sys.stdin.fileno()
    tty.setraw(keys)
    write(sys.stdout, "\x1b[?1049h\x1b[?25l\x1b[?7l")  # no history, no cursor, no wrapping
    shown, changed_at = None, 0.0
    while True:
        size = size_of(sys.stdout)
        frame = mirror.frame(*size)
        if (size, frame) != shown:
            shown, changed_at = (size, frame), time.monotonic()
            write(sys.stdout, f"{_RESET}\x1b[H\x1b[J" + "\r\n".join(frame))
        pause = QUICK if time.monotonic() - changed_at < 2 else SLOW
        if select.select([keys], [], [], pause)[0] and os.read(keys, 1024) in _CLOSING_KEYS:
            return _close(window)


def _close(window: str) -> None:
    """Whoever switched here from another session goes back there."""
    tmux, target = Tmux(name=PLAIN), quote(f"={window}:")
    row = quote("#{?#{!=:#{client_last_session},},#{client_name},}")
    visitors = tmux.script([f"list-clients -t {target} -F {row}"]).split()
    back = [f"switch-client -l -c {quote(client)}" for client in visitors]
    with contextlib.suppress(MamError):  # it may go by itself with its last visitor
        tmux.script([*back, f"kill-session -t {target}"])


if __name__ == "__main__":
    main(sys.argv[1], Subject(*json.loads(sys.argv[2])))
