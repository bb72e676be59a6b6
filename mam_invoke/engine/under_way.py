"""A step, and the turn that is under way for it."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from mam_invoke.journal.events import turns as events
from mam_invoke.journal.events.event import Event
from mam_invoke.journal.turn import Turn
from mam_invoke.journal.words import TurnKind
from mam_invoke.system.text import one_line
from mam_invoke.transports.interface import Assignment, Exchange, Hold, TurnListener


class TurnRecorder(TurnListener):
    def __init__(
        self, turn: str, record: Callable[[Event], None], warn: Callable[[str, str], None]
    ) -> None:
        self.hold: Hold | None = None
        self._turn = turn
        self._record = record
        self._warn = warn

    def delivered(self) -> None:
        self._record(events.TurnDelivered(turn=self._turn))

    def waiting(self, hold: Hold) -> None:
        self.hold = hold
        detail = one_line(hold.detail)
        self._record(events.TurnWaiting(turn=self._turn, reason=hold.reason, detail=detail))

    def working(self) -> None:
        self.hold = None
        self._record(events.TurnWorking(turn=self._turn))

    def reminded(self) -> None:
        self._record(events.TurnReminded(turn=self._turn))

    def doing(self, activity: str) -> None:
        self._record(events.TurnActivity(turn=self._turn, activity=one_line(activity)))

    def remember(self, memory: Mapping[str, Any]) -> None:
        self._record(events.TurnRemembered(turn=self._turn, memory=dict(memory)))

    def warn(self, text: str, advice: str = "") -> None:
        self._warn(text, advice)


class Step(NamedTuple):
    """One thing to ask of one agent. It takes a further turn when a reply is of no use."""

    key: str
    kind: TurnKind
    session: str
    details: Callable[[], dict[str, Any]] = dict  # fields of the Request, made only if needed


class UnderWay(NamedTuple):
    step: Step
    turn: Turn
    assignment: Assignment
    exchange: Exchange
    recorder: TurnRecorder
