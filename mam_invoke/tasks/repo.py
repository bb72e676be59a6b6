"""The task that sets a repo up."""

from invoke.context import Context

from mam_invoke.tasks.config import repository_of, settings_of, tasks_folder
from mam_invoke.tasks.flags import Switch
from mam_invoke.tasks.task import console, mam_task


@mam_task(Switch("force", "Replace files of the skill and the commands that differ from ours."))
def init(c: Context, force: bool | None = None) -> None:
    """Write tasks.py, invoke.yaml and a skill for agents."""
    from mam_invoke.commands.init import set_up

    root = repository_of(c.config).root
    folder = tasks_folder(c.config) or root
    set_up(root, folder, settings_of(c.config), bool(force), c.config.run.dry, console().say)
