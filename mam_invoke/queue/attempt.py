"""An item that this queue has started or watches, and how it is shown."""

import time
from dataclasses import dataclass, field
from pathlib import Path

from mam_invoke.display import cost, facts, queue_rows
from mam_invoke.display.next_steps import Step, next_steps
from mam_invoke.display.queue_rows import Row
from mam_invoke.journal.result import EXIT_CODES, Result, result_of
from mam_invoke.journal.state import RunState
from mam_invoke.journal.store import StoredRun
from mam_invoke.journal.turn import NEEDS_USER
from mam_invoke.journal.words import Outcome, PausedFor
from mam_invoke.queue.checklist import Item
from mam_invoke.queue.item_run import ItemReport
from mam_invoke.queue.worker import Worker

SIGNALLED = 128  # an exit code above this tells of a signal
_WAITS_FOR_USER = (Outcome.BLOCKED, Outcome.PAUSED, Outcome.UNLANDED, Outcome.UNCOMMITTED)


@dataclass(eq=False)
class ItemAttempt:
    item: Item
    stored: StoredRun
    state: RunState = field(default_factory=RunState)  # the latest that is known
    since: float = 0.0  # what the journal said until then is of an earlier attempt
    old_warnings: int = 0
    is_ours: bool = False
    is_live: bool = False
    was_stopped: bool = False
    worker: Worker | None = None
    log: Path | None = None
    report: ItemReport = field(default_factory=ItemReport)

    def end(self, report: ItemReport) -> None:
        """Its process has ended."""
        self.worker, self.is_ours = None, not report.was_taken
        self.report = report if self.is_ours else ItemReport()
        self.learn(report.state)
        if (report.exit_code or 0) > SIGNALLED:  # which signal it was is no news of the queue
            report.exit_code = EXIT_CODES[Outcome.INTERRUPTED]
        if self.log and (report.exit_code == 0 or report.was_taken):
            self.log.unlink(missing_ok=True)

    def learn(self, state: RunState | None) -> None:
        if state and state.clock.updated_at >= self.state.clock.updated_at:
            self.state = state

    @property
    def outcome(self) -> Outcome | None:
        has_moved = self.state.clock.updated_at > self.since
        return self.state.end.outcome if has_moved and not self.is_live else None

    @property
    def result(self) -> Result | None:
        return result_of(self.state, self.stored.folder) if self.outcome else None

    @property
    def waits_for_user(self) -> bool:
        return self.outcome in _WAITS_FOR_USER

    def is_paused_for(self, *causes: PausedFor) -> bool:
        return self.outcome is Outcome.PAUSED and self.state.end.paused_for in causes

    @property
    def is_at_limit(self) -> bool:
        """It waits for a usage limit to end, or has failed after waiting too long."""
        if self.is_live:
            return any(turn.waiting == "limit" for turn in self.state.open_turns)
        turns = list(self.state.turns.values())[-1:] + self.state.open_turns
        holds = [turn.holds[-1][1] for turn in turns if turn.holds]
        return self.outcome is Outcome.FAILED and "limit" in holds

    @property
    def has_moved_on(self) -> bool:
        """Whether the run's latest ending is another process's, and not the reported one."""
        reported = self.report.state
        return not reported or self.state.clock.updated_at > reported.clock.updated_at

    @property
    def exit_code(self) -> int:
        if self.outcome and (self.has_moved_on or self.report.exit_code is None):
            return EXIT_CODES.get(self.outcome, EXIT_CODES[Outcome.FAILED])
        return (
            EXIT_CODES[Outcome.FAILED] if self.report.exit_code is None else self.report.exit_code
        )

    def row(self, number: int) -> Row:
        state = self.state
        row = Row(number, self.item.title, "", self.is_live)
        if state.id:
            row = row._replace(
                round=f"{len(state.rounds)}/{state.round_limit}" if state.rounds else "",
                seconds=facts.Clock(state, time.time() if self.is_live else None).total,
                usage=cost.of_run(state),
            )
        return self._live_row(row) if self.is_live else self._ended_row(row)

    def _live_row(self, row: Row) -> Row:
        for turn in self.state.open_turns:
            if turn.waiting in NEEDS_USER:
                note = f"{turn.session}: {NEEDS_USER[turn.waiting]}"
                status = queue_rows.NEEDS_YOU
                steps = [Step(turn.attach)] if turn.attach else []
                return row._replace(status=status, note=note, steps=steps, needs_user=True)
            if turn.waiting == "limit":
                note = f"{turn.session} waits on a usage limit. {turn.waiting_detail}"
                return row._replace(status=queue_rows.LIMIT, note=note)
        spans = [span for span in self.state.clock.spans if span.since > self.since]
        phases = [span.phase for span in spans if span.phase]  # it has none as it ends
        return row._replace(status=self.state.phase or next(reversed(phases), "start"))

    def _ended_row(self, row: Row) -> Row:
        result = self.result
        if self.report.problem and self.exit_code:
            return row._replace(status="error", note=self.report.problem)
        if result and self.outcome is Outcome.APPROVED:
            status = queue_rows.LANDED if result.landed else "done"
            return row._replace(status=queue_rows.NO_CHANGE if result.is_empty else status)
        if self.is_paused_for(PausedFor.COST):  # the queue tells of that once
            return row._replace(status=str(Outcome.PAUSED))
        if result:
            return row._replace(
                status=result.outcome,
                note=result.question or result.reason,
                findings=result.findings,
                steps=next_steps(self.state, False),
                needs_user=self.waits_for_user,
            )
        if self.was_stopped or self.exit_code > SIGNALLED:
            return row._replace(status=str(Outcome.INTERRUPTED))
        where = f" Its output is in {self.log}" if self.log else ""
        return row._replace(status="crashed", note=f"Its process died.{where}")
