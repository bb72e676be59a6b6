"""The tmux commands of a turn. Each step is one call, however many panes it concerns.

libtmux has no timeouts and cannot feed stdin, so these go to tmux as a script on stdin.
"""

import os
import re
import shlex
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from mam_invoke.system import programs
from mam_invoke.system.errors import MamError
from mam_invoke.system.text import to_os

TIMEOUT = 10.0
TYPED_OPTION = "@mam_typed"
PROJECT_OPTION = "@mam_project"
AGENT_OPTION = "@mam_agent"
SERVER_VARIABLE = "TMUX_SERVER_NAME"  # as in the original Multi-Agent Mux
PLAIN = "default"  # as a server's name: the one that plain `tmux` reaches

# tmux 3.2a crashes when it is asked for the activity of a window that is gone.
_OUTPUT_AT = "#{?pane_id,#{window_activity},}"
_SCREEN_FORMAT = (
    "#{pane_id} #{pane_pid} #{pane_dead} #{pane_input_off} #{cursor_x} #{cursor_y} #{cursor_flag} "
    f"#{{alternate_on}} #{{pane_width}} #{{history_size}} {_OUTPUT_AT} "
    f"#{{{TYPED_OPTION}}} #{{pane_title}}"
)
_NO_SERVER = re.compile(
    r"no server running|No such file or directory|Connection refused|server exited|lost server"
    r"|no current target|no sessions"
)
_PANE_GONE = re.compile(r"can't find pane|no such pane")
_NEEDS_ESCAPE = re.compile(rb"[^A-Za-z0-9 ./_:@-]")


class Pane(NamedTuple):
    session: str
    id: str
    pid: int  # ids are reused after a restart, so a pane is its id together with this
    dead: bool
    tty: str
    socket: str
    marked: bool  # `mam.up` started the agent here
    project: str  # the tag that `mam.up` gave the session
    cwd: str


class Screen(NamedTuple):
    """One look at a pane: its text and its cursor from the same moment."""

    pid: int
    dead: bool
    input_off: bool
    cursor_x: int
    cursor_y: int
    cursor_shown: bool
    alternate: bool
    width: int
    scrolled_off: int  # lines in the history
    output_at: int  # the second in which its window last had output
    typed: str  # the note of the last Typing
    title: str
    styled: tuple[str, ...]  # the lines, with their colour codes


class Typing(NamedTuple):
    pane: Pane
    text: str  # "\r" is Enter
    note: str  # stored on the pane in the same step, so that a later run knows what was typed


def quote(text: str) -> str:
    """`text` as one word of a tmux script, with nothing in it expanded."""
    data = text.encode("utf-8", "surrogateescape")
    return '"' + _NEEDS_ESCAPE.sub(lambda match: b"\\%03o" % match[0][0], data).decode() + '"'


class Tmux:
    """One tmux server: by its socket, else by its name, else by the name in the environment."""

    def __init__(self, socket: str | None = None, name: str = "") -> None:
        self.name = name or os.environ.get(SERVER_VARIABLE, "").strip() or PLAIN
        self.flags: list[str] = []
        if socket:
            self.flags = ["-S", socket]
        elif self.name != PLAIN:
            self.flags = ["-L", self.name]
        self._mark = f"mam{os.urandom(6).hex()}"  # no pane can print what starts our own lines

    @cached_property
    def argv(self) -> list[str]:
        return [programs.locate("tmux"), "-u", *self.flags]

    def attach_command(self, session: str) -> str:
        # Always quoted: zsh expands a word that starts with "=".
        target = "'=" + session.replace("'", "'\\''") + "'"
        return f"{shlex.join(['tmux', *self.flags])} attach -t {target}"

    def panes(self) -> list[Pane]:
        """Every pane of the server; none when there is no server."""
        names = ["session_name", "pane_id", "pane_pid", "pane_dead", "pane_tty", "socket_path"]
        names += [AGENT_OPTION, PROJECT_OPTION, "pane_current_path"]
        row = "".join(f"{self._mark}#{{{name}}}" for name in names)
        text = self.script([f"list-panes -a -F {quote(row)}"])
        values = text.split(self._mark)[1:]
        rows = (values[at : at + len(names)] for at in range(0, len(values), len(names)))
        return [
            Pane(
                name, id_, int(pid or 0), dead == "1", tty, socket, bool(mark), tag, to_os(cwd[:-1])
            )
            for name, id_, pid, dead, tty, socket, mark, tag, cwd in rows
        ]

    def step(self, typings: Sequence[Typing], panes: Sequence[Pane]) -> dict[str, Screen]:
        """Type, then look at `panes`. A pane that is gone is left out of the answer."""
        lines = [self._guarded(typing) for typing in typings]
        for pane in panes:
            lines.append(f'display -p -t {pane.id} "{self._mark}{_SCREEN_FORMAT}"')
            lines.append(f"capture-pane -p -e -t {pane.id}")
        screens = {}
        for part in self.script(lines).split(self._mark)[1:]:
            header, *styled = part.removesuffix("\n").split("\n")
            id_, *numbers, typed, title = header.split(" ", 12)
            if id_ and styled:
                pid, dead, off, x, y, shown, alternate, width, history, output_at = map(
                    int, numbers
                )
                screens[id_] = Screen(
                    pid, bool(dead), bool(off), x, y, bool(shown), bool(alternate), width,
                    history, output_at, typed, title, tuple(styled),
                )  # fmt: skip
        return screens

    def script(self, lines: Sequence[str]) -> str:
        """Run tmux commands and return what they print. A missing pane or server is no error."""
        script = "\n".join([*lines, ""]).encode()
        output = programs.run([*self.argv, "source-file", "-"], stdin=script, timeout=TIMEOUT)
        if output.status != 0:
            complaints = output.stderr.decode("utf-8", "replace").splitlines() or [""]
            if not all(_NO_SERVER.search(line) or _PANE_GONE.search(line) for line in complaints):
                raise MamError(f"tmux failed: {output.complaint}. Check that tmux works by hand.")
        return output.text

    def _guarded(self, typing: Typing) -> str:
        # The server tests and pastes in one go: a paste into a dead pane crashes tmux 3.3a.
        # Enter is pasted too, since synchronize-panes would broadcast send-keys.
        pane, target = typing.pane, f"-t {typing.pane.id}"
        state = "#{pane_id}/#{pane_pid}/#{pane_dead}/#{pane_input_off}"
        buffer = f"-b {self._mark}{pane.id[1:]}"
        brackets = "" if typing.text == "\r" else "-p"
        return (
            f'if -F {target} "#{{==:{state},{pane.id}/{pane.pid}/0/0}}" {{ '
            f"copy-mode -q {target} ; set-buffer {buffer} -- {quote(typing.text)} ; "
            f"paste-buffer {brackets} -d {buffer} {target} ; "
            f"set -p {target} {TYPED_OPTION} {quote(typing.note)} }}"
        )
