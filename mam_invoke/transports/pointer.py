"""The one line that an agent is given for a turn."""

import contextlib
import re
from pathlib import Path

from mam_invoke.agents.profile import Profile
from mam_invoke.journal import locks
from mam_invoke.system.text import from_os, printable

# What a shell would act on, should the agent exit just as the line arrives; and the mark that
# opens a file picker in several CLIs.
_UNSAFE_TO_TYPE = re.compile(r"[$`;&|<>!\\\x00-\x1f\x7f-\x9f]| @")
# The first or the last row of the line, as a screen shows it.
TURN_LINE = re.compile(r"mam-turn \w+(?: -|$)|follow it$")


def turn_line(turn: str, path: Path) -> str:
    return f"mam-turn {turn} - read {from_os(str(path))} and follow it"


def text_to_type(profile: Profile, turn: str, path: Path, request: str) -> str:
    line = turn_line(turn, _typeable(path))
    return f"{line}\n\n{printable(request).expandtabs(4).rstrip()}" if profile.inline else line


def _typeable(path: Path) -> Path:
    """The path itself, or the same file through a link whose path is plain words."""
    if not _UNSAFE_TO_TYPE.search(str(path)):
        return path
    ours = next(folder for folder in path.parents if folder.name == ".mam")
    link = locks.private_path(f"link {ours}")
    with contextlib.suppress(FileExistsError):
        link.symlink_to(ours)
    return link / path.relative_to(ours)
