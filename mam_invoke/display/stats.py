"""`mam.runs --stats`: what each reviewer has found, and what each agent has cost."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from mam_invoke.display import cost, facts
from mam_invoke.display.lines import STRONG, Line, Part, aligned, line
from mam_invoke.journal.state import RunState
from mam_invoke.journal.usage import Usage
from mam_invoke.journal.words import TurnKind
from mam_invoke.protocol.finding import Fate
from mam_invoke.system.text import duration, one_line

_COUNTS = ("runs", "reviews", "findings", "fixed", "withdrawn", "open")


class Stats:
    def __init__(self, states: Iterable[RunState]) -> None:
        self._tallies: dict[str, Counter[str]] = defaultdict(Counter)
        self._seconds: dict[str, float] = defaultdict(float)
        self._review_usage: dict[str, list[Usage | None]] = defaultdict(list)
        self._usage: dict[cost.Seat, list[Usage | None]] = defaultdict(list)
        self._has_usage = False
        for state in states:
            self._add_reviews(state)
            self._add_findings(state)
            self._has_usage = self._has_usage or cost.is_tracked(state)
            for seat, turns in cost.by_seat(state).items():
                self._usage[seat] += turns

    def reviewer_rows(self) -> list[dict[str, Any]]:
        """Those whose findings led to the most fixes come first."""
        rows = []
        for name in sorted(self._tallies, key=lambda name: (-self._tallies[name]["fixed"], name)):
            tally = self._tallies[name]
            row: dict[str, Any] = {"reviewer": name}
            row |= {count: tally[count] for count in (*_COUNTS, "upheld", "notes")}
            row["seconds"] = round(self._seconds[name], 1)
            if self._has_dismissals:
                row["dismissed"] = tally["dismissed"]
            if self._has_shown:
                row["shown"] = tally["shown"]
            if self._has_usage:
                row["usage"] = cost.as_json(self._review_usage[name])
            rows.append(row)
        return rows

    def lines(self) -> list[Line]:
        reviewers, agents = self._reviewer_table(), self._usage_table()
        gap = [line("")] if reviewers and agents else []
        return [*reviewers, *gap, *agents]

    @property
    def _has_dismissals(self) -> bool:
        return any(tally["dismissed"] for tally in self._tallies.values())

    @property
    def _has_shown(self) -> bool:
        return any(tally["shown"] for tally in self._tallies.values())

    def _add_reviews(self, state: RunState) -> None:
        clock = facts.Clock(state)
        turns = [turn for turn in state.turns.values() if turn.kind.gives_verdict]
        for name in {turn.session for turn in turns}:
            self._tallies[name]["runs"] += 1
        for turn in turns:
            self._tallies[turn.session]["reviews"] += turn.kind is TurnKind.REVIEW and turn.answered
            worked = (stretch for stretch in clock.stretches(turn) if not stretch.hold)
            self._seconds[turn.session] += sum(stretch.end - stretch.start for stretch in worked)
            self._review_usage[turn.session].append(turn.usage)

    def _add_findings(self, state: RunState) -> None:
        for finding in state.findings.values():
            tally = self._tallies[finding.reviewer]
            # A finding that was raised again under a new number counts there.
            tally["findings"] += finding.fate not in (Fate.NOTE, Fate.SUPERSEDED)
            tally["notes" if finding.fate is Fate.NOTE else finding.fate] += 1
            tally["shown"] += finding.is_shown and finding.fate is not Fate.SUPERSEDED
            tally["upheld"] += finding.upheld

    def _reviewer_table(self) -> list[Line]:
        counts = [*_COUNTS, "dismissed"] if self._has_dismissals else [*_COUNTS]
        if self._has_shown:
            counts.insert(counts.index("findings") + 1, "shown")
        rows = [
            [row["reviewer"], *(str(row[count]) for count in counts), duration(row["seconds"])]
            for row in self.reviewer_rows()
        ]
        return _table(["reviewer", *counts, "time"], rows, names=1)

    def _usage_table(self) -> list[Line]:
        if not self._has_usage:
            return []
        every_turn = [usage for turns in self._usage.values() for usage in turns]
        rows = []
        for seat, turns in [*sorted(self._usage.items()), (("In all", ""), every_turn)]:
            tokens = [cost.tokens(turns, field) for field in ("input_tokens", "output_tokens")]
            rows.append([*seat, str(len(turns)), *tokens, cost.money(turns)])
        return _table(["agent", "role", "turns", "tokens in", "tokens out", "cost"], rows, names=2)


def _table(titles: list[str], rows: list[list[str]], names: int) -> list[Line]:
    """The first `names` columns hold words, and the others numbers."""
    if not rows:
        return []
    cells = [[Part(title.capitalize(), STRONG) for title in titles]]
    cells += [[Part(one_line(cell)) for cell in row] for row in rows]
    return [line(*row, fit="whole") for row in aligned(cells, right=range(names, len(titles)))]
