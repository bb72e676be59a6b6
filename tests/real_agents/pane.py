"""A tmux pane as its user sees and types into it."""

import os
import signal
import time
from pathlib import Path

from mam_invoke.agents.catalog import with_user_profiles
from mam_invoke.agents.screen import Activity
from mam_invoke.transports.tmux import profile_rules
from mam_invoke.transports.tmux.screen import squeeze
from mam_invoke.transports.tmux.server import Tmux

PROFILES = with_user_profiles({})
ENTER_PATIENCE = 2


def wait_until(condition, explain, timeout=60):
    """Return the first true value of `condition()`. On a timeout, fail with `explain()`."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, explain()
        time.sleep(0.05)
    return value


class Pane:
    def __init__(self, stage, session, cli):
        self.session, self.cli = session, cli
        self._tmux, self._server = stage.tmux, Tmux(str(stage.socket))
        self._pane = next(pane for pane in self._server.panes() if pane.session == session)
        self._target = ("-t", self._pane.id)

    def text(self):
        return self._tmux("capture-pane", "-p", *self._target)

    def screen(self):
        return self._server.step([], [self._pane])[self._pane.id]

    def reading(self):
        return profile_rules.read(self.screen(), PROFILES[self.cli].screen)

    def press(self, *keys):
        self._tmux("send-keys", *self._target, *keys)

    def paste(self, text):
        self._tmux("set-buffer", "-b", self.session, text)
        self._tmux("paste-buffer", "-p", "-d", "-b", self.session, *self._target)

    def refuse(self):
        """Say no to an approval dialog."""
        self.press("C-c" if self.cli == "hermes" else "Escape")

    def kill(self):
        """End what runs in the pane's foreground, as a crash would."""
        stat = Path(f"/proc/{self._pane.pid}/stat").read_text()
        os.killpg(int(stat.rpartition(")")[2].split()[5]), signal.SIGKILL)

    def resize(self, columns, rows):
        self._tmux("resize-window", *self._target, "-x", str(columns), "-y", str(rows))

    def wait_for(self, activity, box=None, showing=""):
        """The first screen that reads as `activity` with this text in the box, if any is given."""

        def look():
            screen = self.screen()
            reading = profile_rules.read(screen, PROFILES[self.cli].screen)
            in_box = box is None or (
                reading.box is not None and squeeze(reading.box) == squeeze(box)
            )
            shown = any(showing in line for line in screen.styled)
            return screen if reading.activity is activity and in_box and shown else None

        return wait_until(look, lambda: f"Not {activity}, {box=}, {showing=}: {self.describe()}")

    def describe(self):
        screen = self.screen()
        reading = profile_rules.read(screen, PROFILES[self.cli].screen)
        return f"{self.session}: {reading}, title {screen.title.strip()!r}\n{self.text()}"

    def type(self, text):
        self.paste(text)
        self._wait_for_box(text)

    def submit(self, text, once_shown=""):
        """Type a line, and press Enter again if it stays: Gemini drops one that comes too soon."""
        self.type(text)
        wait_until(lambda: once_shown in self.text(), self.describe)
        again_at = 0

        def sent():
            nonlocal again_at
            reading = self.reading()
            if reading.box == text and time.monotonic() >= again_at:
                self.press("Enter")
                again_at = time.monotonic() + ENTER_PATIENCE
            return again_at and reading.box != text and reading.activity is not Activity.UNKNOWN

        wait_until(sent, self.describe)

    def ask(self, model, job):
        """Give the agent a job as its user would, and return the turn that the model sees."""
        self.submit(f"by-hand {job}")
        return wait_until(lambda: model.turns.get(job), self.describe)

    def erase(self):
        self.press("C-e", "C-u")
        self._wait_for_box("")

    def _wait_for_box(self, text):
        wait_until(lambda: self.reading().box == text, self.describe)
