"""What agent CLIs have in common, for the screens that their profiles have never seen."""

import re

from mam_invoke.agents.screen import PASSING_ERROR
from mam_invoke.transports.pointer import TURN_LINE
from mam_invoke.transports.tmux.screen import BORDERS, plain_lines
from mam_invoke.transports.tmux.server import Screen

# Searched below the input box, where a CLI draws and its model does not.
STOP_HINT = r"(?i)\b(?:esc|escape|ctrl[+-]c)(?: again)?(?: to)? (?:interrupt|cancel|stop|abort)\b"
ENTER_HINT = r"(?i)\benter to (?:continue|confirm|resume|retry)\b"

_WORK = re.compile(
    r" ?[⠁-⣿] | ?(?:[^\w\s]\S* +)?\w+ing(?: \S+){0,3}(?:…|\.\.\.)(?: *[(\d]|$)"
    r"| ?[^\w\s].*\((?:\d+[hms] ?)+[·•].*\)|\W*(?i:thinking|working|busy|running)\W*$"
)
_LIMIT = re.compile(rf"{PASSING_ERROR}|(?i:\b(?:limit|usage|credits?|resets?|try again)\b)")
_FRAME = re.compile(r"[\s\u2500-\u259f]*")
_NOTICE = " " * 20  # a CLI's own hints stand at the right edge
_LAST_LINES = 5


def shows_work(screen: Screen, box_top: int) -> bool:
    """Whether the last thing above the input box looks like a spinner."""
    lines = [line for line in _output(screen, box_top) if not line.startswith("  ")]
    return bool(lines and _WORK.match(lines[-1]))


def limit_line(screen: Screen, box_top: int) -> str:
    """The line among the last ones, since our own, that may speak of a limit."""
    for line in reversed(_output(screen, box_top)[-_LAST_LINES:]):
        if TURN_LINE.search(line):
            break
        if _LIMIT.search(line):
            return line.strip(f" {BORDERS}")
    return ""


def _output(screen: Screen, box_top: int) -> list[str]:
    lines = plain_lines(screen)[:box_top]
    return [line for line in lines if not _FRAME.fullmatch(line) and not line.startswith(_NOTICE)]
