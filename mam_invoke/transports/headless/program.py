"""What is started for a headless seat: the command line and its environment."""

import os
import re
import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path

import msgspec

from mam_invoke.agents.headless import Call
from mam_invoke.agents.profile import UNRESTRICTED, Launch, Profile, Seat
from mam_invoke.git.checkout import Checkout
from mam_invoke.git.command import clean_environment
from mam_invoke.protocol.reach import EVERYTHING, Reach
from mam_invoke.system import files
from mam_invoke.system.errors import MamError
from mam_invoke.system.text import from_os, to_os
from mam_invoke.transports.headless.process import private_folder
from mam_invoke.transports.interface import Assignment
from mam_invoke.transports.pointer import turn_line

_PATH_IN_SCRIPT = re.compile(r"(?<!\S)[\w.][\w./-]*[./][\w.-]+(?![^\s;])", re.ASCII)


Command = tuple[list[str], dict[str, str]]  # the arguments and the environment


class Program(msgspec.Struct, frozen=True):
    name: str  # the agent's
    profile: Profile
    words: tuple[str, ...]  # the program, and the arguments that come before ours
    args: tuple[str, ...]  # the model, or the member's own `args`
    edits: bool
    shell: bool
    checks: tuple[str, ...]
    origin: Path  # the user's own checkout; each turn brings the one that it works in

    def require_installed(self) -> None:
        program = self.words[0]
        if shutil.which(self.origin / program if "/" in program else program):
            return
        problem = "is no executable file" if "/" in program else "is not on PATH"
        remedy = "Install it, or fix its command in invoke.yaml."
        if self.profile.headless_mode:
            remedy = f"Install it: {self.profile.headless_mode.install}"
        raise MamError(f"'{self.name}' cannot start: '{program}' {problem}. {remedy}")

    def permissions(self, reviews: bool) -> str:
        seat = self._seat(self.origin, Path(".mam"), "")
        may = self._launch(seat).may
        if reviews and self.checks:
            in_copy = self._launch(msgspec.structs.replace(seat, in_copy=True)).may
            return may if in_copy == may else f"{may}; in a copy of its own, it {in_copy}"
        return may

    @property
    def reach(self) -> Reach:
        is_restricted = self.profile.headless_mode and self.profile.launch
        return Reach(True, self.profile.runs_checks) if is_restricted else EVERYTHING

    def prepare(self, assignment: Assignment, conversation: str) -> Command:
        """Write the files that the launch needs, and give the command."""
        root, request = assignment.checkout.root, assignment.request_file
        seat = msgspec.structs.replace(
            self._seat(root, request.parent.relative_to(root), assignment.turn),
            in_copy=assignment.own_copy,
            old_code=assignment.old_code,
            before_change=assignment.before_change,
        )
        launch = self._launch(seat)
        for path, text in launch.files.items():
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            files.write_with_keys(path, text)
        mode = self.profile.headless_mode
        if mode and self.profile.ignore_file:
            request = _copy_request(assignment, seat.readable_copies)
        line = turn_line(assignment.turn, request)
        words, args = self._words_in(root), self._found_from(root, self.args)
        arguments = [*args, line]
        if mode:
            resume = (mode.resume, conversation) if conversation else ()
            arguments = mode.arguments(Call(line, root, (*launch.args, *args, *resume)))
        argv = [to_os(word) for word in (*words, *arguments)]
        return argv, {**_environment_in(assignment.checkout), **launch.env}

    def reopening(self, checkout: Checkout, conversation: str) -> Command:
        """For the user to go on with a conversation, with their usual permissions."""
        assert self.profile.headless_mode
        root, by_hand = checkout.root, self.profile.launch_by_hand
        launch = by_hand(self._seat(root, Path(".mam"), "")) if by_hand else UNRESTRICTED
        argv = [*self._words_in(root), self.profile.headless_mode.resume, conversation]
        return [*argv, *launch.args], {**_environment_in(checkout), **launch.env}

    def _words_in(self, root: Path) -> list[str]:
        """The command, for starting it in that work folder."""
        program, *others = self.words
        path = self._found_from(root, [program]) if "/" in program else [program]
        return [*path, *self._found_from(root, others)]

    def _found_from(self, root: Path, words: Sequence[str]) -> list[str]:
        """A relative path that a checkout lacks, such as `../agent`, leads to the user's file."""

        def found(path: str) -> str:
            theirs = os.path.join(self.origin, path)
            return theirs if os.path.isfile(theirs) and not os.path.lexists(root / path) else path

        def quoted(path: re.Match[str]) -> str:
            return shlex.quote(found(path[0]))

        return [
            _PATH_IN_SCRIPT.sub(quoted, word) if before == "-c" else found(word)
            for before, word in zip(["", *words], words, strict=False)
        ]

    def _seat(self, root: Path, replies: Path, turn: str) -> Seat:
        own = private_folder(turn)
        return Seat(
            root, self.edits, self.shell, self.checks, own, self.origin, replies, headless=True
        )

    def _launch(self, seat: Seat) -> Launch:
        if self.profile.headless_mode and self.profile.launch:
            return self.profile.launch(seat)
        return UNRESTRICTED


def _copy_request(assignment: Assignment, folder: Path) -> Path:
    """For a CLI that reads no git-ignored file: the request and the run's files that it names.

    The alternative is a line in an ignore file of the user's, which a run must not change.
    """
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    text = assignment.request
    ours = re.escape(from_os(str(assignment.checkout.folder)))
    for number, name in enumerate(set(re.findall(rf"{ours}/[\w./-]*\w", text))):
        path = Path(to_os(name))
        if path.is_file() and path.parent != assignment.request_file.parent:
            copy = shutil.copyfile(path, folder / f"{number}-{path.name}")
            text = re.sub(rf"{re.escape(name)}(?![\w/-])", str(copy), text)
    files.write_private(folder / "request.md", text)
    return folder / "request.md"


def _environment_in(checkout: Checkout) -> dict[str, str]:
    # A git hook's variables would send the agent's own git commands to the hook's index.
    environment = clean_environment()
    environment.pop("CLAUDECODE", None)  # with it, Claude Code takes itself for a nested session
    return {**environment, **checkout.variables, "PWD": os.fspath(checkout.root)}
