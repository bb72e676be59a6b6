"""One turn in tmux: deliver the line, then wait for the reply within both timeouts."""

import math
from collections.abc import Sequence

from mam_invoke.agents.screen import Activity
from mam_invoke.system import clock
from mam_invoke.system.errors import MamError
from mam_invoke.system.naming import invocation
from mam_invoke.system.text import printable
from mam_invoke.transports.interface import (
    AgentDied,
    Assignment,
    Exchange,
    Hold,
    Pause,
    TurnListener,
    poll,
)
from mam_invoke.transports.pointer import text_to_type
from mam_invoke.transports.tmux import signs
from mam_invoke.transports.tmux.holds import SETTLED_AFTER, Holds
from mam_invoke.transports.tmux.reminders import IDLE_AFTER, Reminders
from mam_invoke.transports.tmux.screen import Doubt, Reading, last_lines
from mam_invoke.transports.tmux.screen_reader import DOUBTED_FOR, PATIENCE, ScreenReader
from mam_invoke.transports.tmux.sending import ECHO_PATIENCE, Sending, SendingStage, Undeliverable
from mam_invoke.transports.tmux.server import Screen, Tmux, Typing

COUNT_PATIENCE = 0.5  # a CLI writes the end of its transcript a moment after it goes idle
COVERED_FOR = 10.0  # seconds that an unknown screen which keeps changing holds a complete reply
LIVENESS_EVERY = 1.0
SLOW_LOOK = 2.0
SHORTEST_SLEEP, LONGEST_SLEEP = 0.0002, 0.08


