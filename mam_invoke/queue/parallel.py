"""Several items at once, each in a process of its own. Headings are stages."""

import contextlib
import select
import signal
import threading
from collections import Counter
from collections.abc import Iterator

from mam_invoke.commands import checkouts, news
from mam_invoke.display.queue_board import QueueBoard
from mam_invoke.display.queue_rows import QUEUED, Row
from mam_invoke.journal import locks
from mam_invoke.journal.state import RunState
from mam_invoke.journal.store import StoredRun
from mam_invoke.queue import item_run
from mam_invoke.queue.attempt import ItemAttempt
from mam_invoke.queue.backlog import OpenItem
from mam_invoke.queue.checklist import Item
from mam_invoke.queue.dry_run import rehearse
from mam_invoke.queue.item_process import ItemProcess, take_report
from mam_invoke.queue.parts import Queue
from mam_invoke.queue.workers import STOP_SIGNALS, Worker
from mam_invoke.system.errors import MamError

PAUSE = 0.2  # between two looks at the journals; the end of a process is seen at once
_MOST_RESTARTS = 3


class ParallelQueue:
    def __init__(self, queue: Queue, jobs: int) -> None:
        self._queue, self._jobs = queue, jobs
        self._backlog, self._out = queue.backlog, queue.out
        self._attempts: list[ItemAttempt] = []
        self._waiting: list[OpenItem] = []
        self._restarts: Counter[str] = Counter()
        self._signals: list[int] = []
        self._signals_passed_on = 0
        self._warned: set[str] = set()
        self._stamp: tuple[int, int] | None = None

    def work(self) -> None:
        self._waiting = self._backlog.entries()
        if self._waiting:
            self._prepare()
        board = QueueBoard(self._out, self._backlog.path.name)
        try:
            with self._noting_signals():
                while self._step():
                    board.show(self._rows())
                    workers = [each.worker for each in self._attempts if each.worker]
                    select.select([worker.ended for worker in workers], [], [], PAUSE)
                board.show(self._rows())
        finally:
            board.close(list(self._rows().values()))
            self._fill_tally()
        if not self._signals:
            # An item that was killed after it landed has not removed its checkout.
            checkouts.remove_strays(self._backlog.repository, dry=False, warn=self._warn_once)

    def _prepare(self) -> None:
        """One message for a fault that every item would meet."""
        if not all(entry.record and entry.record.is_unfinished for entry in self._waiting):
            team = rehearse(self._queue.jobs.first_job, self._warn_once)
            news.tell(self._backlog.repository, news.permissions(team), self._out.say)

    def _step(self) -> bool:
        """False when there is nothing more to wait for."""
        ended = [attempt for attempt in self._attempts if attempt.refresh()]
        for attempt in self._attempts:
            for warning in attempt.new_warnings():
                self._warn_once(warning, attempt)
        for attempt in ended:
            self._conclude(attempt)
        if ended or self._stamp != self._stamp_of_file():
            self._read()
        if self._signals:
            return self._pass_signals_on()
        self._watch_those_at_work_elsewhere()
        while entry := self._next():
            self._start(entry)
        return bool(self._live)

    @property
    def _live(self) -> list[ItemAttempt]:
        return [attempt for attempt in self._attempts if attempt.live]

    def _read(self) -> None:
        self._backlog.follow_move(each.result for each in self._attempts if each.result)
        self._stamp = self._stamp_of_file()
        try:
            self._backlog.read()
            self._backlog.tick_approved()
            self._waiting = self._backlog.entries()
            self._queue.passed_over.look()
        except MamError as error:
            # An editor may be saving it. Nothing starts from a checklist that cannot be read.
            self._stamp = None
            if self._waiting:
                self._warn_once(str(error))

    def _stamp_of_file(self) -> tuple[int, int] | None:
        with contextlib.suppress(OSError):
            status = self._backlog.path.stat()
            return status.st_ctime_ns, status.st_size
        return None

    def _watch_those_at_work_elsewhere(self) -> None:
        """Those that a killed queue left, that --only has, or that the user has resumed."""
        for entry in list(self._waiting):
            item, record = entry
            if record and record.is_unfinished:
                stored = self._stored(record.run)
                if locks.holder_pid(self._backlog.records.lock_name(item.key)) or stored.is_live:
                    self._add(entry, ItemAttempt(self._backlog, item, stored))

    def _stored(self, run: str) -> StoredRun:
        store = self._backlog.store
        return store.get(run) or StoredRun(store.folder / run)

    def _next(self) -> OpenItem | None:
        if not self._waiting or len(self._live) >= self._jobs or self._signals:
            return None
        entry = self._waiting[0]
        return None if self._why_held(entry.item) else entry

    def _why_held(self, item: Item) -> str:
        """Why the item cannot start, however many jobs are free."""
        checklist = self._backlog.checklist
        if self._stamp is None:
            return "the checklist cannot be read"
        unfinished = []
        for attempt in (each for each in self._attempts if each.live or not each.is_approved):
            now = checklist.find(attempt.item.identity)
            if attempt.is_at_limit:
                return "a usage limit holds them back"
            if not attempt.live and (not now or now.done):
                continue  # the user has ticked or deleted it
            if not (attempt.live or attempt.waits_for_user or self._queue.keep_going):
                return "an item was not approved, and --keep-going is off"
            if now:
                unfinished.append(now.section)
            elif attempt.item.section.title != item.section.title:
                return "they wait for an item above"
        unfinished += [entry.item.section for entry in self._waiting[:1]]
        above = [section for section in unfinished if section.start < item.section.start]
        if above:
            return f"they wait for the items under '{above[0].title or checklist.path.name}'"
        return ""

    def _start(self, entry: OpenItem) -> None:
        records = self._backlog.records
        try:
            job = self._queue.jobs.job_for(entry)
        except MamError as error:
            run = entry.record.run if entry.record else ""
            attempt = ItemAttempt(self._backlog, entry.item, self._stored(run))
            attempt.live, attempt.report.problem = False, str(error)
            self._add(entry, attempt)
            return
        records.make_folder()
        take_report(records, job.stored.id)  # of an earlier try, if its queue was killed
        attempt = ItemAttempt(self._backlog, entry.item, job.stored)
        work = ItemProcess(self._backlog.path, entry, job)
        attempt.begin(Worker(work, records.log_file(job.stored.id)))
        self._add(entry, attempt)

    def _add(self, entry: OpenItem, attempt: ItemAttempt) -> None:
        self._backlog.take(entry.item)
        self._waiting.remove(entry)
        self._attempts.append(attempt)

    def _conclude(self, attempt: ItemAttempt) -> None:
        item, report, records = attempt.item, attempt.report, self._backlog.records
        for warning in report.warnings:
            self._warn_once(warning, attempt)
        # As after a `mam.resume --no-land` by hand.
        is_to_land = attempt.is_approved and _was_not_to_land(attempt.state)
        if attempt.result and attempt.is_approved and not is_to_land:
            records.log_file(attempt.stored.id).unlink(missing_ok=True)
            record = records.get(item.key)
            if record and record.is_unfinished:  # finished by hand, or killed before its tick
                item_run.tick(self._backlog, record, attempt.result, self._warn_once)
        is_left_to_us = is_to_land or report.was_taken or not (attempt.is_ours or attempt.result)
        if is_left_to_us and not self._signals and self._restarts[item.key] < _MOST_RESTARTS:
            self._restarts[item.key] += 1
            self._attempts.remove(attempt)
            self._backlog.give_back(item)

    def _warn_once(self, text: str, attempt: ItemAttempt | None = None) -> None:
        """Most warnings are about the repository, and come from every item."""
        if text in self._warned:
            return
        self._warned.add(text)
        self._out.warn(f"Item {attempt.item.number}: {text}" if attempt else text)

    @contextlib.contextmanager
    def _noting_signals(self) -> Iterator[None]:
        numbers = [each for each in STOP_SIGNALS if not _is_ignored_hangup(each)]
        if threading.current_thread() is not threading.main_thread():
            numbers = []
        before = [signal.signal(n, lambda number, _: self._signals.append(number)) for n in numbers]
        try:
            yield
        finally:
            for number, handler in zip(numbers, before, strict=True):
                signal.signal(number, handler)

    def _pass_signals_on(self) -> bool:
        running = [attempt for attempt in self._live if attempt.is_queued_work]
        if running and self._signals_passed_on < len(self._signals):
            self._signals_passed_on = len(self._signals)
            self._out.say("Stopping every item.")
            for attempt in running:
                attempt.stop(self._signals[-1])
        return bool(running)

    def _rows(self) -> dict[str, Row]:
        rows = {}
        for attempt in self._attempts:
            now = self._backlog.checklist.find(attempt.item.identity) or attempt.item
            rows[attempt.item.key] = attempt.row(now.number)
        reasons: dict[int, str] = {}
        for item, _ in self._waiting:
            if item.section.start not in reasons:
                held = "" if self._signals else self._why_held(item)
                reasons[item.section.start] = held or "the queue was stopped"
            rows[item.key] = Row(item.number, item.title, QUEUED, note=reasons[item.section.start])
        return dict(sorted(rows.items(), key=lambda pair: pair[1].number))

    def _fill_tally(self) -> None:
        tally = self._queue.tally
        tally.started += len(self._attempts)
        tally.waiting = len(self._waiting)
        rows = self._rows()
        for attempt in sorted(self._attempts, key=lambda each: each.item.number):
            tally.note_exit(attempt.exit_code)
            if attempt.result:
                tally.results.append((attempt.item, attempt.result))
            else:
                row = attempt.row(attempt.item.number)
                outcome = "live" if attempt.live else row.status
                tally.add_without_result(row, outcome, attempt.state.id or None)
        for item, record in self._waiting:
            run = record.run if record and record.is_unfinished else None
            tally.add_without_result(rows[item.key], "not_started", run)
        if self._signals:
            tally.note_exit(128 + self._signals[0])
        elif self._waiting:
            tally.note_exit(1)


def _was_not_to_land(state: RunState) -> bool:
    return bool(
        state.branch and state.delivery.commit and not (state.delivery.landed or state.options.land)
    )


def _is_ignored_hangup(number: int) -> bool:
    """As under nohup. A shell also ignores SIGINT for a job in the background, but we act on it."""
    return number == signal.SIGHUP and signal.getsignal(number) is signal.SIG_IGN
