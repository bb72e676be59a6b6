"""Which process in a pane is the agent, if any is."""

import os
import re
from collections.abc import Mapping
from typing import NamedTuple

from mam_invoke.agents.catalog import recognise
from mam_invoke.agents.profile import Profile
from mam_invoke.system.processes import Process, ProcessTree
from mam_invoke.transports.tmux.server import Pane

_SHELLS = re.compile(r"-?(a|ba|da|k|mk|z|c|tc|fi|ya|pw|xon|elvi)?sh|nu|busybox")
_LAUNCHERS = re.compile(
    r"env|sudo|doas|su|login|nice|nohup|time|timeout|stdbuf|setpriv|caffeinate|direnv|mise|volta"
    r"|(np[mx]|pnp[mx]|yarn)(-cli)?(\.c?js)?|bunx|uv|uvx|pipx|poetry"
)
# A line typed into one of these would edit a file, or run somewhere that we cannot see.
_NEVER_AGENTS = re.compile(
    r"n?vim?(\..*)?|view|nano|pico|emacs.*|micro|hx|ed|less|more|most|man|pager|[bh]?top|tig"
    r"|lazygit|ssh|mosh.*|telnet|tmux.*|screen|psql|mysql|sqlite3|gdb|lldb"
)
# These leave typed text unread, so the shell above them would run it afterwards.
_COMMANDS = re.compile(
    r"sleep|tail|cat|tee|watch|git|make|grep|find|ping|curl|wget|rsync|pytest|tox|cargo|pip3?"
    r"|py\.test|unittest|nox|mypy|ruff|pre-commit|http\.server|(jest|vitest|mocha|tsc|eslint)(\.m?js)?"
    r"|rspec|rake|mvn|gradlew?|pytest-?3|coverage|pyright|pylint|phpunit|c(make|test)|ninja|bazel"
    r"|vite|webpack|playwright|gunicorn|uvicorn|mkdocs|sphinx-build|journalctl"
)
# As the first word after a program, these make it such a command too: `go test`, `node --test`.
_SUBCOMMANDS = ("test", "--test", "build", "install", "lint", "runserver", "-mpytest")
_INTERPRETERS = re.compile(r"(node|nodejs|bun|deno|[Pp]ython|pypy|ruby|perl)[\d.]*")
_OPTIONS_WITH_A_VALUE = ("-X", "-W", "-r", "--require", "--import", "--loader")


class Occupant(NamedTuple):
    process: Process
    profile: Profile | None  # recognised from the process


def occupant(
    pane: Pane, tree: ProcessTree, profiles: Mapping[str, Profile], script: bool
) -> Occupant | str:
    """The pane's agent, or words for what is there in its place.

    With `script`, a shell that runs a script counts as an agent.
    """
    members = [] if pane.dead else tree.family(pane.pid, _passes_input_on)
    if not members:
        return "its program has exited"
    foreground = [member for member in members if member.is_in_foreground()]
    if script and (running := next(filter(_runs_a_script, foreground), None)):
        return Occupant(running, None)
    programs = [member for member in foreground if not _passes_input_on(member)]
    candidates = [
        Occupant(member, recognise(_names(member), profiles))
        for member in programs
        if not _is_one_of(_NEVER_AGENTS, member)
    ]
    candidates = [
        each
        for each in candidates
        if each.profile or each.process.pid == pane.pid or not _is_a_command(each.process)
    ]
    candidates.sort(key=lambda c: (not c.process.reads_from(pane.tty), not c.profile))
    if candidates and not candidates[0].process.is_stopped():
        return candidates[0]
    if any(member.is_stopped() for member in members):
        return "its agent is suspended"
    if any(map(_runs_a_script, foreground)):
        return "it holds only a shell script (if that is the agent, give it `agent: script`)"
    return f"it runs {_short_names(programs[0])[-1]}" if programs else "it holds only a shell"


def _is_a_command(process: Process) -> bool:
    names = _names(process)
    first = next((word for word in process.arguments if word not in names), "")
    return first in _SUBCOMMANDS or _is_one_of(_COMMANDS, process)


def _runs_a_script(process: Process) -> bool:
    return _is_shell(process) and any(not word.startswith("-") for word in process.arguments[1:])


def _is_shell(process: Process) -> bool:
    # A script's process is named after the script, and its first argument after the shell.
    program = os.path.basename(process.arguments[0])
    return bool(_SHELLS.fullmatch(process.name) or _SHELLS.fullmatch(program))


def _passes_input_on(process: Process) -> bool:
    return _is_one_of(_LAUNCHERS, process) or _is_shell(process)


def _is_one_of(programs: re.Pattern[str], process: Process) -> bool:
    return any(map(programs.fullmatch, _short_names(process)))


def _short_names(process: Process) -> list[str]:
    # npm puts its whole command line in its name, as in "npm exec @google/gemini-cli".
    if any(name.startswith("npm ") for name in _names(process)):
        return ["npm"]
    return [os.path.basename(name) for name in _names(process)]


def _names(process: Process) -> list[str]:
    """Its name, its program, and the script or module that an interpreter runs.

    Linux names the process of a script after the script, and macOS after the interpreter.
    """
    program, *rest = process.arguments
    names = [process.name, program]
    if _INTERPRETERS.fullmatch(os.path.basename(program)):
        for before, word in zip([program, *rest], rest, strict=False):
            if not word.startswith("-") and before not in _OPTIONS_WITH_A_VALUE:
                return [*names, word]
    return names