class TmuxExchange(Exchange):
    """To cancel it does nothing: the session is the user's, and no key ever interrupts it."""

    def __init__(
        self, reader: ScreenReader, assignment: Assignment, listener: TurnListener
    ) -> None:
        super().__init__(_poll_all, assignment, listener)
        self.session = reader.session
        self.next_look = 0.0  # when it wants to see its screen
        self.stirred_at = self._alive_at = clock.now()  # when something last happened
        self._reader = reader
        self._turn = assignment.turn
        self._text = text_to_type(
            self.session.profile, assignment.turn, assignment.request_file, assignment.request
        )
        self._deliveries = [Sending(reader, self._text, self._turn)]
        if assignment.fresh and self.session.profile.clear:
            self._deliveries.insert(0, Sending(reader, self.session.profile.clear, "clear"))
        self._picking_up = assignment.taken_up
        self._holds = Holds(assignment.timeouts, listener, self.stirred_at)
        self._idle_since = self._covered_since = math.inf
        self._surely_busy = False
        self._over_at = math.inf  # from then on only its tokens are waited for
        self._reminders = Reminders()

    @property
    def typing(self) -> Typing | None:
        return self._deliveries[0].typing if self._deliveries else None

    def finish_delivery(self) -> None:
        """A line that we left in the input box would hold up the agent's next turn as a draft."""
        deadline = clock.now() + ECHO_PATIENCE
        while self._deliveries and self._deliveries[0].stage is not SendingStage.WAITING:
            if self.done or self._holds.told or clock.now() > deadline:
                return
            poll([self])

    def poll(self, now: float) -> None:
        """Everything that needs no tmux call: the reply file, the process and the clocks."""
        if self._over_at < math.inf:
            return self._count_tokens(now)
        if self._reply.refresh():
            self.stirred_at, self.next_look, self._idle_since = now, 0.0, math.inf
        if self._reply.complete and not self.session.profile.screen.tells_state:
            return self._finish()
        if now - self._alive_at >= LIVENESS_EVERY:
            self._alive_at = now
            if self.session.process.has_ended():
                return self._died()
        problem = self._holds.timed_out(now)
        if problem and self._reply.complete and not self._surely_busy:
            self._end(now)
        elif problem:
            self._fail(problem)
        return None

    def observe(self, screen: Screen | None, now: float) -> None:
        """Take one look at the pane, which was made after typing `self.typing`."""
        if not screen or screen.dead or screen.pid != self.session.pane.pid:
            return self._died()
        if self.typing:
            self.stirred_at = now
        if self._picking_up:
            self._picking_up = False
            if self._deliveries[-1].pick_up(screen, now):
                del self._deliveries[:-1]
            elif self._delivered:
                self._deliveries.clear()
        fell_back = self._reader.fell_back
        ours = self._deliveries[0].text if self._deliveries else ""
        reading = self._reader.read(screen, now, ours)
        if self._reader.fell_back and not fell_back:
            self._listener.warn(
                f"The screen of '{self.session.name}' no longer matches the "
                f"{self.session.profile.name} profile",
                "For now the generic rules apply. Adjust its patterns under mam.profiles",
            )
        guessed = reading.background or reading.doubt is Doubt.STRONG
        self._surely_busy = reading.activity is Activity.BUSY and not guessed
        # A reminder left in the box would stand in the way of the next turn.
        unsent = bool(ours) and self._reader.holds(reading, ours)
        if not unsent and self._is_over(reading, now):
            return self._end(now)
        if unsent or (ours and not self._reply.complete):
            hold = self._deliver(screen, reading, now)
        else:
            hold = self._watch(screen, reading, now)
        self._holds.set(hold, now)
        self.stirred_at = max(self.stirred_at, self._holds.since)
        if hold and hold.reason == "dialog" and self._holds.held_for(now) >= SETTLED_AFTER:
            self._reader.remember_dialog()
        self.next_look = now + self._pause(now)
        return None

    def _is_over(self, reading: Reading, now: float) -> bool:
        reader = self._reader
        if reading.activity is Activity.IDLE and not self._deliveries:
            self._idle_since = min(self._idle_since, now)
        else:
            self._idle_since = math.inf
        if not self._reply.complete:
            idle_for = now - self._idle_since
            return self._reply.started and reader.at_rest and idle_for >= SETTLED_AFTER
        if reading.background and reader.stillness.seconds(now) >= DOUBTED_FOR:
            reader.ignore_background()
            return True
        # What comes up after the reply holds up only the agent's next turn.
        if reading.activity in (Activity.DIALOG, Activity.RETRYING):
            settled = SETTLED_AFTER if reading.activity is Activity.DIALOG else PATIENCE
            return self._holds.held_for(now) >= settled
        if reading.activity is not Activity.BUSY and reading.box is None:
            self._covered_since = min(self._covered_since, now)
            is_still = now - reader.unchanged_since >= PATIENCE
            return is_still or now - self._covered_since >= COVERED_FOR
        self._covered_since = math.inf
        return reader.at_rest

    def _deliver(self, screen: Screen, reading: Reading, now: float) -> Hold | None:
        try:
            hold = self._deliveries[0].advance(screen, reading, now)
        except Undeliverable as problem:
            self._fail(str(problem))
            return None
        if self._deliveries[0].stage is SendingStage.TAKEN:
            self._deliveries.pop(0)
            self.stirred_at = now
            if not self._deliveries:
                self._note_delivered()
        if hold and hold.reason == "suspended" and self.session.process.has_ended():
            self._died()
        return hold

    def _watch(self, screen: Screen, reading: Reading, now: float) -> Hold | None:
        if self._deliveries:  # the reply came before we saw the line taken
            self._deliveries.clear()
            self._note_delivered()
        if reading.activity is Activity.LIMIT:
            if not self._reply.complete and self._reminders.due_at_limit(now):
                self._send_again(now)
            return Hold("limit", reading.detail, stopped=not reading.background)
        self._reminders.leave_limit()
        if reading.activity is Activity.RETRYING:
            return Hold("limit", reading.detail)
        if reading.activity is Activity.DIALOG:
            return Hold("dialog", reading.detail)
        if self.session.process.is_stopped():
            return Hold("suspended")
        idle_for = now - self._idle_since
        if idle_for < IDLE_AFTER:
            return None
        still = self._reader.stillness.seconds(now) >= IDLE_AFTER
        if still and self._reminders.due_when_idle(idle_for):
            self._listener.reminded()
            self._send_again(now)
        elif self._reminders.sent:
            return Hold("idle", signs.limit_line(screen, reading.top or screen.cursor_y))
        return None

    def _send_again(self, now: float) -> None:
        self._deliveries = [Sending(self._reader, self._text, self._turn)]
        self.stirred_at = now

    def _pause(self, now: float) -> float:
        """Look again soon after a change, and seldom while nothing happens."""
        calm = now - self.stirred_at
        if self._deliveries or self._reply.started:
            return min(calm / 4, 0.05 if calm < 5 else 0.25 if calm < 60 else 1.0)
        newly_idle = self._idle_since < math.inf and not self._holds.told
        unsettled = bool(self._holds.current) != bool(self._holds.told) or newly_idle
        return 0.25 if unsettled else min(max(calm / 2, 0.25), SLOW_LOOK)

    def _end(self, now: float) -> None:
        self._deliveries = []
        self._over_at, self.next_look = now, math.inf
        self.stirred_at = now - 0.1  # so that the transcript is read about every 10 ms
        self._count_tokens(now)

    def _count_tokens(self, now: float) -> None:
        self.usage, final = self._reader.records.count(self._turn)
        if final or now - self._over_at >= COUNT_PATIENCE:
            self._finish()

    def _finish(self) -> None:
        self._note_delivered()
        self.done = True

    def _died(self) -> None:
        self._reply.refresh()
        if self._reply.complete:
            self.usage = self._reader.records.count(self._turn).usage
            self._finish()
        else:
            self._fail("died before it replied", AgentDied)

    def _fail(self, problem: str, kind: type[MamError] = MamError) -> None:
        lines = [f"'{self.session.name}' {problem}."]
        if self._reader.screen:
            lines += ["  Its pane last showed:", printable(last_lines(self._reader.screen))]
        if kind is AgentDied:
            lines.append(
                f"  Start it again (`{invocation('up')}`), or resume with --replace OLD=NEW."
            )
        else:
            lines.append(f"  Look at it: {self.session.attach_command}")
        self.done, self.failure = True, kind("\n".join(lines))


def _poll_all(exchanges: Sequence[TmuxExchange]) -> Pause:
    """Move every exchange on, with one tmux call for each server."""
    now = clock.now()
    for exchange in exchanges:
        exchange.poll(now)
    active = [exchange for exchange in exchanges if not exchange.done]
    if len(active) < len(exchanges):
        return Pause(0)
    if any(exchange.typing or exchange.next_look <= now for exchange in active):
        _look(active, now)
        return Pause(0)
    calm = now - max(exchange.stirred_at for exchange in active)
    until_look = min(exchange.next_look for exchange in active) - now
    return Pause(max(min(calm / 8, until_look, LONGEST_SLEEP), SHORTEST_SLEEP))


def _look(exchanges: Sequence[TmuxExchange], now: float) -> None:
    servers: dict[Tmux, list[TmuxExchange]] = {}
    for exchange in exchanges:
        # Those that are nearly due come along, so that slow looks share one call.
        slack = min((now - exchange.stirred_at) / 4, 1.0)
        if exchange.typing or exchange.next_look <= now + slack:
            servers.setdefault(exchange.session.tmux, []).append(exchange)
    for tmux, group in servers.items():
        typings = [exchange.typing for exchange in group if exchange.typing]
        screens = tmux.step(typings, [exchange.session.pane for exchange in group])
        now = clock.now()
        for exchange in group:
            exchange.observe(screens.get(exchange.session.pane.id), now)
