"""`mam.runs`: the stored runs, and what each reviewer has been worth across them."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime, timezone
from typing import Any

from mam_invoke.display import facts
from mam_invoke.display.lines import STRONG, Line, Part, aligned, line, tone
from mam_invoke.runs.following import Sighting
from mam_invoke.runs.state import RunState
from mam_invoke.text import duration, one_line

Row = dict[str, Any]
_COUNTS = ("runs", "reviews", "findings", "fixed", "withdrawn", "open")


def run_row(run: Sighting) -> Row:
    state = run.state
    started = datetime.fromtimestamp(state.started_at, timezone.utc).isoformat(timespec="seconds")
    return {
        "run": run.stored.id,
        "status": run.status,
        "live": run.live,
        "outcome": state.outcome or None,
        "reason": run.problem or facts.reason(state, run.live),
        "task": facts.title(state) if state.id else None,
        "started": started if state.id else None,
        "seconds": round(facts.Clock(state, run.now).total, 1),
        "rounds": len(state.rounds),
        "open_findings": len(state.open_findings),
        "run_dir": str(run.stored.folder),
    }


def run_lines(rows: Sequence[Row]) -> list[Line]:
    cells = [[Part(title, STRONG) for title in ("Run", "Status", "Age", "Rounds", "Time", "Task")]]
    for row in rows:
        figures = ["", "", ""]
        if row["started"]:
            age = time.time() - datetime.fromisoformat(row["started"]).timestamp()
            figures = [_age(age), str(row["rounds"]), duration(row["seconds"])]
        status = Part(row["status"], tone(row["status"]))
        task = Part(one_line(row["task"] or "", 60))
        cells.append([Part(row["run"]), status, *map(Part, figures), task])
    return [line(*row, fit="cut") for row in aligned(cells, right=(2, 3, 4))]


def reviewer_rows(states: Iterable[RunState]) -> list[Row]:
    """Those whose findings led to the most fixes come first."""
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    seconds: dict[str, float] = defaultdict(float)
    for state in states:
        clock = facts.Clock(state)
        turns = [turn for turn in state.turns.values() if turn.kind in ("review", "rejudge")]
        for name in {turn.session for turn in turns}:
            tallies[name]["runs"] += 1
        for turn in turns:
            tallies[turn.session]["reviews"] += turn.kind == "review" and turn.answered
            worked = (stretch for stretch in clock.stretches(turn) if not stretch.hold)
            seconds[turn.session] += sum(stretch.end - stretch.start for stretch in worked)
        for finding in state.findings.values():
            tally = tallies[finding.reviewer]
            # A finding that was raised again under a new number counts there.
            tally["findings"] += finding.fate not in ("note", "superseded")
            tally["notes" if finding.fate == "note" else finding.fate] += 1
            tally["upheld"] += finding.upheld
    ranked = sorted(tallies, key=lambda name: (-tallies[name]["fixed"], name))
    return [
        {
            "reviewer": name,
            **{count: tallies[name][count] for count in (*_COUNTS, "upheld", "notes")},
            "seconds": round(seconds[name], 1),
        }
        for name in ranked
    ]


def reviewer_lines(rows: Sequence[Row]) -> list[Line]:
    cells = [[Part(title.capitalize(), STRONG) for title in ("reviewer", *_COUNTS, "time")]]
    for row in rows:
        counts = (Part(str(row[count])) for count in _COUNTS)
        cells.append([Part(one_line(row["reviewer"])), *counts, Part(duration(row["seconds"]))])
    return [line(*row, fit="whole") for row in aligned(cells, right=range(1, 8))]


def _age(seconds: float) -> str:
    units = (("d", 86400), ("h", 3600), ("m", 60))
    return next((f"{int(seconds // size)}{unit}" for unit, size in units if seconds >= size), "now")
