"""Typing one line to an agent exactly once: look, paste, see it, Enter, see it taken."""

import os
import time
from enum import Enum

from mam_invoke.agents.screen import Activity
from mam_invoke.system import processes
from mam_invoke.system.errors import MamError
from mam_invoke.transports.interface import Hold
from mam_invoke.transports.tmux.screen import Reading, plain_lines, squeeze
from mam_invoke.transports.tmux.screen_reader import ScreenReader
from mam_invoke.transports.tmux.server import Screen, Typing

ENTER_RETRY = 0.35  # some CLIs drop an Enter that comes just after a paste; doubles each time
MOST_ENTERS = 6
ECHO_PATIENCE = 3.0
MOST_PASTES = 3
LATER_TRIES_EVERY = 60.0  # for a CLI that is in some mode that its profile does not know
_LINE_MODE_BYTES = 1000  # the kernel's line editor drops what is past its limit


class Undeliverable(MamError):
    """The agent does not take what is typed."""


class SendingStage(Enum):
    WAITING = "waiting"
    PASTED = "pasted"
    ENTERED = "entered"
    TAKEN = "taken"


class Sending:
    """Fed one look at a time; `typing` is what it wants typed before the next."""

    def __init__(self, reader: ScreenReader, text: str, label: str) -> None:
        self.text = text
        self.stage = SendingStage.WAITING
        self.typing: Typing | None = None
        self._reader = reader
        self._label = label
        self._typed_at = 0.0
        self._pastes = self._enters = 0
        self._disturbed_by = ""

    def pick_up(self, screen: Screen, now: float) -> bool:
        """Go on from what an earlier process typed, which the pane itself remembers."""
        label, _, rest = screen.typed.partition(":")
        if label == self._label:
            self.stage, self._typed_at = SendingStage(rest.partition(":")[0]), now
            self._disturbed_by = "user"
        return label == self._label

    def advance(self, screen: Screen, reading: Reading, now: float) -> Hold | None:
        if self.typing and screen.typed == self.typing.note:
            self._typed_at = now
            if self.typing.text == "\r":
                self.stage = SendingStage.ENTERED
                self._enters += 1
            else:
                self.stage = SendingStage.PASTED
                self._pastes += 1
        self.typing = None
        if reading.activity is Activity.DIALOG:
            self._disturbed_by = "dialog"
            return Hold("dialog", reading.detail)
        ours = self._reader.holds(reading, self.text)
        if self.stage is SendingStage.ENTERED and not ours:
            return self._after_enter(reading)
        if screen.input_off:
            return Hold("locked")
        if reading.activity is Activity.RETRYING:
            return Hold("limit", reading.detail)
        if reading.activity is Activity.BUSY:
            return Hold("busy")
        if reading.box is None:
            return Hold("screen")
        if ours and (
            self.stage is not SendingStage.WAITING or squeeze(reading.box) == squeeze(self.text)
        ):
            return self._enter(now)
        if reading.box:
            is_arriving = squeeze(self.text).startswith(squeeze(reading.box))
            if self.stage is SendingStage.PASTED and not is_arriving:
                self._disturbed_by = "user"
            return Hold("draft", reading.box)
        if self.stage is SendingStage.PASTED:
            return self._unseen(screen, now)
        return self._paste(now)

    def _after_enter(self, reading: Reading) -> Hold | None:
        if reading.box and squeeze(self.text) in squeeze(reading.box):
            return Hold("draft", reading.box)
        if reading.box is not None or reading.activity is not Activity.UNKNOWN:
            self.stage = SendingStage.TAKEN
        return None

    def _paste(self, now: float) -> Hold | None:
        if self._pastes >= MOST_PASTES:
            if not self._reader.session.profile.screen.tells_state:
                raise Undeliverable("never showed the pasted line in its input box")
            if now - self._typed_at < LATER_TRIES_EVERY:
                return Hold("deaf")
        if not self._reader.at_rest:
            return None
        if "\n" in self.text and processes.terminal(self._reader.session.pane.tty).line_mode:
            # Here each line break would send a piece on its own.
            flat = " ".join(self.text.split()).encode()[:_LINE_MODE_BYTES]
            self.text = flat.decode(errors="ignore")
        self._disturbed_by = ""
        return self._type(self.text, SendingStage.PASTED)

    def _enter(self, now: float) -> Hold | None:
        if self.stage is SendingStage.ENTERED:
            waited = now - self._typed_at
            is_deaf = self._enters >= MOST_ENTERS
            if is_deaf and self._reader.session.profile.screen.tells_state:
                if waited < LATER_TRIES_EVERY:
                    return Hold("deaf")
                return self._type("\r", SendingStage.ENTERED)
            if waited < ENTER_RETRY * 2 ** max(self._enters - 1, 0):
                return None
            if processes.terminal(self._reader.session.pane.tty).unread:
                return None  # it has yet to read the last one
            if is_deaf:
                raise Undeliverable(f"left the line in its input box after {MOST_ENTERS} Enters")
        return self._type("\r", SendingStage.ENTERED)

    def _unseen(self, screen: Screen, now: float) -> Hold | None:
        """The line was pasted, and yet the box is empty."""
        on_screen = squeeze(self.text)[:16] in squeeze("".join(plain_lines(screen)))
        terminal = processes.terminal(self._reader.session.pane.tty)
        waited = now - self._typed_at
        if terminal.unread and not terminal.line_mode:
            return Hold("busy")
        if self._disturbed_by == "dialog" or (self._disturbed_by and not on_screen):
            return self._paste(now)
        if terminal.line_mode and (on_screen or waited > ENTER_RETRY):
            return self._enter(now)  # the kernel holds the line; output has only moved it up
        if self._disturbed_by:
            self.stage = SendingStage.TAKEN  # the user has sent it
            return None
        if waited > ECHO_PATIENCE and self._reader.session.profile.screen.tells_state:
            return self._paste(now)  # a CLI that is starting or clearing drops input
        if waited > ECHO_PATIENCE * MOST_PASTES:
            raise Undeliverable("never showed the pasted line, so Enter was not pressed")
        return None

    def _type(self, text: str, stage: SendingStage) -> Hold | None:
        session = self._reader.session
        if not session.process.takes_input():
            return Hold("suspended")
        note = f"{self._label}:{stage.value}:{os.urandom(3).hex()}@{int(time.time())}"
        self.typing = Typing(session.pane, text, note)
        return None
