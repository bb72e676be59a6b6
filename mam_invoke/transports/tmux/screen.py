"""What a pane shows, as far as typing is concerned. The screen never supplies a reply."""

import re
import unicodedata
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from mam_invoke.agents.screen import Activity
from mam_invoke.system.text import width
from mam_invoke.transports.tmux.server import Screen

BORDERS = "│┃║▌▎"
_CODE = re.compile(r"\x1b\[([0-9;:]*)m|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|[\x0e\x0f]")
_COLOUR = re.compile(r"(?<![0-9])[345]8;(?:5;\d+|2;\d+;\d+;\d+)")
# A CLI that draws its own cursor shows the first letter of a placeholder reversed, not faint.
_CURSOR_ON_FAINT = re.compile(r"\x1b\[7m(?=[^\x1b]\x1b\[0;2m)")
_FAINT, _ITALIC = "2", "3"
_ENDS = {"": {_FAINT, _ITALIC}, "0": {_FAINT, _ITALIC}, "22": {_FAINT}, "23": {_ITALIC}}
_LAYOUT = re.compile(rf"[\s{BORDERS}]+")
_REMEMBERED_LINES = 1024  # few lines change from one look to the next


class Doubt(Enum):
    """How much speaks against a screen being idle, although no pattern says busy."""

    NONE = "none"
    SLIGHT = "slight"  # nothing that only an idle screen shows is there
    STRONG = "strong"  # something looks like work


class Reading(NamedTuple):
    activity: Activity
    box: str | None  # the text in the input box; None when no box is in sight
    detail: str = ""  # the line that shows a dialog or a limit
    top: int | None = None  # the first row of the input box's frame, where a profile found it
    doubt: Doubt = Doubt.NONE
    background: bool = False  # a command runs on, and the agent will wake when that ends


def plain_lines(screen: Screen) -> list[str]:
    return list(map(_plain, screen.styled))


def typed_lines(screen: Screen, italic_hints: bool = False) -> list[str]:
    """The lines with faint text blanked out: placeholders are faint, and drafts are not."""
    hint_styles = frozenset([_FAINT, _ITALIC] if italic_hints else [_FAINT])
    lines = []
    styles: frozenset[str] = frozenset()
    for styled in screen.styled:
        line, styles = _typed(styled, styles, hint_styles)
        lines.append(line)
    return lines


@lru_cache(_REMEMBERED_LINES)
def _plain(styled: str) -> str:
    return _CODE.sub("", styled).replace("\xa0", " ").rstrip()


@lru_cache(_REMEMBERED_LINES)
def _typed(
    styled: str, styles: frozenset[str], hint_styles: frozenset[str]
) -> tuple[str, frozenset[str]]:
    """A style carries over from the line above, so `styles` go in and come out."""
    pieces = _CODE.split(_CURSOR_ON_FAINT.sub("\x1b[2m", styled))
    line = ""
    for text, codes in zip(pieces[::2], [*pieces[1::2], None], strict=True):
        line += " " * width(text) if styles else text
        for code in [] if codes is None else _COLOUR.sub("x", codes).split(";"):
            if code in hint_styles:
                styles |= {code}
            elif code in _ENDS:
                styles -= _ENDS[code]
    return line.replace("\xa0", " ").rstrip(), styles


def squeeze(text: str) -> str:
    """`text` without what a box adds when it wraps: spaces, line breaks and borders.

    It is composed too: macOS may store a folder's name decomposed, and a CLI draw it either way.
    """
    return unicodedata.normalize("NFC", _LAYOUT.sub("", text))


def last_lines(screen: Screen, count: int = 8) -> str:
    """The bottom of the pane, indented for a message."""
    shown = [line for line in plain_lines(screen) if line.strip()][-count:]
    return "\n".join(f"    | {line}" for line in shown) or "    | (the pane is empty)"
