"""Waiting until newly started agents can take a turn. No key is ever pressed here."""

import time

from mam_invoke.agents.registry import Entry
from mam_invoke.agents.screen import Activity
from mam_invoke.system.naming import invocation
from mam_invoke.system.text import Say, duration, one_line
from mam_invoke.transports.tmux.screen import last_lines
from mam_invoke.transports.tmux.screen_reader import ScreenReader
from mam_invoke.transports.tmux.server import Pane, Screen, Tmux
from mam_invoke.transports.tmux.sessions import NotRunning, SessionFinder

# Codex draws its input box shortly before its trust dialog, and before it exits on a bad flag.
STEADY_FOR = 0.8


def await_readiness(
    ours: dict[str, Pane], first: SessionFinder, timeout: float, say: Say
) -> list[str]:
    """Watch all the panes side by side, and return a message for each that did not get ready."""
    tmux, started = Tmux(), time.monotonic()
    waiting = {name: _Newcomer(first.entries[name], pane) for name, pane in ours.items()}
    problems = []
    while waiting:
        finder = SessionFinder(first.path, first.profiles)  # a new look at the processes
        screens = tmux.step([], [newcomer.pane for newcomer in waiting.values()])
        now = time.monotonic()
        for name, newcomer in list(waiting.items()):
            screen = screens.get(newcomer.pane.id)
            shown = f"\n{last_lines(screen)}\n  " if screen else " "
            attach = tmux.attach_command(name)
            if not screen or screen.dead:
                problems.append(
                    f"Session '{name}' exited as it started.{shown}"
                    "Fix its `command` or `args` in invoke.yaml, "
                    f"and run `{invocation('up')}` again."
                )
            elif newcomer.is_ready(finder, screen, now):
                say(f"{name}: ready")
            elif now - started > timeout:
                problems.append(
                    f"Session '{name}' is not ready after {duration(timeout)}{newcomer.absence}."
                    f"{shown}"
                    f"Look at it with `{attach}`, and run `{invocation('up')}` again."
                )
            else:
                if question := newcomer.new_question(now):
                    say(
                        f"{name} needs you: {question}\n"
                        f"  Answer it in another terminal, or after Ctrl-C: {attach}"
                    )
                continue
            del waiting[name]
        time.sleep(0.1 if waiting else 0)
    return problems


class _Newcomer:
    def __init__(self, entry: Entry, pane: Pane) -> None:
        self.pane = pane
        self.absence = ""  # why no agent is seen
        self._entry = entry
        self._reader: ScreenReader | None = None
        self._seems_ready, self._question = False, ""
        self._since = 0.0  # when either of those last changed
        self._asked = ""

    def is_ready(self, finder: SessionFinder, screen: Screen, now: float) -> bool:
        seems_ready, question = False, ""
        if not self._reader or self._reader.session.process.has_ended():
            try:
                self._reader = ScreenReader(finder.session(self._entry))
                self.absence = ""
            except NotRunning as absent:
                self._reader, self.absence = None, f": {absent.why}"
        if self._reader:
            reading = self._reader.read(screen, now)
            if reading.activity is Activity.DIALOG:
                question = one_line(reading.detail)
            elif reading.box == "" or (reading.box and reading.activity is not Activity.UNKNOWN):
                seems_ready = True
        if (seems_ready, question) != (self._seems_ready, self._question):
            self._seems_ready, self._question, self._since = seems_ready, question, now
        return seems_ready and now - self._since >= STEADY_FOR

    def new_question(self, now: float) -> str:
        if self._question in ("", self._asked) or now - self._since < STEADY_FOR:
            return ""
        self._asked = self._question
        return self._question
