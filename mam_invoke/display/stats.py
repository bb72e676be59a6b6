"""`mam.runs --stats`: what each reviewer has found, and what each agent has cost."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from mam_invoke.display import cost, facts
from mam_invoke.display.lines import Line, line, table
from mam_invoke.journal.state import RunState
from mam_invoke.journal.usage import Usage
from mam_invoke.journal.words import TurnKind
from mam_invoke.protocol.finding import Fate
from mam_invoke.system.text import duration

_COLUMNS = ("runs", "reviews", "findings", "shown", "fixed", "withdrawn", "open", "dismissed")
_RARE = ("shown", "dismissed")  # with both, the table is wider than 80 columns


class Stats:
    def __init__(self, states: Iterable[RunState]) -> None:
        self._tallies: dict[str, Counter[str]] = defaultdict(Counter)
        self._seconds: dict[str, float] = defaultdict(float)
        self._review_usage: dict[str, list[Usage | None]] = defaultdict(list)
        self._usage: dict[cost.Seat, list[Usage | None]] = defaultdict(list)
        for state in states:
            self._add_reviews(state)
            self._add_findings(state)
            for seat, turns in cost.by_seat(state).items():
                self._usage[seat] += turns

    def reviewer_rows(self) -> list[dict[str, Any]]:
        """Those whose findings led to the most fixes come first."""
        return [
            {
                "reviewer": name,
                **{count: self._tallies[name][count] for count in (*_COLUMNS, "upheld", "notes")},
                "seconds": round(self._seconds[name], 1),
                "usage": cost.as_json(self._review_usage[name]),
            }
            for name in sorted(self._tallies, key=lambda n: (-self._tallies[n]["fixed"], n))
        ]

    def lines(self) -> list[Line]:
        rows = self.reviewer_rows()
        columns = [c for c in _COLUMNS if c not in _RARE or any(row[c] for row in rows)]
        reviewers = [["Reviewer", *map(str.capitalize, columns), "Time"]]
        for row in rows:
            counts = (str(row[column]) for column in columns)
            reviewers.append([row["reviewer"], *counts, duration(row["seconds"])])
        agents = cost.table_rows(dict(sorted(self._usage.items())))
        return [*table(reviewers, right=range(1, 10)), line(""), *table(agents, right=range(2, 6))]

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
