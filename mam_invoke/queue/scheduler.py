"""Which item starts when: one at a time in this process, or side by side, each in its own."""

import contextlib
import os
import select
from collections.abc import Callable
from functools import partial

from mam_invoke.display.console import Console
from mam_invoke.display.queue_rows import QUEUED, Row
from mam_invoke.engine.opening import Outdated
from mam_invoke.journal.result import EXIT_CODES
from mam_invoke.journal.words import Outcome, PausedFor
from mam_invoke.queue import receipts, ticking, users_folder
from mam_invoke.queue.attempt import SIGNALLED, ItemAttempt
from mam_invoke.queue.checklist import Item
from mam_invoke.queue.item_run import ItemReport, run_item
from mam_invoke.queue.jobs import Jobs
from mam_invoke.queue.notices import Notices
from mam_invoke.queue.roster import Roster
from mam_invoke.queue.states import ItemEntry, ItemState
from mam_invoke.queue.worker import Worker
from mam_invoke.system.errors import MamError

PAUSE = 0.2  # between two looks at the journals; the end of a process is seen at once


class Scheduler:
    """With no `slots`, an item has the terminal while it works, and headings hold nothing back."""

    def __init__(
        self, jobs: Jobs, notices: Notices, out: Console, slots: int | None, keep_going: bool
    ) -> None:
        self.roster, self.slots = Roster(jobs.backlog, out.say), slots
        self.signals: list[int] = []
        self._backlog, self._jobs, self._notices, self._out = jobs.backlog, jobs, notices, out
        self._keep_going = keep_going
        self._is_readable = True
        self._signals_passed_on = 0

    def work(self, show: Callable[[dict[str, Row]], None] | None = None) -> None:
        while True:
            self._look()
            while self.slots and (entry := self._next()):
                self._fork(entry)
            if not self.slots and (entry := self._next()):
                self._run_here(entry)
                continue
            if show:
                show(self.rows())
            if not (self._pass_signals_on() if self.signals else self.roster.live):
                return
            ends = [each.worker.ended for each in self.roster.attempts if each.worker]
            select.select(ends, [], [], PAUSE)

    def rows(self) -> dict[str, Row]:
        rows = {}
        for attempt in self.roster.attempts:
            now = self._backlog.checklist.find(attempt.item.identity) or attempt.item
            rows[attempt.item.key] = attempt.row(now.number)
        reasons: dict[int, str] = {}
        for item, *_ in self.roster.waiting:
            if item.section.start not in reasons:
                reasons[item.section.start] = self._why_held(item)
            rows[item.key] = Row(item.number, item.title, QUEUED, note=reasons[item.section.start])
        return dict(sorted(rows.items(), key=lambda pair: pair[1].number))

    def _next(self) -> ItemEntry | None:
        waiting = self.roster.waiting
        has_room = waiting and len(self.roster.live) < (self.slots or 1)
        return waiting[0] if has_room and not self._why_held(waiting[0].item) else None

    def _why_held(self, item: Item) -> str:
        """Why the item cannot start, however many slots are free."""
        checklist = self._backlog.checklist
        if self.signals:
            return "the queue was stopped"
        if not self._is_readable:
            return "the checklist cannot be read"
        if self._jobs.is_past_budget:
            return "--max-cost is reached"
        if reason := next(filter(None, map(self._why_it_holds_all, self.roster.attempts)), ""):
            return reason
        above = next(entry.item.section for entry in self._backlog.entries if entry.is_open)
        if self.slots and above.start < item.section.start:
            return f"they wait for the items under '{above.title or checklist.path.name}'"
        gone = (each.item for each in self.roster.live if not checklist.find(each.item.identity))
        if any(each.section.title != item.section.title for each in gone):
            return "they wait for an item above"
        return ""

    def _why_it_holds_all(self, attempt: ItemAttempt) -> str:
        if self.slots and attempt.is_at_limit:
            return "a usage limit holds them back"
        if attempt.is_live or not attempt.exit_code:
            return ""
        if self.slots:
            now = self._backlog.checklist.find(attempt.item.identity)
            if attempt.waits_for_user or not now or now.done:
                return ""
        elif attempt.exit_code > SIGNALLED or attempt.is_paused_for(PausedFor.PLAN, PausedFor.COST):
            return "the queue was stopped"
        return "" if self._keep_going else "an item was not approved, and --keep-going is off"

    def _look(self) -> None:
        roster = self.roster
        for attempt in roster.attempts:
            if attempt.worker and (report := attempt.worker.poll()):
                attempt.end(report)
                for warning in report.warnings:
                    self._notices.warn(warning, attempt)
        items = (entry.item for entry in self._backlog.entries if entry.is_open)
        busy = {item.key for item in items if roster.holder(item)}
        try:
            self._backlog.look()
            self._close_approved()
            self._is_readable = True
        except MamError as error:  # an editor may be saving the checklist
            self._is_readable = False
            if roster.waiting:
                self._notices.warn(str(error))
        roster.follow(busy)
        self._notices.look()
        for attempt in roster.attempts if self.slots else ():
            self._notices.hear(attempt)

    def _close_approved(self) -> None:
        """Make up for the ticks that a killed process did not get to, or that were undone."""
        backlog = self._backlog
        owed = [
            entry
            for entry in backlog.entries
            if entry.state in (ItemState.APPROVED, ItemState.LANDED)
        ]
        for entry in owed:
            item, state, run = entry
            assert run
            if state is ItemState.LANDED:
                self._notices.lost_tick(item, run)
                ticking.tick(backlog, run.tag)
                continue
            if run.state and all(each.stored.id != run.id for each in self.roster.attempts):
                self._out.say(
                    f"Item {item.number} was approved meanwhile, in run {run.id}: {item.title}"
                )
                self.roster.add(entry, run.id)
            ticking.close(backlog, run.id, run.tag, run.state, self._notices.warn)
        if owed:
            backlog.look()

    def _run_here(self, entry: ItemEntry) -> None:
        item, roster, warn = entry.item, self.roster, self._notices.warn
        if roster.attempts:
            self._out.say()
        place = f"{len(roster.attempts) + 1} of {len(roster.attempts) + len(roster.waiting)} open"
        self._out.say(f"Item {item.number} ({place}): {item.title}")
        job = users_folder.make_room(self._backlog, self._jobs.job_for(entry), warn)
        attempt = roster.add(entry, job.stored.id, is_ours=True)
        phases, can_wait = self._jobs.host.phases, not self._keep_going
        try:
            run_item(self._backlog, entry, job, phases, can_wait, attempt.report)
        except Outdated as refusal:
            warn(f"{refusal}\n  Or, if the item is done, tick it yourself.")
            attempt.report.exit_code = EXIT_CODES[Outcome.UNCOMMITTED]
        finally:
            attempt.learn(attempt.report.state)
        if attempt.exit_code and not self._why_it_holds_all(attempt):
            users_folder.put_aside(self._backlog, attempt.state, item.title, warn)

    def _fork(self, entry: ItemEntry) -> None:
        try:
            job = self._jobs.job_for(entry)
        except MamError as error:
            attempt = self.roster.add(entry, entry.run.id if entry.run else "", is_ours=True)
            attempt.report = ItemReport(exit_code=1, problem=str(error))
            return
        attempt = self.roster.add(entry, job.stored.id, is_ours=True)
        folder = receipts.make_folder(self._backlog.repository, self._backlog.name)
        attempt.log = folder / f"{job.stored.id}.log"
        work = partial(run_item, self._backlog, entry, job, self._jobs.host.phases, False)
        attempt.worker, attempt.is_live = Worker(work, attempt.log), True

    def _pass_signals_on(self) -> bool:
        """False once all have stopped. A run that the user resumed by hand is theirs to stop."""
        running = [
            (attempt, pid)
            for attempt in self.roster.live
            if (pid := attempt.worker.pid if attempt.worker else self.roster.holder(attempt.item))
        ]
        if running and self._signals_passed_on < len(self.signals):
            self._signals_passed_on = len(self.signals)
            self._out.say("Stopping every item.")
            for attempt, pid in running:
                attempt.was_stopped = True
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, self.signals[-1])
        return bool(running)
