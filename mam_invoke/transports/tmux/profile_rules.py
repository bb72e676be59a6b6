"""Reading a screen with a profile that knows the CLI."""

import re
from typing import NamedTuple

from mam_invoke.agents.screen import Activity, ScreenRules
from mam_invoke.system.text import width
from mam_invoke.transports.tmux import signs
from mam_invoke.transports.tmux.screen import BORDERS, Doubt, Reading, plain_lines, typed_lines
from mam_invoke.transports.tmux.server import Screen

_LAST_LINES = 12
_USUAL_PROMPT = r"\s*[>❯›]"


class _Box(NamedTuple):
    top: int  # the first row of its frame
    text: str
    bottom: int  # the last row of its text


def read(screen: Screen, rules: ScreenRules) -> Reading:
    """UNKNOWN when no pattern matches, as after a new release of the CLI."""
    lines, typed = plain_lines(screen), typed_lines(screen, rules.italic_hints)
    if edge := _find(rules.right_edge, "\n".join(lines)):
        columns = width(edge[0])
        lines, typed = _cropped(lines, columns), _cropped(typed, columns)
    box = (_framed_box if rules.box else _prompt_box)(screen.cursor_y, lines, typed, rules)
    text = None if box is None else box.text
    if text and rules.placeholder and re.match(rules.placeholder, text):
        text = ""

    top = None if box is None else box.top
    bottom = _last_lines(lines)
    footer = "\n".join(lines[box.bottom + 1 :]) if box and rules.box else ""
    # In this order: a pattern of the profile knows better than a hint that any CLI may show.
    for activity, pattern, searched in (
        (Activity.DIALOG, rules.dialog, bottom),
        (Activity.DIALOG, rules.dialog_title, screen.title),
        (Activity.DIALOG, signs.ENTER_HINT, footer),
        (Activity.RETRYING, rules.retrying, bottom),
        (Activity.BUSY, rules.busy, _with_last_entry(lines, top) if rules.box else bottom),
        (Activity.BUSY, rules.busy_title, screen.title),
        (Activity.BUSY, signs.STOP_HINT, footer),
    ):
        if sign := _find(pattern, searched):
            return Reading(activity, text, _detail(sign), top)
    # Without its box a CLI is showing something that the profile has never seen.
    if box is None and rules.box:
        return Reading(Activity.UNKNOWN, None)
    output_ends = len(lines) if box is None else box.top
    background = bool(_last_output(rules.background, lines, output_ends))
    for activity, pattern in ((Activity.DIALOG, rules.needs_user), (Activity.LIMIT, rules.limit)):
        if sign := _last_output(pattern, lines, output_ends):
            return Reading(activity, text, _detail(sign), top, background=background)
    if _find(rules.idle, bottom) or _find(rules.idle_title, screen.title):
        doubt = _doubt(screen, rules, bottom, output_ends)
        return Reading(Activity.IDLE, text, "", top, doubt, background)
    return Reading(Activity.UNKNOWN, text)


def _doubt(screen: Screen, rules: ScreenRules, bottom: str, box_top: int) -> Doubt:
    at_rest = _find(rules.at_rest, bottom) or _find(rules.at_rest, screen.title)
    if signs.shows_work(screen, box_top):
        # A framed box is drawn at all times, while a plain prompt may follow old lines of work.
        return Doubt.STRONG if rules.box and not at_rest else Doubt.SLIGHT
    return Doubt.SLIGHT if rules.at_rest and not at_rest else Doubt.NONE


def _last_lines(lines: list[str]) -> str:
    return "\n".join([line for line in lines if line][-_LAST_LINES:])


def _with_last_entry(lines: list[str], box_top: int | None) -> str:
    """The last lines, and more where an indented list has pushed the spinner above them."""
    starts = [row for row, line in enumerate(lines[: box_top or 0]) if line[:2].strip()]
    from_entry = "\n".join(filter(None, lines[starts[-1] :])) if starts else ""
    return max(from_entry, _last_lines(lines), key=len)


def _find(pattern: str, text: str) -> re.Match[str] | None:
    return re.search(pattern, text, re.MULTILINE) if pattern else None


def _last_output(pattern: str, lines: list[str], box_top: int) -> re.Match[str] | None:
    """A match that reaches the last line above the box, or is lower. Higher up is history."""
    if not pattern:
        return None
    last_line_at = "\n".join(filter(None, lines[:box_top])).rfind("\n") + 1
    matches = re.finditer(pattern, "\n".join(filter(None, lines)), re.MULTILINE)
    return next((match for match in matches if match.end() > last_line_at), None)


def _detail(match: re.Match[str]) -> str:
    """The line where a match begins, or where its group `detail` does."""
    at = match.start("detail") if match.groupdict().get("detail") else match.start()
    start = match.string.rfind("\n", 0, at) + 1
    return " ".join(match.string[start:].split("\n", 1)[0].strip(f" {BORDERS}").split())


def _framed_box(cursor: int, lines: list[str], typed: list[str], rules: ScreenRules) -> _Box | None:
    """The box that holds the cursor. One without it is an echo, or is under a menu."""
    pane = "\n".join(lines)
    for match in re.finditer(rules.box, pane, re.MULTILINE):
        start, end = match.span("text")
        first, last = pane.count("\n", 0, start), pane.count("\n", 0, end)
        if start >= 0 and first <= cursor <= last:
            column = start - pane.rfind("\n", 0, start) - 1
            rows = [typed[first][column:], *typed[first + 1 : last + 1]]
            return _Box(pane.count("\n", 0, match.start()), _content(rows), last)
    return None


def _prompt_box(cursor: int, lines: list[str], typed: list[str], rules: ScreenRules) -> _Box | None:
    """From the nearest prompt at or above the cursor, down to the cursor."""
    for top in range(min(cursor, len(lines) - 1), -1, -1):
        # The space that usually ends a prompt is trimmed from an empty box's line.
        if prompt := re.match(rules.prompt or _USUAL_PROMPT, lines[top] + " "):
            rows = [typed[top][prompt.end() :], *typed[top + 1 : cursor + 1]]
            return _Box(top, _content(rows), cursor)
    return None


def _content(rows: list[str]) -> str:
    return "\n".join(row.strip(f" {BORDERS}") for row in rows).strip()


def _cropped(lines: list[str], columns: int) -> list[str]:
    cropped = []
    for line in lines:
        kept = line[:columns].rstrip()
        while (excess := width(kept) - columns) > 0:
            kept = kept[: -((excess + 1) // 2)]
        cropped.append(kept.rstrip())
    return cropped
