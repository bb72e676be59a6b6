"""`mam.queue --dry`: the open items, and what their runs would refuse."""

from typing import Any

from mam_invoke.display import dry_run
from mam_invoke.display.console import Console
from mam_invoke.engine import opening
from mam_invoke.engine.job import Job, Services, Team
from mam_invoke.queue.checklist import Checklist, Item
from mam_invoke.queue.jobs import Jobs
from mam_invoke.system.text import Say, printable
from mam_invoke.team.default_roles import with_team_roles
from mam_invoke.team.roles import find_team
from mam_invoke.transports.headless import process


def show(jobs: Jobs, out: Console) -> None:
    options, backlog = jobs.host.options, jobs.backlog
    entries = [entry for entry in backlog.entries if entry.is_open]
    for item, *_ in entries:
        out.say(f"Would do: {item.title} (item {item.number})")
    if not entries:
        out.say("No item is open.")
    shown: dict[str, Any] = {}
    # With no creator it only lists, which a CI job can do before any agent is installed.
    if entries and with_team_roles(options).creator:
        shown = dry_run.as_json(rehearse(jobs.job_for(entries[0]), out.warn).options)
    if options.json:
        out.json({**shown, "items": _as_json(backlog.checklist, [entry.item for entry in entries])})


def _as_json(checklist: Checklist, items: list[Item]) -> list[dict[str, Any]]:
    starts = dict.fromkeys(item.section.start for item in checklist.items)
    stages = {start: number for number, start in enumerate(starts, 1)}
    return [
        {
            "item": item.number,
            "title": item.title,
            "line": item.line,
            "heading": printable(item.section.title) or None,
            "stage": stages[item.section.start],
        }
        for item in items
    ]


def rehearse(job: Job, warn: Say) -> Team:
    """Refuse what the job's run would refuse, and change nothing."""
    for warning in job.options.warnings:
        warn(warning)
    return opening.validate(job, Services(find_team, process.end, warn), [])[0]
