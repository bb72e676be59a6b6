"""One item after another, in this process."""

import dataclasses

from mam_invoke.engine.job import Job
from mam_invoke.engine.opening import Outdated
from mam_invoke.engine.place import set_aside
from mam_invoke.journal import locks
from mam_invoke.journal.result import EXIT_CODES
from mam_invoke.journal.state import RunState
from mam_invoke.journal.words import Outcome, PausedFor, Place
from mam_invoke.queue.backlog import OpenItem
from mam_invoke.queue.creator_ticks import path_in_git
from mam_invoke.queue.item_run import run_item
from mam_invoke.queue.parts import Queue
from mam_invoke.system.naming import invocation
from mam_invoke.system.text import listed
from mam_invoke.transports.headless import process

_SIGNALLED = 128


class SerialQueue:
    def __init__(self, queue: Queue) -> None:
        self._queue = queue
        self._backlog, self._tally, self._out = queue.backlog, queue.tally, queue.out

    def work(self) -> None:
        tally = self._tally
        while entries := self._backlog.entries():
            entry = entries[0]
            self._backlog.take(entry.item)
            tally.started += 1
            tally.waiting = len(entries) - 1
            progress = f"{tally.started} of {tally.total} open"
            self._out.say(f"Item {entry.item.number} ({progress}): {entry.item.title}")
            job = self._prepare(entry)
            code = self._run(entry, job)
            tally.note_exit(code)
            if code and (not self._queue.keep_going or self._awaits_user(job, code)):
                return
            if code:
                self._set_aside(job.stored.id, entry.item.title)
            self._out.say()
            if not (tally.waiting or self._backlog.path.exists()):
                return  # the last item has deleted it
            self._backlog.read()
            self._backlog.tick_approved()
            self._queue.passed_over.look()
        tally.waiting = 0

    def _prepare(self, entry: OpenItem) -> Job:
        job = self._queue.jobs.job_for(entry)
        if job.options.worktree:
            return job
        self._clear_the_tree(entry)
        if job.earlier and job.earlier.place is Place.FOLDER and self._is_overtaken(job.earlier):
            # They come back at once, and the later work is then no part of this run's change.
            self._take_out(job.earlier.id)
            return dataclasses.replace(job, earlier=job.stored.read())
        return job

    def _run(self, entry: OpenItem, job: Job) -> int:
        try:
            ending = run_item(
                self._backlog, entry, job, self._queue.host.phases, self._out.warn,
                on_result=lambda result: self._tally.results.append((entry.item, result)),
                waits_for_answers=not self._queue.keep_going,
            )  # fmt: skip
        except Outdated as refusal:
            self._out.warn(f"{refusal}\n  Or, if the item is done, tick it yourself.")
            return EXIT_CODES[Outcome.UNCOMMITTED]
        return ending.exit_code

    def _awaits_user(self, job: Job, code: int) -> bool:
        """The user has stopped it, or wants to see each plan."""
        if code > _SIGNALLED:
            return True
        state = job.stored.read()
        return state.end.outcome is Outcome.PAUSED and state.end.paused_for is PausedFor.PLAN

    def _clear_the_tree(self, entry: OpenItem) -> None:
        """No item is built on another's unapproved changes, also after a crash or with --only."""
        checklist = self._backlog.checklist
        for key, record in self._backlog.records_by_item().items():
            item = checklist.find(record.identity)
            if record.is_unfinished and key != entry.item.key and item and not item.done:
                self._set_aside(record.run, record.title)

    def _is_overtaken(self, state: RunState) -> bool:
        """Whether another run has been at work since this one ended."""
        latest = next(self._backlog.store.newest_first())
        return not state.open_turns and latest.read().clock.started_at > state.clock.updated_at

    def _take_out(self, run: str) -> list[str]:
        repository, stored = self._backlog.repository, self._backlog.store.get(run)
        if not (stored and set_aside.may_have_changes_in_tree(stored.read())):
            return []
        checklist = path_in_git(repository, self._backlog.path)
        with locks.hold_tree(repository.checkout.tree, "a queue"):
            return set_aside.set_aside(repository, stored, process.end, checklist, self._out.warn)

    def _set_aside(self, run: str, title: str) -> None:
        if not self._backlog.repository.top:
            self._out.warn(f"The changes made for '{title}' stay in place, since this is not git")
        paths = self._take_out(run)
        if paths:
            self._out.warn(
                f"The unapproved changes for '{title}' are set aside: {listed(paths, 5)}. They "
                f"come back when the queue tries it again, or with `{invocation('resume')} "
                f"--run {run}`"
            )
