"""Starting and stopping agents' panes."""

import os
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path

from mam_invoke.system import files
from mam_invoke.system.errors import MamError
from mam_invoke.transports.tmux import control
from mam_invoke.transports.tmux.server import AGENT_OPTION, PROJECT_OPTION, Pane, Tmux

# Until someone attaches. Roomy, so that the pointer line seldom wraps.
_COLUMNS, _ROWS = 160, 48


def write_starter(folder: Path, cwd: Path, argv: Sequence[str], env: Mapping[str, str]) -> Path:
    """A script that starts the agent, since tmux would expand `#` and split at `;` in its words."""
    variables = {"PATH": os.environ.get("PATH", os.defpath), **env}
    lines = [f"export {name}={shlex.quote(value)}" for name, value in variables.items()]
    lines += [f"cd {shlex.quote(str(cwd))} || exit", f"exec {shlex.join(argv)}"]
    files.write_with_keys(folder / "start.sh", "\n".join(lines) + "\n")
    return folder / "start.sh"


def start(session: str, exists: bool, starter: Path, tag: str) -> None:
    """The pane stays if its program exits, so that we can show why, until `let_close`."""
    target = f"={session}:"
    if exists:
        opening = ["new-window", "-t", target]
    else:
        opening = ["new-session", "-d", "-s", session, "-x", str(_COLUMNS), "-y", str(_ROWS)]
    _command(
        Tmux(), *opening, "/bin/sh", str(starter),
        ";", "set-option", "-p", "-t", target, "remain-on-exit", "on",
        ";", "set-option", "-p", "-t", target, AGENT_OPTION, "1",
        ";", "set-option", "-t", target, PROJECT_OPTION, tag,
    )  # fmt: skip


def let_close(pane: Pane) -> None:
    """A paste into a dead pane crashes tmux 3.3a, so we leave none behind."""
    _command(Tmux(pane.socket), "set-option", "-p", "-u", "-t", pane.id, "remain-on-exit")


def stop(pane: Pane) -> None:
    """Windows that the user added to the session stay."""
    _command(Tmux(pane.socket), "kill-pane", "-t", pane.id)


def _command(tmux: Tmux, *words: str) -> None:
    problem = control.attempt(tmux, *words)
    if problem and "can't find pane" not in problem and "no such pane" not in problem:
        raise MamError(f"tmux {words[0]} failed: {problem}. Check that it works by hand.")
