"""`loop`, its pre-task, and the phases that it calls."""

import dataclasses
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from invoke.context import Context

from mam_invoke.config.table import FLAGS
from mam_invoke.tasks.config import layers_of, repository_of
from mam_invoke.tasks.flags import Value, Values, flags_for
from mam_invoke.tasks.task import RunExit, mam_task, run_task

if TYPE_CHECKING:
    from mam_invoke.engine.driver import Phases
    from mam_invoke.engine.job import Job
    from mam_invoke.engine.run import Run
    from mam_invoke.journal.result import Result

_EARLIER_RUN = Value("run", "Continue this run. It keeps its options, unless you give others.")
_NOT_FOR_A_REVIEW = (
    *("planner", "plan", "plan_talk", "plan_file", "approve_plan", "baseline", "max_loop"),
    *("commit", "branch", "worktree", "land"),
)


@mam_task(*(flag for option in FLAGS for flag in flags_for(option)))
def normalize(c: Context, task: str | None = None, goal: str = "loop", **flags: Any) -> "Job":
    """Settle flags and config into one validated job."""
    from mam_invoke.commands.job import make_job
    from mam_invoke.tasks.task_checks import task_commands

    job = make_job(repository_of(c.config), layers_of(c.config), goal, {"task": task, **flags})
    return dataclasses.replace(job, task_commands=task_commands(c.config, job.options))


@run_task(pre=[normalize])
def loop(c: Context, job: "Job") -> "Result | None":
    """Have agents build and review a task, until all approve."""
    return run_with_phases(c, job)


@run_task(
    _EARLIER_RUN,
    Value("queue", "Write the plan to this new file, as a checklist."),
    pre=[normalize],
)
def plan(c: Context, work: "Job | Run") -> "Result | None":
    """Have the planner write a plan, and stop there."""
    from mam_invoke.engine import planning

    return _phase(c, work, planning.plan)


@run_task(_EARLIER_RUN, pre=[normalize])
def build(c: Context, work: "Job | Run") -> "Result | None":
    """Have the creator build, run the checks, and stop there."""
    from mam_invoke.engine import building

    return _phase(c, work, building.build)


@run_task(
    _EARLIER_RUN,
    Value("base", "Review the branch against this ref."),
    Value("head", "Review this commit, whatever is checked out or uncommitted."),
    pre=[normalize],
    unlisted=_NOT_FOR_A_REVIEW,
)
def review(c: Context, work: "Job | Run") -> "Result | None":
    """Review your uncommitted changes, a branch, or a run's work."""
    from mam_invoke.engine import reviewing

    return _phase(c, work, reviewing.review)


@run_task(
    Value("run", "The run to continue (default: the latest)."),
    Values("replace", "Give an agent's place to another. Repeatable."),
    Value("say", "Your answer to a blocked run, or one more change for a finished one."),
    Values("dismiss", "Overrule these findings, as F2,F5. Repeatable."),
    pre=[normalize],
    unlisted=("task", "task_file", "branch", "worktree"),  # settled when the run started
)
def resume(c: Context, job: "Job") -> "Result | None":
    """Continue a run, answer its question, or ask for a change."""
    return run_with_phases(c, job)


def phases_in(c: Context) -> "Phases":
    """The engine is handed the very tasks that also run alone."""
    from mam_invoke.engine.driver import Phases

    return Phases(partial(plan, c), partial(build, c), partial(review, c))


def run_with_phases(c: Context, job: "Job", **settings: Any) -> "Result | None":
    from mam_invoke.commands.loop import run_job

    if job.plan_for:
        from mam_invoke.queue import plan as checklist_plan

        job = checklist_plan.as_checklist(job)
        settings["hooks"] = partial(checklist_plan.hooks, job)
    elif job.earlier:  # it may be the run of a queue's item
        from mam_invoke.queue.item_run import by_hand

        job, settings["hooks"] = by_hand(job)
    ending = run_job(job, phases_in(c), dry=bool(c.config.run.dry), **settings)
    if ending and ending.exit_code:
        raise RunExit(None, ending.exit_code, ending.result)
    return ending.result if ending else None


def _phase(c: Context, work: "Job | Run", step: "Callable[[Run], None]") -> "Result | None":
    from mam_invoke.engine.job import Job

    if isinstance(work, Job):
        return run_with_phases(c, work)
    step(work)
    return None
