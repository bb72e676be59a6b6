"""Reading a screen with a profile that knows the CLI."""

import re

from mam_invoke.agents.profiles.base import Profile
from mam_invoke.agents.screen import Activity, Reading, plain_lines, typed_lines
from mam_invoke.agents.tmux import Screen

_FOOTER_LINES = 12


def read(screen: Screen, profile: Profile) -> Reading:
    """UNKNOWN when no pattern matches, as after a new release of the CLI."""
    footer = [line for line in plain_lines(screen) if line.strip()][-_FOOTER_LINES:]
    box = _box(screen, profile)
    for activity, pattern, title_pattern in (
        (Activity.DIALOG, profile.dialog, profile.dialog_title),
        (Activity.RETRYING, profile.retrying, ""),
        (Activity.BUSY, profile.busy, profile.busy_title),
        (Activity.LIMIT, profile.limit, ""),
        (Activity.IDLE, profile.idle, profile.idle_title),
    ):
        line = next((line for line in footer if pattern and re.search(pattern, line)), None)
        if line is not None or (title_pattern and re.search(title_pattern, screen.title)):
            return Reading(activity, box, (line or screen.title).strip())
    return Reading(Activity.UNKNOWN, box)


def _box(screen: Screen, profile: Profile) -> str | None:
    lines = typed_lines(screen)
    for top in range(min(screen.cursor_y, len(lines) - 1), -1, -1):
        if prompt := re.match(profile.prompt or r"\s*[>❯›]", lines[top]):
            text = "\n".join([lines[top][prompt.end() :], *lines[top + 1 : screen.cursor_y + 1]])
            empty = profile.placeholder and re.match(profile.placeholder, text.strip())
            return "" if empty else text.strip()
    return None
