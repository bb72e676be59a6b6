"""What holds a turn up: how long it has done so, and whether the user has been told."""

from mam_invoke.transports.interface import Hold, Timeouts, TurnListener
from mam_invoke.transports.tmux.screen_reader import PATIENCE

SETTLED_AFTER = 0.5  # a hold or an idle spell that is shorter may be only a redraw


class Holds:
    def __init__(self, timeouts: Timeouts, listener: TurnListener, now: float) -> None:
        self.current: Hold | None = None
        self.told: Hold | None = None
        self.since = now  # when the reason last changed
        self._timeouts = Timeouts(timeouts.turn, max(timeouts.wait, SETTLED_AFTER))
        self._listener = listener
        self._counted_until = now
        self._worked = self._waited = 0.0

    def held_for(self, now: float) -> float:
        return now - self.since if self.current else 0.0

    def set(self, hold: Hold | None, now: float) -> None:
        if (hold and hold.reason) != (self.current and self.current.reason):
            self.since = now
        self.current = hold
        if not hold:
            if self.told:
                self.told = None
                self._listener.working()
            return
        settled_after = SETTLED_AFTER
        if hold.reason == "screen":  # it may yet be read by the generic rules
            settled_after += PATIENCE
        is_news = not self.told or self.told._replace(detail=hold.detail) != hold
        if is_news and self.held_for(now) >= settled_after:
            self.told = hold
            self._listener.waiting(hold)

    def timed_out(self, now: float) -> str:
        """Count the time up to `now`. Words for the timeout that has passed, if one has."""
        elapsed, self._counted_until = now - self._counted_until, now
        if self.current:
            self._waited += elapsed
        # An idle agent that shows nothing like a limit may simply never reply.
        if not self.current or self.current == Hold("idle"):
            self._worked += elapsed
        return self._timeouts.exceeded(self._worked, self._waited, self.current)
