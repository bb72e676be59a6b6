"""What the loop knows about one agent CLI."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

_SIMPLE_COMMAND = re.compile(r"""(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[<>]&|[^;&|\n])+""")


@dataclass(frozen=True)
class Seat:
    """The place in a team that an agent is started for."""

    root: Path  # the project root; replies go under root/.mam
    edits: bool  # a creator; anyone else may write only replies
    shell: bool  # may run any command unasked
    checks: tuple[str, ...]  # shell commands that a creator should be able to run unasked
    files: Path  # a folder for the launch's own files, such as a policy

    @property
    def check_commands(self) -> list[str]:
        """The checks and their parts, since the CLIs judge each side of `&&` on its own."""
        parts = (part.strip() for check in self.checks for part in _SIMPLE_COMMAND.findall(check))
        return list(dict.fromkeys([*self.checks, *filter(None, parts)]))


@dataclass(frozen=True)
class Launch:
    """How to start an agent for a seat, without touching the user's global settings."""

    args: tuple[str, ...]  # after the profile's command, before the member's own `args`
    may: str  # what it is allowed to do, in words for the user
    env: Mapping[str, str] = field(default_factory=dict)
    files: Mapping[Path, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Profile:
    """Text fields are regular expressions unless noted; an empty one never matches.

    The state patterns search the pane's last lines with the blank ones left out, so they may span
    lines. Anchor them where the CLI draws: an agent's answer can quote any words.
    """

    name: str
    maker: str = ""  # plain text: a default team mixes makers
    command: str = ""  # plain text: starts the CLI, split as a shell would
    process: str = ""  # the process's name, or its program and script as typed
    idle: str = ""
    busy: str = ""
    dialog: str = ""
    limit: str = ""  # it stopped on a usage limit or passing API error; must reach its last output
    retrying: str = ""  # it is waiting such an error out by itself
    idle_title: str = ""
    busy_title: str = ""
    dialog_title: str = ""
    prompt: str = ""  # what precedes the text on the input box's first line
    box: str = ""  # in place of `prompt`: the whole input box, its content in the group `text`
    right_edge: str = ""  # a line that ends where a side panel begins
    placeholder: str = ""  # what an empty input box shows
    collapsed: str = ""  # what the box shows in place of a long paste
    clear: str = ""  # plain text: the line that starts a fresh conversation
    ignore_file: str = ""  # plain text: a file that must hold `!.mam/**`, or it reads no request
    inline: bool = False  # paste the request after the line
    script: bool = False  # the agent is itself a shell script
    launch: Callable[[Seat], Launch] | None = None

    @property
    def tells_state(self) -> bool:
        """Whether it can tell idle from busy; otherwise the generic rules apply."""
        return bool(self.idle or self.idle_title)


GENERIC = Profile("generic")
SCRIPT = Profile("script", script=True)

# How model providers word the errors that pass with time. Searched only in a CLI's own error line.
PASSING_ERROR = (
    r"(?i:\b(?:408|429|5\d\d)\b|(?:usage|rate)[ _-]limit|quota|too many requests|overloaded"
    r"|high demand|capacity|server (?:had an )?error|internal error|unavailable|timed out"
    r"|connection (?:error|failed|refused|reset)|fetch failed|disconnected)"
)


def checks_in_words(seat: Seat) -> str:
    """What a creator without `shell` may do, in a CLI that can allow single commands."""
    commands = "the configured checks but no other command" if seat.checks else "no command"
    return f"may edit the project, and run {commands}"
