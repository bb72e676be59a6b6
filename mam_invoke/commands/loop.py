"""Running a job in the user's terminal, from its first line to its exit code."""

import contextlib
import sys
from collections.abc import Callable
from typing import NamedTuple

from mam_invoke.commands import news, project_tasks
from mam_invoke.display import dry_run
from mam_invoke.display.console import Console
from mam_invoke.display.lines import line
from mam_invoke.display.live import LiveView
from mam_invoke.display.notifier import Notifier
from mam_invoke.display.person import person_at_terminal
from mam_invoke.display.progress import Progress
from mam_invoke.display.summary import summary_lines
from mam_invoke.engine import ending, opening
from mam_invoke.engine.driver import Phases
from mam_invoke.engine.ending import Ending
from mam_invoke.engine.job import Job, Listener, Services
from mam_invoke.engine.masking import Masking
from mam_invoke.engine.run import Run
from mam_invoke.engine.signals import signals_interrupt
from mam_invoke.journal.result import Result
from mam_invoke.journal.state import RunState
from mam_invoke.journal.words import Goal, Place
from mam_invoke.system.text import Say
from mam_invoke.team.roles import find_team
from mam_invoke.transports.headless import process

_BAD_NEWS = ("failed", "interrupted", "uncommitted", "unlanded")
_EDITS_COUNT = (
    "  Edits that you make here during the run count as its own, and get committed. "
    "To keep working meanwhile, use headless agents."
)


class Hooks(NamedTuple):
    """For the queue. `on_end` is called before any cleanup."""

    listener: Listener
    on_end: Callable[[RunState], None]


def run_job(
    job: Job,
    phases: Phases,
    dry: bool,
    on_result: Callable[[Result], None] | None = None,
    hooks: Callable[[Say], Hooks | None] | None = None,
    prints_json: bool = True,
    waits_for_answers: bool = True,
) -> Ending | None:
    """`on_result` is called before any cleanup, while the run can still be resumed."""
    options = job.options
    out = Console(options.json)
    for warning in options.warnings:
        out.warn(warning)
    if dry:
        Masking(job.repository, job.earlier)
        team, _ = opening.validate(job, Services(find_team, process.end, out.warn), [])
        options = team.options
        out.say("\n".join(dry_run.as_lines(options, team.agents)))
        if options.json:
            out.json(dry_run.as_json(options))
        return None

    notifier = Notifier(options.notify, job.repository.root, out.warn)
    view = LiveView(out, job.stored.folder)
    hooked = hooks(out.warn) if hooks else None
    listeners: list[Listener] = [view, Progress(out, job.stored.folder, options.verbose), notifier]
    if hooked:
        listeners.append(hooked.listener)
    person = person_at_terminal(out, view, waits_for_answers)
    services = Services(find_team, process.end, out.warn, listeners, person, say=out.say)
    with (
        signals_interrupt(),
        opening.open_run(job, services) as run,
        contextlib.closing(view),
    ):
        news.tell(job.repository, _standing_facts(run), out.say)
        if not (job.earlier or options.check or job.goal is Goal.PLAN):
            out.say(_no_check(job))
        for remark in run.team_at_start.remarks:
            out.remark(remark)
            run.warn(remark)
        result, exit_code = ending.run_to_end(run, phases)
        unread = list(job.stored.unread_guidance(run.state).values())
        if on_result:
            on_result(result)
        if hooked:
            hooked.on_end(run.state)
        ending.clean_up(run)
    summary = summary_lines(run.state, job.stored, unread)
    out.show([line(""), *summary], sys.stderr if result.outcome in _BAD_NEWS else None)
    if options.json and prints_json:
        out.json(result.as_dict())
    notifier.finish(result)
    return Ending(result, exit_code)


def _no_check(job: Job) -> str:
    tasks = project_tasks.tasks_file(job.repository.tasks_folder or job.repository.root)
    name = project_tasks.test_task(tasks)
    offer = f"For your `{name}` task, add --check task:{name}" if name else "Add one with --check."
    return f"  No check is set, so the loop runs no tests. {offer}"


def _standing_facts(run: Run) -> dict[str, str]:
    facts = news.permissions(run.team_at_start)
    if run.options.commit and run.state.place is Place.FOLDER:
        facts["edits"] = _EDITS_COUNT
    return facts
