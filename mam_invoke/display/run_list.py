"""`mam.runs`: the stored runs."""

import time
from collections.abc import Sequence
from datetime import datetime, timezone
from typing import Any

from mam_invoke.display import cost, facts
from mam_invoke.display.lines import STRONG, Line, Part, aligned, line, tone
from mam_invoke.journal.following import Sighting
from mam_invoke.system.text import duration, one_line

Row = dict[str, Any]


def run_row(run: Sighting) -> Row:
    state = run.state
    started = datetime.fromtimestamp(state.clock.started_at, timezone.utc).isoformat(
        timespec="seconds"
    )
    return {
        "run": run.stored.id,
        "status": run.status,
        "live": run.live,
        "outcome": state.end.outcome or None,
        "reason": run.problem or facts.reason(state, run.live),
        "task": one_line(state.headline, 120) if state.id else None,
        "title": facts.title(state) if state.id else None,
        "started": started if state.id else None,
        "seconds": round(facts.Clock(state, run.now).total, 1),
        "rounds": len(state.rounds),
        "open_findings": len(state.open_findings),
        "usage": cost.as_json(cost.of_run(state)),
        "usage_by_agent": cost.seats_as_json(cost.by_seat(state)),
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
        task = Part(one_line(row["title"] or "", 60))
        cells.append([Part(row["run"]), status, *map(Part, figures), task])
    return [line(*row, fit="cut") for row in aligned(cells, right=(2, 3, 4))]


def _age(seconds: float) -> str:
    units = (("d", 86400), ("h", 3600), ("m", 60))
    return next((f"{int(seconds // size)}{unit}" for unit, size in units if seconds >= size), "now")
