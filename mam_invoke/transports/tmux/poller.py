"""Running many exchanges at once, in one thread, with one tmux call for each step."""

from collections.abc import Sequence
from typing import Protocol

from mam_invoke.system import clock
from mam_invoke.transports.interface import Pause
from mam_invoke.transports.tmux.server import Screen, Tmux, Typing
from mam_invoke.transports.tmux.sessions import Session

SHORTEST_SLEEP, LONGEST_SLEEP = 0.0002, 0.08


class Pollable(Protocol):
    session: Session
    done: bool
    next_look: float  # when it wants to see its screen
    stirred_at: float  # when something last happened

    @property
    def typing(self) -> Typing | None: ...

    def poll(self, now: float) -> None: ...

    def observe(self, screen: Screen | None, now: float) -> None: ...


def poll(exchanges: Sequence[Pollable]) -> Pause:
    """Move every exchange on."""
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


def _look(exchanges: Sequence[Pollable], now: float) -> None:
    servers: dict[Tmux, list[Pollable]] = {}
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
