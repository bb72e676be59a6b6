"""Looking at runs and steering them, from another terminal."""

from typing import Any

from invoke.context import Context

from mam_invoke.tasks.config import repository_of, settings_of
from mam_invoke.tasks.flags import Switch, Value
from mam_invoke.tasks.task import mam_task

_RUN = Value("run", "The run's id, or its start or end (default: the live one, else the latest).")
_JSON = Switch("json", "Print JSON, and nothing else, on stdout.")


@mam_task(
    _JSON,
    Value("limit", "Only the newest N runs (default: all, but 20 in a list on a terminal)."),
    Switch("stats", "Show what each reviewer found, and what each agent cost."),
    Switch("prune", "Delete old finished runs, with their snapshots."),
    Value("keep", "With --prune: keep the newest N (default 10; with --older-than, 0)."),
    Value("older_than", "With --prune: only runs that ended this many days ago."),
)
def runs(c: Context, **flags: Any) -> None:
    """List the runs, compare their agents, or delete old ones."""
    from mam_invoke.commands import runs

    runs.runs(repository_of(c.config), bool(c.config.run.dry), **flags)


@mam_task(_RUN, Switch("follow", "Keep showing it until it ends."), _JSON)
def status(c: Context, **flags: Any) -> None:
    """Show where a run stands."""
    from mam_invoke.commands import status

    status.status(repository_of(c.config), **flags)


@mam_task(
    Value("text", "Your guidance, in quotes; - reads stdin. Also --text=TEXT.", positional=True),
    _RUN,
)
def say(c: Context, text: str, run: str | None = None) -> None:
    """Add your guidance to every later request of a run."""
    from mam_invoke.commands import say

    say.say(repository_of(c.config), text, run)


@mam_task(Value("run", "Show this run's team (default: the live run's, else all that run)."))
def watch(c: Context, run: str | None = None) -> None:
    """Show what all the agents are doing, in one window."""
    from mam_invoke.commands import watch

    watch.watch(repository_of(c.config), settings_of(c.config), run)


@mam_task(
    _RUN,
    Value("format", "html (default), md for a pull request, or the findings as sarif or quickfix."),
    Value("base", "For a pull request: describe all runs whose commits are in REF..HEAD."),
    Value("out", "The file; - is stdout (default: html in the run's folder, others on stdout)."),
)
def report(c: Context, **flags: Any) -> None:
    """Write a report of a run, or export its findings."""
    from mam_invoke.commands import report

    report.report(repository_of(c.config), **flags)


@mam_task(
    _RUN,
    Value("round", "The change as it stood after this round (default: as it is now)."),
    Switch("stat", "Only list the files, with the size of each change."),
)
def diff(c: Context, **flags: Any) -> None:
    """Show a run's change, as a patch that `git apply` takes."""
    from mam_invoke.commands import diff

    diff.diff(repository_of(c.config), **flags)


@mam_task(Value("run", "The run's id, or its start or end."))
def discard(c: Context, run: str | None = None) -> None:
    """Give a run up, and delete its checkout and its branch."""
    from mam_invoke.commands import discard

    discard.discard(repository_of(c.config), run, bool(c.config.run.dry))
