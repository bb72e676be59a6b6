"""Following one agent over time: by its own status, by its profile, or by the generic rules.

Idle needs evidence, since a key can interrupt an agent at work. Where the evidence is weak, the
screen must first stand still.
"""

import re
from functools import lru_cache, partial

from mam_invoke.agents.catalog import RECORDS
from mam_invoke.agents.records import CliRecords, CliStatus
from mam_invoke.agents.screen import Activity
from mam_invoke.system import processes
from mam_invoke.transports.tmux import generic_rules, profile_rules
from mam_invoke.transports.tmux.generic_rules import SeenDialog
from mam_invoke.transports.tmux.screen import Doubt, Reading, squeeze
from mam_invoke.transports.tmux.server import Screen
from mam_invoke.transports.tmux.sessions import Session
from mam_invoke.transports.tmux.signs import shows_work
from mam_invoke.transports.tmux.stillness import STILL_AFTER, Stillness

PATIENCE = 3.0  # seconds that a still screen may match nothing before the generic rules apply
DOUBTED_FOR = 30.0  # seconds that a still screen counts as busy when it only looks like work
BACKGROUND_FOR = 300.0  # seconds after which a background command is taken for a server
_COLLAPSED = r"\[Pasted[^\]]*\]"
_SHORTEST_TAIL = 9


class ScreenReader:
    """Lives as long as the run, since what it learns of an agent holds for the next turn."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.records = RECORDS.get(session.profile.records, CliRecords)(session.process)
        self.stillness = Stillness()
        self.fell_back = False  # the profile's patterns have stopped matching
        self.screen: Screen | None = None
        self.unchanged_since = 0.0  # of the whole screen
        self.at_rest = False  # the last reading may be acted on as that of an idle agent
        self._rules = session.profile.screen
        self._dialog: SeenDialog | None = None
        self._seen_idle = self._seen_busy = False  # by the patterns, which therefore still fit
        self._ignores_background = False
        # The look that follows typing mostly shows the screen as it was, but for our note.
        self._by_profile = lru_cache(1)(partial(profile_rules.read, rules=self._rules))

    def read(self, screen: Screen, now: float, ours: str = "") -> Reading:
        """`ours` is the text that we may have pasted."""
        if not self.screen or screen.typed != self.screen.typed:
            self.stillness.start_counting_anew()
        if screen._replace(output_at=0) != self.screen:
            self.screen, self.unchanged_since = screen._replace(output_at=0), now
        if not self._rules.tells_state:
            self.at_rest = True
            return self._by_generic_rules(screen, ours)

        status = self.records.status()
        reading = _with_status(self._by_patterns(screen, now, ours), status)
        self.stillness.follow(screen, reading, now)
        self.at_rest = False
        if reading.activity in (Activity.BUSY, Activity.DIALOG, Activity.RETRYING):
            self.stillness.start_counting_anew()
            return reading
        if reading.box is None:
            return reading
        still_for = self.stillness.seconds(now)
        if not reading.background:
            self._ignores_background = False
        elif still_for >= BACKGROUND_FOR:
            self.ignore_background()
        if not (ours and self.holds(reading, ours)) and self._seems_busy(reading, status, now):
            return reading._replace(activity=Activity.BUSY)
        if reading.activity is Activity.UNKNOWN:
            self.fell_back = True
        self.at_rest = bool(status) or still_for >= STILL_AFTER or self._is_sure(screen, reading)
        return reading

    def ignore_background(self) -> None:
        """Its background command no longer holds turns up."""
        self._ignores_background = True

    def remember_dialog(self) -> None:
        if self.screen:
            self._dialog = SeenDialog.on(self.screen)

    def holds(self, reading: Reading, text: str) -> bool:
        """Whether the input box holds `text` and nothing else."""
        box, whole = squeeze(reading.box or ""), squeeze(text)
        if box == whole or (len(box) >= _SHORTEST_TAIL and whole.endswith(box)):
            return True
        collapsed = self._rules.collapsed or _COLLAPSED
        return bool(re.fullmatch(collapsed, " ".join((reading.box or "").split())))

    def _by_patterns(self, screen: Screen, now: float, ours: str) -> Reading:
        reading = self._by_profile(screen._replace(typed="", output_at=0))
        has_box = reading.box is not None
        unknown = reading.activity is Activity.UNKNOWN
        if reading.activity is Activity.BUSY or (unknown and has_box and not self._rules.busy):
            self._seen_busy = True
        if reading.activity is Activity.IDLE and has_box:
            self._seen_idle = True
            return reading
        if not unknown and reading.activity is not Activity.IDLE:
            return reading
        if not self.fell_back and now - self.unchanged_since < PATIENCE:
            return Reading(Activity.UNKNOWN, None)
        reading = self._by_generic_rules(screen, ours)
        # If the idle mark fits this release, then its absence means something.
        if self._seen_idle or shows_work(screen, screen.cursor_y):
            return reading._replace(doubt=Doubt.STRONG)
        return reading._replace(doubt=Doubt.SLIGHT)

    def _by_generic_rules(self, screen: Screen, ours: str) -> Reading:
        terminal = processes.terminal(self.session.pane.tty)
        return generic_rules.read(screen, terminal, self._rules, ours, self._dialog)

    def _seems_busy(self, reading: Reading, status: CliStatus | None, now: float) -> bool:
        if reading.activity is Activity.LIMIT:
            return False
        if reading.background and not self._ignores_background:
            return True
        if status:
            return False
        doubted = reading.doubt is Doubt.STRONG and self.stillness.seconds(now) < DOUBTED_FOR
        return doubted or self.stillness.keeps_changing

    def _is_sure(self, screen: Screen, reading: Reading) -> bool:
        """Whether the idle mark can be believed at first sight."""
        if reading.doubt is not Doubt.NONE:
            return False
        # An agent can be through with our turn before any look has seen it busy.
        typed_at = screen.typed.rpartition("@")[2]
        answered_at_once = typed_at.isdigit() and 0 <= screen.output_at - int(typed_at) <= 1
        return self._seen_busy or answered_at_once


def _with_status(reading: Reading, status: CliStatus | None) -> Reading:
    """The screen says more than a status of idle does, and may be a moment ahead of it."""
    if not status or reading.activity in (Activity.DIALOG, Activity.RETRYING):
        return reading
    if status.activity is Activity.IDLE:
        return reading._replace(background=status.background and reading.box is not None)
    return Reading(status.activity, reading.box, status.detail, reading.top)
