"""The collections that users mount."""

from typing import Any

from invoke.collection import Collection

from mam_invoke.config.table import OPTIONS
from mam_invoke.tasks import demo, land, phases, queue, repo, restore, team, viewing

GROUPS = {
    "Set up": (demo.demo, repo.init, team.doctor),
    "Start work": (phases.loop, queue.queue, phases.review, phases.plan, phases.build),
    "During a run": (viewing.status, viewing.watch, viewing.say, team.stop),
    "After a run": (
        *(phases.resume, viewing.diff, viewing.report, land.land),
        *(restore.restore, viewing.discard, viewing.runs),
    ),
    "Agents": (team.up, team.down, team.adopt, team.agents, team.attach),
}
TASKS = tuple(task for tasks in GROUPS.values() for task in tasks if task is not phases.loop)
_DEFAULTS = {name: option.default for name, option in OPTIONS.items()}


class MamCollection(Collection):
    """Its config lists every option under `mam`, but hands Invoke only what a user changed.

    Invoke crashes when it merges an empty `mam:` section into a mapping of defaults.
    """

    def configuration(self, taskpath: str | None = None) -> dict[str, Any]:
        given = super().configuration(taskpath)
        return given if taskpath else {**given, "mam": {**_DEFAULTS, **given.get("mam", {})}}

    def task_with_config(self, name: str | None) -> tuple[str, dict[str, Any]]:
        task, config = super().task_with_config(name)
        section = config.pop("mam", {}).items()
        changed = {key: value for key, value in section if _DEFAULTS.get(key, ...) != value}
        return task, {**config, "mam": changed} if changed else config


def mount(collection: Collection) -> Collection:
    """Add `loop` and the `mam.` tasks to your own collection, and return it."""
    ours = MamCollection("mam", *TASKS)
    ours.__doc__ = "Plan, build and review with coding agents."
    collection.add_task(phases.loop)
    collection.add_collection(ours)
    return collection


def everything() -> Collection:
    return mount(MamCollection())
