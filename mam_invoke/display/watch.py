"""`mam.watch`: one tmux window with a mirror of each agent's pane.

The agents' own panes are never moved, resized or typed into. The window has a session of its own,
since in an agent's session a mirror could be taken for the agent.
"""

import hashlib
import json
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from mam_invoke.display import mirror
from mam_invoke.display.mirror import Subject
from mam_invoke.system.errors import MamError
from mam_invoke.system.naming import invocation
from mam_invoke.transports.tmux import control
from mam_invoke.transports.tmux.server import PLAIN, Tmux

_SIZE = ("-x", "200", "-y", "60")  # until a terminal attaches
_OPTIONS = {
    "status-left": " q closes this view ",
    "status-left-length": "30",
    "detach-on-destroy": "on",  # or the user's next keys could land in an agent's session
}


class WatchWindow:
    def __init__(self, subjects: Sequence[Subject]) -> None:
        self._subjects, self._tmux = subjects, Tmux(name=PLAIN)
        self.name = "mam-watch-" + hashlib.sha256(json.dumps(subjects).encode()).hexdigest()[:6]
        self._target = f"={self.name}:"

    @property
    def attach_command(self) -> str:
        return self._tmux.attach_command(self.name)

    def open(self) -> None:
        """A window of this very team that is open already is used again."""
        if self._works("has-session", "-t", self._target):
            return
        first, *others = map(self._mirror_command, self._subjects)
        self._call("new-session", "-d", "-s", self.name, "-n", "team", *_SIZE, *first)
        try:
            for command in others:
                tile = ("select-layout", "-t", self._target, "tiled")
                self._call("split-window", "-t", self._target, *command, ";", *tile)
            # tmux shares out a change of size unevenly. The hook for that is new in 3.3.
            hook = ("set-hook", "-t", self._target)
            tile_again = f"select-layout -t {self._target} tiled"
            if not self._works(*hook, "window-resized", tile_again):
                for older in ("client-attached", "client-session-changed", "client-resized"):
                    self._call(*hook, older, tile_again)
            for option, value in _OPTIONS.items():
                self._call("set", "-t", self._target, option, value)
        except BaseException:
            control.attempt(self._tmux, "kill-session", "-t", self._target)
            raise

    def enter(self) -> bool:
        """Bring it before the user, and say whether that worked. It goes when they leave it."""
        vanish = (";", "set", "-t", self._target, "destroy-unattached", "on")
        if os.environ.get("TMUX"):
            return self._works("switch-client", "-t", self._target, *vanish)
        return subprocess.call([*self._tmux.argv, "attach", "-t", self._target, *vanish]) == 0

    def _mirror_command(self, subject: Subject) -> list[str]:
        """Several words, which tmux runs without a shell. The server's environment is not ours."""
        home = f"PYTHONPATH={Path(__file__).parents[2]}"
        python = [sys.executable, "-X", "utf8", "-m", mirror.__name__]
        return ["-c", "/", "env", home, *python, self.name, json.dumps(subject)]

    def _works(self, *words: str) -> bool:
        return not control.attempt(self._tmux, *words)

    def _call(self, *words: str) -> None:
        if problem := control.attempt(self._tmux, *words):
            raise MamError(
                f"tmux could not make the window: {problem}. "
                f"Look at one agent with `{invocation('attach')} NAME`."
            )
