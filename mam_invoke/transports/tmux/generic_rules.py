"""Reading the screen of a program that no profile knows: only what stands at the cursor."""

import re
from typing import NamedTuple

from mam_invoke.agents.screen import Activity, ScreenRules
from mam_invoke.system.processes import Terminal
from mam_invoke.system.text import width
from mam_invoke.transports.pointer import TURN_LINE
from mam_invoke.transports.tmux.prompts import Prompts
from mam_invoke.transports.tmux.screen import Reading, plain_lines, squeeze, typed_lines
from mam_invoke.transports.tmux.server import Screen

_BOX_START = re.compile(r"\s*[│┃]?\s*[>❯›](\s|$)")
_RULE = re.compile(r"[\s\u2500-\u259f=_-]*")
_OPTION = r"(yes|no|allow|approve|accept|trust|deny|reject|cancel)"
_CHOICES = re.compile(
    r"\by(es)?\s*/\s*no?\b|permission required|\ballow (once|always)\b"
    # "1. Yes, always", but not the "1. Allow empty names" of an agent's own list.
    rf"|\b[\da-d][.)\]]\s*{_OPTION}(?=\s*($|[^\w\s]|\d\b|[a-d][.)\]])|\s\s)"
    rf"|^\s[\s○◯]+{_OPTION}(,.*)?$|^\W*[❯›●]\s*\d+[.)]\s"
    r"|↑/?↓ to select|\benter to (confirm|continue|select|accept|approve)\b",
    re.IGNORECASE,
)
_QUESTION = re.compile(
    r"(?<!and )(?<!then )\bpress (enter|return|any key|\w(?= to))\b(?! to (send|submit))"
    r"|\b(do you (want|trust)|are you sure|would you like to)\b"
    r"|\b(allow|approve|confirm|continue|overwrite|proceed|run|trust)\b.*\?\W*$"
    r"|\b(password|passphrase|choose|select|pick)\b.*[:?]\W*$",
    re.IGNORECASE,
)
# What a user typed at the end of a line; not the last of the options "[1] Yes [2] No".
_ANSWER = re.compile(r"(^|[:?>]\s*|(?<!\b[\da-d])[)\]]\s*|\bno\s*)(y|n|yes|no|\d)$", re.IGNORECASE)


class SeenDialog(NamedTuple):
    """A dialog that the user was told of. Once the cursor has moved on, its text is history."""

    cursor_line: int
    lines: frozenset[tuple[int, str]]

    @classmethod
    def on(cls, screen: Screen) -> "SeenDialog":
        lines = enumerate(plain_lines(screen), screen.scrolled_off)
        return cls(screen.scrolled_off + screen.cursor_y, frozenset(lines))

    def is_answered(self, screen: Screen, row: int, text: str) -> bool:
        return screen.scrolled_off + screen.cursor_y > self.cursor_line and any(
            line == screen.scrolled_off + row and then and text.startswith(then)
            for line, then in self.lines
        )


class _Box(NamedTuple):
    text: str | None
    top: int
    bottom: int
    prompted: bool
    ours: bool = False


def read(
    screen: Screen, terminal: Terminal, rules: ScreenRules, ours: str, seen: SeenDialog | None
) -> Reading:
    """DIALOG or UNKNOWN, with the input box. `ours` is the text that we may have pasted."""
    prompt = Prompts(rules.prompt)
    box = _box(screen, terminal, prompt, ours)
    if terminal.line_mode and not terminal.echoes:
        return Reading(Activity.DIALOG, None, "it hides what is typed, as for a password")
    if dialog := _dialog(screen, box, prompt, rules, seen):
        return Reading(Activity.DIALOG, box.text, dialog)
    if box.text and rules.placeholder and re.match(rules.placeholder, box.text):
        box = box._replace(text="")
    # A CLI whose patterns stopped matching has an input box: type only where it shows.
    bare = not box.prompted and (rules.tells_state or screen.alternate or not screen.cursor_shown)
    return Reading(Activity.UNKNOWN, None if bare and not box.ours else box.text)


