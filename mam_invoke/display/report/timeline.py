"""A run's time as lanes of bars, in percent of its length."""

from typing import NamedTuple

from mam_invoke.display import facts
from mam_invoke.display.facts import Clock
from mam_invoke.journal.state import RunState
from mam_invoke.journal.turn import NEEDS_USER, PASSES_BY_ITSELF, Turn
from mam_invoke.system.text import duration, one_line

_LOOKS = {"plan": "plan", "critique": "plan", "revise": "plan", "build": "build", "fix": "build"}
_STEPS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600)


class Bar(NamedTuple):
    left: float
    width: float
    look: str  # plan, build, talk, pass, fail or held
    label: str
    title: str
    anchor: str


class Lane(NamedTuple):
    name: str
    role: str
    seconds: float
    bars: list[Bar]


class Mark(NamedTuple):
    left: float
    label: str


class Timeline:
    """Time between a stop and its resume is left out, or a night's pause would be all there is."""

    def __init__(self, state: RunState, clock: Clock) -> None:
        self._state, self._clock = state, clock
        self._total = max(clock.total, 0.001)

    @property
    def lanes(self) -> list[Lane]:
        team = facts.roles(self._state)
        turns: dict[str, list[Turn]] = {name: [] for name in team}
        for turn in self._state.turns.values():
            turns.setdefault(turn.session, []).append(turn)
        lanes = []
        for name, own in turns.items():
            seconds = sum(map(self._clock.seconds, own))
            bars = [bar for turn in own for bar in self._turn_bars(turn)]
            lanes.append(Lane(name, team.get(name, "replaced"), seconds, bars))
        return lanes + self._check_lanes()

    @property
    def rounds(self) -> list[Mark]:
        starts = ((self._clock.at(r.started_at), f"R{r.number}") for r in self._state.rounds)
        return [Mark(self._percent(start), label) for start, label in starts]

    @property
    def ticks(self) -> list[Mark]:
        step = next((step for step in _STEPS if self._total / step <= 5), self._total / 4)
        moments = (step * number for number in range(5))
        labels = {at: duration(at).replace(".0s", "s").replace("m00s", "m") for at in moments}
        return [
            Mark(self._percent(at), text) for at, text in labels.items() if at < self._total * 0.9
        ]

    def _turn_bars(self, turn: Turn) -> list[Bar]:
        look = _LOOKS.get(turn.kind, "talk")
        if turn.verdict:
            look = "pass" if turn.verdict == "PASS" else "fail"
        label, anchor = turn.verdict or turn.kind, f"turn-{turn.id}"
        start, seconds = self._clock.at(turn.opened_at), self._clock.seconds(turn)
        verdict = f": {turn.verdict}" if turn.verdict else ""
        bars = [self._bar(start, seconds, look, label, f"{turn.kind}{verdict}", anchor)]
        for since, until, hold in self._clock.stretches(turn):
            if hold:
                why = {**NEEDS_USER, **PASSES_BY_ITSELF}.get(hold, hold)
                bars.append(self._bar(since, until - since, "held", "", f"held up: {why}", anchor))
        return bars

    def _check_lanes(self) -> list[Lane]:
        checks, bars = [(r.number, check) for r in self._state.rounds for check in r.checks], []
        for number, check in checks:
            start = max(self._clock.at(check.ended_at) - check.seconds, 0)
            look, what = "pass" if check.passed else "fail", one_line(check.command)
            bars.append(self._bar(start, check.seconds, look, "", what, f"round-{number}"))
        return [Lane("checks", "", sum(check.seconds for _, check in checks), bars)] if bars else []

    def _bar(
        self, start: float, seconds: float, look: str, label: str, what: str, anchor: str
    ) -> Bar:
        title = f"{what}, {duration(seconds)}"
        return Bar(self._percent(start), self._percent(seconds), look, label, title, anchor)

    def _percent(self, seconds: float) -> float:
        return round(min(seconds / self._total, 1) * 100, 2)
