"""`mam.demo`."""

import dataclasses
from typing import TYPE_CHECKING

from invoke.context import Context

from mam_invoke.tasks.flags import Switch, Value
from mam_invoke.tasks.phases import run_with_phases
from mam_invoke.tasks.task import console, mam_task

if TYPE_CHECKING:
    from mam_invoke.journal.result import Result


@mam_task(
    Value(
        "pace", "Let the agents take about this long over a turn, such as 2s (default: no time)."
    ),
    Value("report", "Write the run's HTML report to this file."),
    Switch("verbose", "Also print each request and reply."),
    Switch("json", "Print the result."),
)
def demo(
    c: Context,
    pace: str | None = None,
    report: str | None = None,
    verbose: bool | None = None,
    json: bool | None = None,
) -> "Result | None":
    """Show a run with scripted agents. Needs no account."""
    from mam_invoke.commands import news
    from mam_invoke.config import coerce, layers
    from mam_invoke.config.merge import merge
    from mam_invoke.demo import setup
    from mam_invoke.engine.job import Job
    from mam_invoke.engine.signals import signals_interrupt
    from mam_invoke.journal.store import Store
    from mam_invoke.journal.words import Goal
    from mam_invoke.system.naming import script
    from mam_invoke.team.default_roles import example_arguments
    from mam_invoke.team.roles import find_team

    flags = {**setup.OPTIONS, "verbose": verbose, "json": json, "cleanup": True}
    options, out = merge([layers.from_flags(flags)]), console(json)
    seconds = 0.0 if pace in (None, "0") else coerce.seconds(pace, "--pace")
    with signals_interrupt(), setup.stage(seconds) as (project, team):
        out.say("The agents are scripted, with no model. The loop, git and the tests are real.")
        options = dataclasses.replace(options, team=team)
        out.say(f"Task: {options.task}\n")
        stored = Store(project.folder).new()

        def keep_report(result: "Result") -> None:
            if report is not None:
                from mam_invoke.commands.report import save_report
                from mam_invoke.display.report.page import as_html
                from mam_invoke.journal.following import sight

                out.say(f"\nReport: {save_report(as_html(sight(stored)), report)}")

        job = Job(project, options, Goal.LOOP, stored, task_commands=setup.TASK_COMMANDS)
        # What scripted agents may do is no news.
        news.tell(project, news.permissions(find_team(job, [])), lambda text: None)
        result = run_with_phases(c, job, on_result=keep_report)
    out.say("\nThe demo's repo is gone. For real agents, in a repo of yours:")
    out.say(f"  {script()} loop {example_arguments()}")
    return result
