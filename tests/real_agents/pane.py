"""A tmux pane as its user sees and types into it."""

import time

from mam_invoke.agents import profile_rules
from mam_invoke.agents.profiles import with_user_profiles
from mam_invoke.agents.screen import squeeze
from mam_invoke.agents.tmux import Tmux

PROFILES = with_user_profiles({})


def wait_until(condition, explain, timeout=25):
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

    def press(self, *keys):
        self._tmux("send-keys", *self._target, *keys)

    def paste(self, text):
        self._tmux("set-buffer", "-b", self.session, text)
        self._tmux("paste-buffer", "-p", "-d", "-b", self.session, *self._target)

    def resize(self, columns, rows):
        self._tmux("resize-window", *self._target, "-x", str(columns), "-y", str(rows))

    def wait_for(self, activity, box=None, showing=""):
        """The first screen that reads as `activity` with this text in the box, if any is given."""

        def look():
            screen = self.screen()
            reading = profile_rules.read(screen, PROFILES[self.cli])
            in_box = box is None or (
                reading.box is not None and squeeze(reading.box) == squeeze(box)
            )
            shown = any(showing in line for line in screen.styled)
            return screen if reading.activity is activity and in_box and shown else None

        return wait_until(look, lambda: f"Not {activity}, {box=}, {showing=}: {self.describe()}")

    def describe(self):
        screen = self.screen()
        reading = profile_rules.read(screen, PROFILES[self.cli])
        return f"{self.session}: {reading}, title {screen.title.strip()!r}\n{self.text()}"

    def type(self, text):
        # Gemini ignores an Enter just after a paste, and Codex one just after fast typing.
        if self.cli == "codex":
            self.paste(text)
        else:
            self.press("-l", text)
        self._wait_for_box(text)

    def ask(self, model, job):
        """Give the agent a job as its user would, and return the turn that the model sees."""
        self.type(f"by-hand {job}")
        self.press("Enter")
        return wait_until(lambda: model.turns.get(job), self.describe)

    def erase(self):
        self.press("C-e", "C-u")
        self._wait_for_box("")

    def _wait_for_box(self, text):
        def holds():
            return profile_rules.read(self.screen(), PROFILES[self.cli]).box == text

        wait_until(holds, self.describe)