def _box(screen: Screen, terminal: Terminal, prompt: Prompts, ours: str) -> _Box:
    rows = typed_lines(screen)
    bottom = _last_row_of_box(screen, rows)
    on_new_line = bottom == screen.cursor_y and screen.cursor_x == 0 and not rows[bottom]
    # A line editor puts the cursor on a new line when the text just fills the one above.
    wrapped = not terminal.line_mode and bottom > 0 and width(rows[bottom - 1]) >= screen.width
    may_hold = ours and (wrapped or not on_new_line)
    if may_hold and (holding := _holding(rows, bottom, squeeze(ours), prompt, terminal)):
        return holding._replace(text=ours) if holding.ours else holding
    top = bottom
    while top > 0 and not squeeze(rows[top]):
        top -= 1
    text = squeeze(rows[top])
    continues = _continues_a_draft(screen, rows, top, prompt)
    # A program that edits its own input may be showing a draft that ends in line breaks.
    if on_new_line and (
        terminal.line_mode or not (continues or _begins_a_draft(rows[top], prompt))
    ):
        return _Box("", bottom, bottom, prompted=False)
    if top < bottom and text and _RULE.fullmatch(text) and not continues:  # an empty frame
        return _Box("", top + 1, bottom, prompted=True)
    space_follows = top != screen.cursor_y or screen.cursor_x > width(rows[top])
    if prompt.stands_alone(rows[top], space_follows) and not continues:
        return _Box("", top, bottom, prompted=True)
    start = _BOX_START.match(rows[top])
    return _Box(rows[top][start.end() if start else 0 :].strip(), top, bottom, bool(start))


def _begins_a_draft(row: str, prompt: Prompts) -> bool:
    return bool(_BOX_START.match(row) or prompt.begins(row)) and not TURN_LINE.search(row)


def _continues_a_draft(screen: Screen, rows: list[str], row: int, prompt: Prompts) -> bool:
    """Whether the row is the indented or wrapped rest of a draft that begins above it."""
    if not _is_continuation(screen, rows, row):
        return False
    first = row - 1
    while _is_continuation(screen, rows, first):
        first -= 1
    return _begins_a_draft(rows[first], prompt)


def _is_continuation(screen: Screen, rows: list[str], row: int) -> bool:
    if row == 0 or _BOX_START.match(rows[row]):
        return False
    return rows[row].startswith("  ") or width(rows[row - 1]) >= screen.width


def _last_row_of_box(screen: Screen, rows: list[str]) -> int:
    """The cursor's row, unless the program parks a hidden cursor below its input box."""
    row = min(screen.cursor_y, len(rows) - 1)
    if screen.cursor_shown or rows[row] or screen.cursor_x:
        return row
    start = next(
        (at for at in range(row, max(row - 10, -1), -1) if _BOX_START.match(rows[at])), row
    )
    while start < row and not _RULE.fullmatch(rows[start + 1]):
        start += 1
    return start


def _holding(
    rows: list[str], bottom: int, target: str, prompt: Prompts, terminal: Terminal
) -> _Box | None:
    """The box, if our text stands in it: alone, or mixed with someone else's."""
    last = squeeze(rows[bottom])
    if last and prompt.fits(last) and not target.endswith(last):
        return None
    shown = ""
    for top in range(bottom, -1, -1):
        shown = squeeze(rows[top]) + shown
        before, found, after = shown.rpartition(target)
        if found:
            if after and len(after) >= len(last):
                return None  # it ended on an earlier line, so it has been sent
            # The kernel echoes a paste at once, so the program's prompt may land after it, and
            # a line editor may then show the text again.
            before = before.rpartition(target[-9:])[2]
            alone = (not before or prompt.fits(before)) and (
                not after or (terminal.line_mode and prompt.fits(after))
            )
            return _Box(shown, top, bottom, prompted=bool(before), ours=bool(alone))
    # A long text has pushed its own start off the screen.
    return _Box(shown, 0, bottom, False, ours=True) if shown and target.endswith(shown) else None


def _dialog(
    screen: Screen, box: _Box, prompt: Prompts, rules: ScreenRules, seen: SeenDialog | None
) -> str:
    rows = plain_lines(screen)
    patterns = [_CHOICES, *([re.compile(rules.dialog)] if rules.dialog else [])]
    for row in range(box.bottom + 1 if box.ours else box.top, len(rows)):
        asking = [] if box.prompted and row <= box.bottom else [_QUESTION]
        if rows[row] and any(pattern.search(rows[row]) for pattern in patterns + asking):
            return rows[row].strip()
    # Above a prompt stands the agent's last answer, where a question is only talk.
    above = [row for row in range(box.top - 1, -1, -1) if not _RULE.fullmatch(rows[row])]
    for row in above[: 3 if box.prompted else 6]:
        text = rows[row]
        if _ends_an_exchange(text, prompt) or (seen and seen.is_answered(screen, row, text)):
            break
        asking = [_QUESTION] if not box.prompted and row in above[:3] else []
        if any(pattern.search(text) for pattern in patterns + asking):
            return text.strip()
    return ""


def _ends_an_exchange(text: str, prompt: Prompts) -> bool:
    """Whether the row holds something that was typed, which makes all above it history."""
    typed = _BOX_START.match(text) and not _CHOICES.search(text)
    ours = TURN_LINE.search(text)
    return bool(typed or ours or _ANSWER.search(text) or prompt.fits(squeeze(text)))
