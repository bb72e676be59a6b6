"""An item at work, seen from the queue: in a process of its own, or in one that it only watches."""

import contextlib
import os
import time

from mam_invoke.display import facts, queue_rows
from mam_invoke.display.next_steps import Step, next_steps
from mam_invoke.display.queue_rows import Row
from mam_invoke.journal import event_file, locks
from mam_invoke.journal.result import EXIT_CODES, Result, result_of
from mam_invoke.journal.state import RunState
from mam_invoke.journal.store import StoredRun
from mam_invoke.journal.turn import NEEDS_USER
from mam_invoke.journal.words import Outcome
from mam_invoke.queue.backlog import Backlog
from mam_invoke.queue.checklist import Item
from mam_invoke.queue.item_process import ItemReport, take_report
from mam_invoke.queue.workers import Worker
from mam_invoke.system.errors import MamError

_WAITS_FOR_USER = (Outcome.BLOCKED, Outcome.PAUSED, Outcome.UNLANDED, Outcome.UNCOMMITTED)


class ItemAttempt:
    def __init__(self, backlog: Backlog, item: Item, stored: StoredRun) -> None:
        self.item, self.stored = item, stored
        self.worker: Worker | None = None
        self.is_ours = False
        self.live = True
        self.report = ItemReport(stored.id)
        self._records = backlog.records
        self._lock = backlog.records.lock_name(item.key)
        self._reader = event_file.Reader(stored.journal)
        self._signal: int | None = None
        self._read()
        self._old_warnings = len(self.state.warnings)
        self._known_until = self.state.clock.updated_at

    @property
    def state(self) -> RunState:
        return self._reader.state

    @property
    def result(self) -> Result | None:
        return self.report.result

    @property
    def is_approved(self) -> bool:
        return bool(self.result and self.result.outcome == Outcome.APPROVED)

    @property
    def waits_for_user(self) -> bool:
        return bool(self.result and self.result.outcome in _WAITS_FOR_USER)

    @property
    def is_at_limit(self) -> bool:
        """It waits for a usage limit to end, or has failed after waiting too long."""
        if self.live:
            return any(turn.waiting == "limit" for turn in self.state.open_turns)
        turns = list(self.state.turns.values())[-1:] + self.state.open_turns
        holds = [turn.holds[-1][1] for turn in turns if turn.holds]
        return bool(self.result and self.result.outcome == Outcome.FAILED and "limit" in holds)

    @property
    def exit_code(self) -> int:
        if self.result:
            return EXIT_CODES[Outcome(self.result.outcome)]
        if self.report.signal and not self._signal:
            return EXIT_CODES[Outcome.INTERRUPTED]
        return 1 if self.report.problem else EXIT_CODES[Outcome.FAILED]

    def begin(self, worker: Worker) -> None:
        self.worker, self.is_ours = worker, True

    def refresh(self) -> bool:
        """Whether it has just ended. The user may resume its run by hand, and then it is live."""
        was_live = self.live
        self.live = self._is_live()
        self._read()
        has_moved = self.state.clock.updated_at != self._known_until
        if self.live or not (was_live or has_moved):
            return False
        self._known_until = self.state.clock.updated_at
        self.report = take_report(self._records, self.stored.id) or ItemReport(self.stored.id)
        if not self.result and self.state.end.outcome and (has_moved or not self.is_ours):
            self.report.result = result_of(self.state, self.stored.folder)
        return True

    def new_warnings(self) -> list[str]:
        known, self._old_warnings = self._old_warnings, len(self.state.warnings)
        return self.state.warnings[known:]

    def stop(self, number: int) -> None:
        """A run that the user has resumed by hand is theirs to stop."""
        self._signal = number
        pid = self.worker.pid if self.worker else locks.holder_pid(self._lock)
        if pid:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, number)

    @property
    def is_queued_work(self) -> bool:
        """Whether a queue's process has it, ours or one that an earlier queue left."""
        return bool(self.worker or locks.holder_pid(self._lock))

    def row(self, number: int) -> Row:
        state, usage = self.state, self.state.total_usage
        row = Row(number, self.item.title, "", self.live)
        if state.id:
            row = row._replace(
                round=f"{len(state.rounds)}/{state.round_limit}" if state.rounds else "",
                seconds=facts.Clock(state, time.time() if self.live else None).total,
                tokens=usage.tokens,
                cost_usd=usage.cost_usd,
            )
        return self._live_row(row) if self.live else self._ended_row(row)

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
        spans = [span for span in self.state.clock.spans if span.since > self._known_until]
        phases = [span.phase for span in spans if span.phase]  # it has none as it ends
        return row._replace(status=self.state.phase or next(reversed(phases), "start"))

    def _ended_row(self, row: Row) -> Row:
        result = self.result
        if self.is_approved:
            if result and result.is_empty:
                return row._replace(status=queue_rows.NO_CHANGE)
            return row._replace(status=queue_rows.LANDED if result and result.landed else "done")
        if result:
            steps = next_steps(self.state, False) if self.state.id else []
            return row._replace(
                status=result.outcome,
                note=result.question or result.reason,
                findings=result.findings,
                steps=steps,
                needs_user=self.waits_for_user,
            )
        if self.report.problem:
            return row._replace(status="error", note=self.report.problem)
        if self._signal or self.report.signal:
            return row._replace(status=str(Outcome.INTERRUPTED))
        log = self._records.log_file(self.stored.id)
        return row._replace(status="crashed", note=f"Its process died. Its output is in {log}")

    def _is_live(self) -> bool:
        if self.worker:
            if self.worker.poll() is None:
                return True
            self.worker = None
            return False
        if not self.live and self.is_approved:
            return False
        return bool(locks.holder_pid(self._lock)) or self.stored.is_live

    def _read(self) -> None:
        """The journal may not be there yet, or have been cleaned up. The report says the rest."""
        with contextlib.suppress(OSError, MamError):
            self._reader.catch_up()
