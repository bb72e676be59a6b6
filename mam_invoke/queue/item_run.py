"""Running one item, from its record to its tick."""

import dataclasses
from collections.abc import Callable

import msgspec

from mam_invoke.commands.loop import ItemHooks, run_job
from mam_invoke.engine.driver import Phases
from mam_invoke.engine.ending import Ending
from mam_invoke.engine.job import Job
from mam_invoke.journal import locks
from mam_invoke.journal.result import Result, result_of
from mam_invoke.journal.words import Outcome
from mam_invoke.queue import creator_ticks
from mam_invoke.queue.backlog import Backlog, OpenItem
from mam_invoke.queue.jobs import is_complete, need_of
from mam_invoke.queue.records import ItemRecord
from mam_invoke.system.text import Say


def run_item(
    backlog: Backlog,
    entry: OpenItem,
    job: Job,
    phases: Phases,
    warn: Say,
    on_result: Callable[[Result], None] = lambda result: None,
    waits_for_answers: bool = True,
) -> Ending:
    """It is a `locks.InUse` if another process has the item, or has had it since we looked."""
    item, records = entry.item, backlog.records
    with locks.hold(records.lock_name(item.key), f"The item '{item.title}'", "another queue"):
        record = _begin_record(backlog, entry, job)

        def conclude(result: Result) -> None:
            on_result(result)
            if result.outcome == Outcome.APPROVED:
                tick(backlog, record, result, warn)

        if job.earlier and is_complete(job.earlier, record.needs):
            result = result_of(job.earlier, job.stored.folder)
            warn(f"Run {result.run} was approved meanwhile")
            conclude(result)
            return Ending(result, 0)
        guard = creator_ticks.Guard(backlog.repository, backlog.path, records, record, warn)
        checklist = creator_ticks.path_in_git(backlog.repository, backlog.path)
        ending = run_job(
            dataclasses.replace(job, checklist=checklist),
            phases,
            dry=False,
            hooks_for=lambda *_: ItemHooks(guard, conclude),
            prints_json=False,
            waits_for_answers=waits_for_answers,
        )
        assert ending
        return ending


def tick(backlog: Backlog, record: ItemRecord, result: Result, warn: Say) -> None:
    record.step, record.landed = "approved", result.landed
    backlog.records.save(record)
    backlog.follow_move([result])
    if backlog.tick(record):
        return
    if backlog.path.exists():
        warn(f"'{record.title}' was edited or deleted, so it is not ticked")
    else:
        warn(f"{backlog.path} is gone, so '{record.title}' is not ticked")


def _begin_record(backlog: Backlog, entry: OpenItem, job: Job) -> ItemRecord:
    item, known = entry
    if backlog.records.get((known or item).identity.key) != known:
        raise locks.InUse(f"Another queue has just worked on '{item.title}'. Run this one again.")
    record = ItemRecord(item.identity, item.title, job.stored.id, item.is_heading)
    if known and job.earlier:
        record = msgspec.structs.replace(known, identity=item.identity, told_of=False)
    record.checklist, record.needs = backlog.records.name, need_of(job.options)
    backlog.records.save(record)
    if known and known.identity.key != item.key:
        backlog.records.delete(known)
    return record
