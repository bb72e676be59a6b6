"""`mam.runs`: the stored runs."""

import time
from collections.abc import Iterable
from datetime import datetime, timezone
from typing import Any

from mam_invoke.display import cost, facts
from mam_invoke.display.lines import Line, Part, table
from mam_invoke.display.standing import Standing
from mam_invoke.display.styles import tone
from mam_invoke.system.text import duration, one_line

_TITLES = ("Run", "Status", "Work", "Age", "Rounds", "Time", "Cost", "Task")


def run_row(standing: Standing) -> dict[str, Any]:
    run, state = standing.run, standing.run.state
    started = datetime.fromtimestamp(int(state.clock.started_at), timezone.utc).isoformat()
    return {
        "run": run.stored.id,
        "status": run.status,
        "live": run.live,
        "outcome": state.end.outcome or None,
        "reason": run.problem or facts.reason(state, run.live),
        "task": one_line(state.headline, 120) if state.id else None,
        "title": facts.title(state) if state.id else None,
        "work": standing.work or None,
        "next": str(standing.need.step) if standing.need else None,
        "started": started if state.id else None,
        "seconds": round(facts.Clock(state, run.now).total, 1),
        "rounds": len(state.rounds),
        "open_findings": len(state.open_findings),
        "usage": cost.as_json(cost.of_run(state)),
        "usage_by_agent": cost.seats_as_json(cost.by_seat(state)),
        "run_dir": str(run.stored.folder),
    }


def run_lines(standings: Iterable[Standing]) -> list[Line]:
    rows: list[tuple[str | Part, ...]] = []
    for run, work, _ in standings:
        state, figures = run.state, ["", "", "", ""]
        if state.id:
            age, spent = time.time() - state.clock.started_at, facts.Clock(state, run.now).total
            paid = cost.in_brief(cost.of_run(state))
            figures = [_age(age), str(len(state.rounds)), duration(spent), paid]
        status = Part(run.status, tone("failed" if run.problem else run.status))
        rows.append((run.stored.id, status, work, *figures, one_line(facts.title(state), 60)))
    return table([_TITLES, *rows], right=(3, 4, 5, 6), fit="cut")


def _age(seconds: float) -> str:
    units = (("d", 86400), ("h", 3600), ("m", 60))
    return next((f"{int(seconds // size)}{unit}" for unit, size in units if seconds >= size), "now")
