"""How a queue has ended: its results, its exit code and its closing words."""

from pathlib import Path
from typing import Any

from mam_invoke.display.next_steps import next_steps
from mam_invoke.display.queue_rows import Row
from mam_invoke.journal.result import EXIT_CODES, Result, result_of
from mam_invoke.journal.state import RunState
from mam_invoke.journal.words import Outcome, PausedFor
from mam_invoke.queue.attempt import SIGNALLED
from mam_invoke.queue.scheduler import Scheduler
from mam_invoke.queue.states import ItemState
from mam_invoke.system.text import counted


class Tally:
    """Items that ran side by side count by their numbers, and others as they ran."""

    def __init__(self, scheduler: Scheduler, is_past_budget: bool) -> None:
        self._scheduler, self._attempts = scheduler, scheduler.roster.attempts
        if scheduler.slots:
            self._attempts = sorted(self._attempts, key=lambda each: each.item.number)
        self.total = len(self._attempts) + len(scheduler.roster.waiting)
        self.results: list[Result] = list(filter(None, (each.result for each in self._attempts)))
        self.is_out_of_money = bool(is_past_budget and scheduler.roster.waiting) or any(
            each.is_paused_for(PausedFor.COST) for each in self._attempts
        )

    @property
    def exit_code(self) -> int:
        """The first that is not 0 counts, unless a signal has ended the queue."""
        if self._scheduler.signals:
            return SIGNALLED + self._scheduler.signals[0]
        codes = [each.exit_code for each in self._attempts if each.exit_code]
        if self._scheduler.roster.waiting:
            codes.append(EXIT_CODES[Outcome.PAUSED] if self.is_out_of_money else 1)
        return next((code for code in codes if code > SIGNALLED), codes[0] if codes else 0)

    @property
    def users_steps(self) -> list[str]:
        """For each item that waits for the user, what they can do."""
        return [
            str(next_steps(each.state)[0])
            for each in self._attempts
            if each.waits_for_user and not each.is_paused_for(PausedFor.COST)
        ]

    def sentence(self, verb: str) -> str:
        approved = sum(result.outcome == Outcome.APPROVED for result in self.results)
        empty = sum(result.is_empty for result in self.results)
        rest = f", and {empty} passed with no change." if empty else "."
        return f"{approved - empty} of {counted(self.total, 'open item')} {verb}{rest}"

    def as_json(self) -> list[dict[str, Any]]:
        listed = []
        for attempt in self._attempts:
            item, result = attempt.item, attempt.result
            if result:
                listed.append({"item": item.number, "title": item.title, **result.as_dict()})
            elif self._scheduler.slots:
                row = attempt.row(item.number)
                outcome = "live" if attempt.is_live else row.status
                listed.append(_without_result(row, outcome, attempt.state.id or None))
        if not self._scheduler.slots:
            return listed
        rows = self._scheduler.rows()
        for item, state, run in self._scheduler.roster.waiting:
            earlier = run.id if run and state is ItemState.UNFINISHED else None
            listed.append(_without_result(rows[item.key], "not_started", earlier))
        return sorted(listed, key=lambda fields: fields["item"])


def _without_result(row: Row, outcome: str, run: str | None) -> dict[str, Any]:
    """It has the fields of a result, so that a script can treat all items alike."""
    fields = result_of(RunState(), Path()).as_dict()
    fields.update(run=run, outcome=outcome, reason=row.note, run_dir=None, self_review=False)
    return {"item": row.number, "title": row.title, **fields}
