"""What the loop knows about one agent CLI."""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from mam_invoke.agents.headless import HeadlessMode
from mam_invoke.agents.screen import ScreenRules
from mam_invoke.git.folders import common_folder, nearest_top

_SIMPLE_COMMAND = re.compile(r"""(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[<>]&|[^;&|\n])+""")


class Seat(msgspec.Struct, frozen=True):
    """The place in a team that an agent is started for."""

    root: Path  # the work folder
    edits: bool  # a creator; anyone else may write only replies, or in a copy
    shell: bool  # may run any command unasked
    checks: tuple[str, ...]  # shell commands that a seat which writes may run unasked
    files: Path  # a folder for the launch's own files, such as a policy
    origin: Path  # the user's own folder, which may be the root
    replies: Path = Path(".mam")  # where, under the root, it writes its replies
    headless: bool = False
    in_copy: bool = False  # a reviewer whose root is a throwaway copy, to write and run tests in
    old_code: str = ""  # there, a program that may stand before a check
    before_change: Mapping[Path, str | None] = {}  # in place of the user's files that it reviews

    @property
    def writes(self) -> bool:
        return self.edits or self.in_copy

    @property
    def deletes(self) -> bool:
        """Not in the user's folder, where no snapshot holds the files that git ignores."""
        return self.in_copy or (self.edits and self.is_in_checkout)

    @property
    def top(self) -> Path:
        return nearest_top(self.root) or self.root

    @property
    def project_folders(self) -> list[Path]:
        """Where the project's settings may be. Those that git does not track stay behind."""
        return list(dict.fromkeys([self.origin, self.root]))

    @property
    def is_in_checkout(self) -> bool:
        return self.origin != self.root

    @property
    def users_folders(self) -> list[Path]:
        """The paths by which a CLI may know the user's project, the nearest first."""
        top = nearest_top(self.origin) or self.origin
        main = [common_folder(top).parent] if (top / ".git").is_file() else []  # of a worktree
        return list(dict.fromkeys([self.origin, top, *main]))

    def in_checkout(self, rule: str) -> str:
        """A rule that names the user's folder by its path, for the same place in the checkout."""
        if not self.is_in_checkout:
            return rule
        theirs, ours = nearest_top(self.origin) or self.origin, self.top
        spellings = {str(theirs): str(ours)}
        if Path.home() in theirs.parents:
            from_home = os.path.relpath(ours, Path.home())
            spellings[f"~/{theirs.relative_to(Path.home())}"] = f"~/{from_home}"
        pattern = rf"(?:{'|'.join(map(re.escape, spellings))})(?![\w.-])"
        return re.sub(pattern, lambda found: spellings[found[0]], rule)

    @property
    def readable_copies(self) -> Path:
        """Where a headless CLI that reads no git-ignored file finds its request."""
        return self.files / "request"

    @property
    def check_commands(self) -> list[str]:
        """The checks and their parts, since the CLIs judge each side of `&&` on its own."""
        parts = (part.strip() for check in self.checks for part in _SIMPLE_COMMAND.findall(check))
        commands = list(dict.fromkeys([*self.checks, *filter(None, parts)]))
        return commands + [f"{self.old_code} {each}" for each in commands if self.old_code]


class Launch(msgspec.Struct, frozen=True):
    """How to start an agent for a seat, without touching the user's global settings."""

    args: tuple[str, ...]  # after the profile's command, before the member's own `args`
    may: str  # what it is allowed to do, in words for the user
    env: Mapping[str, str] = {}
    files: Mapping[Path, str] = {}


@dataclass(frozen=True)
class Profile:
    """Which program a CLI is, and how to launch it. `screen` says how to read its screen."""

    name: str
    maker: str = ""  # a default team mixes makers
    tested_version: str = ""  # the release that the tests install
    command: str = ""  # starts the CLI, split as a shell would
    process: str = ""  # a pattern for the process's name, or its program and script as typed
    clear: str = ""  # the line that starts a fresh conversation
    ignore_file: str = ""  # a file that must hold `!.mam/**`, or it reads no request
    inline: bool = False  # paste the request after the line
    script: bool = False  # the agent is itself a shell script
    screen: ScreenRules = field(default_factory=ScreenRules)
    records: str = ""  # the CLI whose status and token files it writes
    launch: Callable[[Seat], Launch] | None = None
    runs_checks: bool = False  # its launch lets a reviewer run them in a copy
    launch_by_hand: Callable[[Seat], Launch] | None = None  # to open a headless conversation
    headless: str = ""  # any program that takes one turn, split as a shell would
    headless_mode: HeadlessMode | None = None  # in its place: how `command` takes one turn

    @property
    def runs_headless(self) -> bool:
        return bool(self.headless or self.headless_mode)


UNRESTRICTED = Launch((), "may do whatever its own settings allow: mam cannot restrict it")
GENERIC = Profile("generic")
SCRIPT = Profile("script", script=True)


def checks_in_words(seat: Seat, besides: str = "") -> str:
    """What a seat that writes may do without `shell`, in a CLI that can allow single commands."""
    commands = "no command"
    if seat.checks:
        checks = "the checks, also with further arguments," if seat.headless else "the checks"
        commands = f"{checks} but no other command"
    may = f"{edits_in_words(seat)}, and run {commands}" + (f" except {besides}" if besides else "")
    return may + (", and in a checkout rm, mv and mkdir" if seat.headless else "")


def edits_in_words(seat: Seat) -> str:
    return "may edit the project" if seat.edits else "may edit files"


def replies_in_words(seat: Seat) -> str:
    return "write only its reply" if seat.headless else "write only under .mam/"
