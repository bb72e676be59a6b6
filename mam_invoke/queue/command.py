"""`mam.queue`, from its arguments to its exit code."""

import contextlib
import math
import shlex
import signal
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from mam_invoke.commands import checkouts, news
from mam_invoke.config import coerce
from mam_invoke.config.table import flag_of
from mam_invoke.config.value import Options
from mam_invoke.display.console import Console
from mam_invoke.display.notifier import Notifier
from mam_invoke.display.queue_board import QueueBoard
from mam_invoke.engine.masking import Masking
from mam_invoke.journal import locks
from mam_invoke.journal.result import Result
from mam_invoke.queue import dry_run
from mam_invoke.queue.backlog import Backlog
from mam_invoke.queue.jobs import Host, Jobs
from mam_invoke.queue.notices import Notices
from mam_invoke.queue.receipts import Need
from mam_invoke.queue.scheduler import Scheduler
from mam_invoke.queue.states import ItemState
from mam_invoke.queue.tally import Tally
from mam_invoke.queue.worker import STOP_SIGNALS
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


def work_through(
    host: Host, path: Path, choices: Choices, flags: dict[str, Any]
) -> tuple[list[Result], int]:
    """The results, and the exit code."""
    Masking(host.repository)
    options, out = host.options, Console(host.options.json)
    needs: Need = "landing" if options.land else "commit" if options.commit else "approval"
    backlog = Backlog(host.repository, path, choices.by_heading, needs)
    if options.land and host.repository.top:
        backlog.land_on = host.repository.git.branch()
    jobs = Jobs(host, backlog, flags_for_items(choices, flags), out.warn)
    notices = Notices(backlog, out.warn)
    lock = locks.hold(backlog.lock_name(), f"The checklist {path}", "another queue")
    # Queues for single items may run side by side, since each item has a lock too.
    with contextlib.nullcontext() if host.dry or choices.only else lock:
        _look_first(backlog, notices, choices, host)
        if host.dry:
            dry_run.show(jobs, out)
            return [], 0
        scheduler = Scheduler(jobs, notices, out, choices.jobs, choices.keep_going)
        try:
            if choices.jobs:
                _side_by_side(scheduler, jobs, notices, out)
            else:
                scheduler.work()
        finally:
            tally = Tally(scheduler, jobs.is_past_budget)
            if options.json:
                out.json(tally.as_json())
    message = _closing_words(tally, notices.skipped, choices, options)
    out.say(message)
    if tally.is_out_of_money and options.max_cost:
        limit = f"--max-cost is ${options.max_cost:,.2f}"
        out.say(f"PAUSED: The queue has cost ${backlog.spent():,.2f}, and {limit}.")
        flags = {**flags, "max_cost": 2 * math.ceil(max(options.max_cost, backlog.spent()))}
    if tally.exit_code:
        steps = [*tally.users_steps, _command(backlog.path, choices, flags)]
        out.say("Next: " + "\nThen: ".join(steps))
    if choices.jobs and tally.total:
        notifier = Notifier(options.notify, host.repository.root, out.warn)
        facts = {"exit_code": tally.exit_code, "results": tally.as_json()}
        notifier.send(event="queue_ended", message=f"{backlog.path}: {message}", **facts)
        notifier.finish(None)
    return tally.results, tally.exit_code


def _look_first(backlog: Backlog, notices: Notices, choices: Choices, host: Host) -> None:
    backlog.look()
    notices.look()
    items = backlog.checklist.items
    if not choices.only:
        notices.refuse_if_struck_out()
    if not items:
        raise MamError(f"{backlog.path} has no checklist. Write each item as '- [ ] the task'.")
    if choices.only:
        backlog.only = next((i.identity for i in items if i.number == choices.only), None)
        if not backlog.only:
            units = counted(len(items), "heading" if choices.by_heading else "item")
            raise MamError(
                f"--only {choices.only} is past the end: {backlog.path} has {units}. "
                "--dry lists the open ones with their numbers."
            )
    else:
        notices.tell_of_abandoned_runs(remember=not host.dry)
    has_several = sum(entry.is_open for entry in backlog.entries) > 1
    if has_several and host.options.branch and host.options.worktree:
        raise MamError(
            "With --jobs, --land or --worktree each item gets a branch of its own, so --branch "
            "needs --only. To land the items on a new branch, switch to it first."
        )


def _side_by_side(scheduler: Scheduler, jobs: Jobs, notices: Notices, out: Console) -> None:
    backlog = jobs.backlog
    if any(entry.state is ItemState.NEW for entry in backlog.entries):
        # One message for a fault that every item would meet.
        team = dry_run.rehearse(jobs.first_job, notices.warn)
        news.tell(backlog.repository, news.permissions(team), out.say)
    board = QueueBoard(out, backlog.path.name)
    try:
        with _noting_signals(scheduler.signals):
            scheduler.work(board.show)
    finally:
        board.close(list(scheduler.rows().values()))
    if not scheduler.signals:  # an item that was killed after it landed has left its checkout
        checkouts.remove_strays(backlog.repository, dry=False, warn=notices.warn)


@contextlib.contextmanager
def _noting_signals(noted: list[int]) -> Iterator[None]:
    """A hangup that is ignored, as under nohup, stays so."""
    numbers = [
        each
        for each in STOP_SIGNALS
        if threading.current_thread() is threading.main_thread()
        and (each, signal.getsignal(each)) != (signal.SIGHUP, signal.SIG_IGN)
    ]
    before = [signal.signal(each, lambda number, _: noted.append(number)) for each in numbers]
    try:
        yield
    finally:
        for number, handler in zip(numbers, before, strict=True):
            signal.signal(number, handler)


def _closing_words(tally: Tally, skipped: int, choices: Choices, options: Options) -> str:
    if tally.total:
        message = tally.sentence("landed" if options.land else "approved")
    elif choices.only:
        message = f"Item {choices.only} is not open."
    else:
        message = "No item is open." if skipped else "Every item is ticked already."
    if skipped:
        message += f" Skipped: {counted(skipped, 'line')} with a box, named above."
    return message


def _command(path: Path, choices: Choices, flags: dict[str, Any]) -> str:
    own = {"jobs": choices.jobs, "only": choices.only, "keep_going": choices.keep_going or None}
    words = [str(path), *(("--by", "heading") if choices.by_heading else ())]
    for name, value in {**own, **flags}.items():
        if isinstance(value, bool):
            words.append(flag_of(name if value else f"no_{name}"))
        elif value is not None:
            for each in value if isinstance(value, list | tuple) else [value]:
                words += [flag_of(name), str(each)]
    return f"{invocation('queue')} {shlex.join(words)}"
