"""The task that works through a checklist."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from invoke.context import Context

from mam_invoke.tasks import phases
from mam_invoke.tasks.config import repository_of, settings_of
from mam_invoke.tasks.flags import Switch, Value
from mam_invoke.tasks.task import RunExit, mam_task

if TYPE_CHECKING:
    from mam_invoke.journal.result import Result
    from mam_invoke.queue.jobs import Host

_FOR_ONE_TASK = ("task", "task_file", "plan_file")


@mam_task(
    Value("file", "A Markdown checklist.", positional=True),
    Switch("keep_going", "Go on after an item that is not approved."),
    Value("jobs", "Work on this many items at once. Implies --land."),
    Value("by", "Run one loop for each heading, not for each box."),
    Value("only", "Do only the item with this number, counted from 1."),
    *(flag for flag in phases.normalize.flags if flag.name not in _FOR_ONE_TASK),
)
def queue(
    c: Context,
    file: str,
    keep_going: bool | None = None,
    jobs: int | str | None = None,
    by: str | None = None,
    only: int | str | None = None,
    **flags: Any,
) -> "list[Result]":
    """Run a loop for each open item of a Markdown checklist."""
    from mam_invoke.queue import command

    choices = command.read_choices(keep_going, jobs, by, only)
    host = _host(c, command.flags_for_items(choices, flags))
    results, exit_code = command.work_through(host, Path(file).expanduser(), choices, flags)
    if exit_code:
        unapproved = (result for result in results if result.outcome != "approved")
        raise RunExit(None, exit_code, next(unapproved, None))
    return results


def _host(c: Context, flags: dict[str, Any]) -> "Host":
    from mam_invoke.queue.jobs import Host

    return Host(
        options=settings_of(c.config, flags),
        repository=repository_of(c.config),
        make_job=partial(phases.normalize, c),
        phases=phases.phases_in(c),
        dry=bool(c.config.run.dry),
    )
