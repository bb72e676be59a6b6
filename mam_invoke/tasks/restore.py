"""The task that brings a snapshot back."""

from invoke.context import Context

from mam_invoke.system.errors import MamError
from mam_invoke.tasks.config import repository_of, settings_of
from mam_invoke.tasks.flags import Switch, Value, Values
from mam_invoke.tasks.task import console, mam_task


@mam_task(
    Value("run", "The run whose snapshot it is (default: the latest)."),
    Value("to", "start, a round (2 or round-2), or undo-N. Without it, list them."),
    Values("path", "Bring back only this file or folder. Repeatable."),
    Switch("merge", "With --to start: bring back only your own work, and keep the run's changes."),
)
def restore(
    c: Context,
    run: str | None = None,
    to: str | int | None = None,
    path: str | list[str] | None = None,
    merge: bool | None = None,
) -> None:
    """Bring files back from a run's start or one of its rounds."""
    from mam_invoke.commands.restore import Restorer

    out, dry = console(), bool(c.config.run.dry)
    paths = [path] if isinstance(path, str) else list(path or ())
    if to is None and (paths or merge):
        raise MamError("Say which snapshot that comes from, as in --to start.")
    repository, ignore = repository_of(c.config), settings_of(c.config).ignore
    restorer = Restorer(repository, run, ignore, out.warn)
    if to is None:
        restorer.list_snapshots(out.say)
    else:
        restorer.restore(str(to), dry, out.say, paths, bool(merge))
