"""`mam.queue`, from its arguments to its exit code."""

import contextlib
from pathlib import Path
from typing import Any, NamedTuple

from mam_invoke.config import coerce
from mam_invoke.display.console import Console
from mam_invoke.display.notifier import Notifier
from mam_invoke.git.command import Git
from mam_invoke.journal import locks
from mam_invoke.queue import by_hand, dry_run, notices
from mam_invoke.queue.backlog import Backlog
from mam_invoke.queue.host import Host
from mam_invoke.queue.jobs import Jobs
from mam_invoke.queue.parallel import ParallelQueue
from mam_invoke.queue.parts import Queue
from mam_invoke.queue.serial import SerialQueue
from mam_invoke.queue.tally import Tally
from mam_invoke.system.errors import MamError, did_you_mean
from mam_invoke.system.naming import invocation
from mam_invoke.system.text import counted, one_line

_UNITS = ("item", "heading")


class Choices(NamedTuple):
    """The flags that only the queue has."""

    keep_going: bool
    jobs: int | None
    by_heading: bool
    only: int | None


def read_choices(keep_going: object, jobs: object, by: object, only: object) -> Choices:
    unit = "item" if by is None else str(by).strip().lower()
    if unit not in _UNITS:
        raise MamError(f"--by does not take '{one_line(unit)}'. {did_you_mean(unit, _UNITS)}")
    return Choices(
        keep_going=bool(keep_going),
        jobs=None if jobs is None else coerce.count(jobs, "--jobs", least=1),
        by_heading=unit == "heading",
        only=None if only is None else coerce.count(only, "--only", least=1),
    )


def flags_for_items(choices: Choices, flags: dict[str, Any]) -> dict[str, Any]:
    if not choices.jobs:
        return flags
    for name in ("land", "worktree"):
        if flags.get(name) is False:
            raise MamError(
                f"--jobs lands each item from a checkout of its own. Leave out --no-{name}."
            )
    return {**flags, "land": True}


def work_through(host: Host, path: Path, choices: Choices, flags: dict[str, Any]) -> Tally:
    out = Console(host.options.json)
    backlog = Backlog(host.repository, path, choices.by_heading, out.warn, host.dry)
    if host.options.land and host.repository.top:
        backlog.land_on = Git(host.repository.top).branch()
    jobs = Jobs(host, backlog, flags, out.warn)
    passed_over = notices.PassedOver(backlog, out.warn)
    tally = Tally(by_number=bool(choices.jobs))
    queue = Queue(host, backlog, jobs, passed_over, tally, out, choices.keep_going)
    with _hold_checklist(backlog, needed=not (host.dry or choices.only)):
        if not host.dry:
            backlog.replace_pointers()
        passed_over.look()
        if not choices.only:
            _refuse_if_struck_out(backlog)
        _check_items(queue, choices)
        backlog.tick_approved()
        if not choices.only:
            notices.tell_of_abandoned_runs(backlog, out.warn, remember=not host.dry)
        by_hand.tick_finished(queue)
        if host.dry:
            dry_run.show(queue)
            return queue.tally
        try:
            if choices.jobs:
                ParallelQueue(queue, choices.jobs).work()
            else:
                SerialQueue(queue).work()
        finally:
            if host.options.json:
                out.json(queue.tally.as_json())
    _conclude(queue, choices)
    return queue.tally


def _hold_checklist(backlog: Backlog, needed: bool) -> contextlib.AbstractContextManager[None]:
    """Queues for single items may run side by side, since each item has a lock too."""
    if not needed:
        return contextlib.nullcontext()
    return locks.hold(backlog.records.lock_name(), f"The checklist {backlog.path}", "another queue")


def _refuse_if_struck_out(backlog: Backlog) -> None:
    """With nothing else open, the queue would report success for an item that was rejected."""
    for record in notices.struck_out_runs(backlog):
        if not backlog.entries():
            raise MamError(
                f"'{record.title}' was not approved, but it was reworded or deleted in "
                f"{backlog.path} during its run. Put the item back, or finish the run with "
                f"`{invocation('resume')} --run {record.run}`. To give it up, commit the checklist."
            )


def _check_items(queue: Queue, choices: Choices) -> None:
    backlog, options = queue.backlog, queue.host.options
    items = backlog.checklist.items
    if not items:
        raise MamError(f"{backlog.path} has no checklist. Write each item as '- [ ] the task'.")
    if choices.only:
        if choices.only > len(items):
            units = counted(len(items), "heading" if choices.by_heading else "item")
            raise MamError(
                f"--only {choices.only} is past the end: {backlog.path} has {units}. "
                "--dry lists the open ones with their numbers."
            )
        backlog.only = items[choices.only - 1].identity
    if options.branch and options.worktree and len(backlog.entries()) > 1:
        raise MamError(
            "With --jobs, --land or --worktree each item gets a branch of its own, so --branch "
            "needs --only. To land the items on a new branch, switch to it first."
        )


def _conclude(queue: Queue, choices: Choices) -> None:
    tally, skipped = queue.tally, queue.passed_over.count
    if tally.total:
        verb = "landed" if queue.host.options.land else "approved"
        empty = sum(result.is_empty for _, result in tally.results)
        message = f"{tally.approved - empty} of {counted(tally.total, 'open item')} {verb}"
        message += f", and {empty} passed with no change." if empty else "."
    elif choices.only:
        message = f"Item {choices.only} is not open."
    elif skipped:
        message = "No item is open."
    else:
        message = "Every item is ticked already."
    if skipped:
        message += f" Skipped: {counted(skipped, 'line')} with a box, named above."
    queue.out.say(message)
    if tally.exit_code:
        queue.out.say(f"Run `{invocation('queue')}` again to resume the others.")
    if choices.jobs and tally.total:
        notifier = Notifier(queue.host.options.notify, queue.host.repository.root, queue.out.warn)
        notifier.send(
            event="queue_ended",
            message=f"{queue.backlog.path}: {message}",
            exit_code=tally.exit_code,
            results=tally.as_json(),
        )
        notifier.finish(None)
