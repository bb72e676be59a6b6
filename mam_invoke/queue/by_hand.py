"""Items whose runs the user finishes by hand, with `mam.resume` or `mam.land`."""

import os

from mam_invoke.commands.loop import ItemHooks
from mam_invoke.engine.job import Job
from mam_invoke.journal import locks
from mam_invoke.journal.result import Result, result_of
from mam_invoke.queue import item_run
from mam_invoke.queue.backlog import Backlog
from mam_invoke.queue.creator_ticks import Guard
from mam_invoke.queue.jobs import is_complete, need_of
from mam_invoke.queue.parts import Queue
from mam_invoke.queue.records import QueueRecords, record_of_run
from mam_invoke.system.errors import MamError
from mam_invoke.system.text import Say


def hooks_for(job: Job, warn: Say) -> ItemHooks | None:
    """If the run is an item's, its creator's ticks are taken back, and approval ticks its box."""
    repository = job.repository
    record = record_of_run(repository, job.stored.id)
    if not (record and record.checklist):
        return None
    path = repository.root / os.fsdecode(record.checklist)

    def conclude(result: Result) -> None:
        if record.is_unfinished and is_complete(job.stored.read(), record.needs):
            try:
                backlog = Backlog(repository, path, record.by_heading, warn)
                item_run.tick(backlog, record, result, warn)
            except (MamError, OSError) as error:
                warn(f"'{record.title}' is not ticked: {error}")

    return ItemHooks(
        Guard(repository, path, QueueRecords(repository, path), record, warn), conclude
    )


def tick_finished(queue: Queue) -> None:
    """Before any item starts, so that none above them keeps their boxes open."""
    backlog, out = queue.backlog, queue.out
    for item, record in backlog.entries():
        # Its process, if it still has one, ticks it, and may delete its run at any moment.
        if locks.holder_pid(backlog.records.lock_name(item.key)):
            continue
        stored = backlog.store.get(record.run) if record and record.is_unfinished else None
        if not (record and stored):
            continue
        state = stored.read()
        if not is_complete(state, need_of(queue.host.options)):
            continue
        backlog.take(item)
        out.say(f"Item {item.number} was approved meanwhile, in run {state.id}: {item.title}")
        if not queue.host.dry:
            result = result_of(state, stored.folder)
            item_run.tick(backlog, record, result, out.warn)
            queue.tally.started += 1
            queue.tally.results.append((item, result))
