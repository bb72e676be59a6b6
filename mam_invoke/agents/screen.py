"""The patterns by which the screen of one agent CLI is read."""

from dataclasses import dataclass
from enum import Enum

from mam_invoke.agents.errors import OUTAGE

# How model providers word the errors that pass with time. Searched only in a CLI's own error line.
PASSING_ERROR = (
    rf"(?i:\b(?:408|429|5\d\d)\b|(?:usage|rate)[ _-]limit|quota|too many requests|{OUTAGE})"
)


class Activity(Enum):
    IDLE = "idle"
    BUSY = "busy"
    DIALOG = "dialog"
    LIMIT = "limit"  # stopped on a usage limit or a passing API error, and ready for input
    RETRYING = "retrying"  # waiting such an error out by itself
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class ScreenRules:
    """Text fields are regular expressions; an empty one never matches.

    The state patterns search the pane's last lines with the blank ones left out, so they may span
    lines. Anchor them where the CLI draws: an agent's answer can quote any words.
    """

    idle: str = ""
    at_rest: str = ""  # in the lines or the title; where `idle` also fits a busy screen
    busy: str = ""
    dialog: str = ""
    limit: str = ""  # it stopped on a usage limit or passing API error; must reach its last output
    retrying: str = ""  # it is waiting such an error out by itself
    needs_user: str = ""  # it stopped on an error such as a lost login; must reach its last output
    background: str = ""  # a command of its runs on; must reach its last output
    idle_title: str = ""
    busy_title: str = ""
    dialog_title: str = ""
    prompt: str = ""  # what precedes the text on the input box's first line
    box: str = ""  # in place of `prompt`: the whole input box, its content in the group `text`
    right_edge: str = ""  # a line that ends where a side panel begins
    placeholder: str = ""  # what an empty input box shows
    collapsed: str = ""  # what the box shows in place of a long paste
    italic_hints: bool = False  # what an empty box shows is in italics

    @property
    def tells_state(self) -> bool:
        """Whether it can tell idle from busy; otherwise the generic rules apply."""
        return bool(self.idle or self.idle_title)
