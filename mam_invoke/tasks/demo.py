"""`mam.demo`."""

from typing import TYPE_CHECKING

from invoke.context import Context

from mam_invoke.tasks.base import console, mam_task
from mam_invoke.tasks.flags import Switch
from mam_invoke.tasks.phases import carry_out

if TYPE_CHECKING:
    from mam_invoke.runs.result import Result


@mam_task(
    Switch("verbose", "Also print each request and reply."), Switch("json", "Print the result.")
)
def demo(c: Context, verbose: bool | None = None, json: bool | None = None) -> "Result | None":
    """See the loop at work on a throwaway repo, with scripted agents. Needs no account."""
    from mam_invoke.demo import stage
    from mam_invoke.engine.ending import signals_interrupt
    from mam_invoke.engine.job import Job
    from mam_invoke.options import layers
    from mam_invoke.options.merge import merge
    from mam_invoke.runs.store import Store

    flags = {**stage.OPTIONS, "verbose": verbose, "json": json, "cleanup": True}
    options, out = merge([layers.from_flags(flags)]), console(json)
    with signals_interrupt(), stage.stage() as project:
        out.say("The agents are scripted, with no model. The loop, tmux and git are real.")
        out.say(f"Task: {options.task}\n")
        stored = Store(project.folder).new()
        result = carry_out(
            c, Job(project, options, "loop", stored, task_commands=stage.TASK_COMMANDS)
        )
    out.advise("\nThe demo's repo and tmux server are gone. For real agents: inv mam.up")
    return result
