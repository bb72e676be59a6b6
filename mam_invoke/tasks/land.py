"""The task that lands a run or branches."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from invoke.context import Context

from mam_invoke.config.table import OPTIONS
from mam_invoke.system.errors import MamError
from mam_invoke.tasks.config import repository_of, settings_of
from mam_invoke.tasks.flags import Value, Values, flags_for
from mam_invoke.tasks.phases import normalize, run_with_phases
from mam_invoke.tasks.task import RunExit, mam_task

if TYPE_CHECKING:
    from mam_invoke.commands.land import BranchResult
    from mam_invoke.journal.result import Result

_OPTIONS = ("check", "check_timeout", "check_retries", "setup", "json")


@mam_task(
    Value("run", "The approved run to land (default: the latest)."),
    Values("branch", "Land this branch instead of a run. Repeatable."),
    *(flag for name in _OPTIONS for flag in flags_for(OPTIONS[name])),
)
def land(
    c: Context, run: str | None = None, branch: str | Sequence[str] | None = None, **flags: Any
) -> "Result | list[BranchResult] | None":
    """Bring an approved run or a branch onto the current branch."""
    import dataclasses

    from mam_invoke.commands.land import branch_to_land_on, run_to_land

    if branch and run is not None:
        raise MamError("mam.land takes --run or --branch, not both. Land one after the other.")
    if branch:
        return _land_branches(c, [branch] if isinstance(branch, str) else branch, flags)
    repository = repository_of(c.config)
    state = run_to_land(repository, run)
    onto = branch_to_land_on(repository, state)
    if state.branch:
        flags["land"] = True
    job = normalize(c, goal="resume", run=state.id, **flags)
    return run_with_phases(c, dataclasses.replace(job, land_on=onto))


def _land_branches(c: Context, names: Sequence[str], flags: dict[str, Any]) -> "list[BranchResult]":
    from mam_invoke.commands.land import exit_code, land_branches
    from mam_invoke.tasks.task_checks import task_commands

    options = settings_of(c.config, flags)
    results = land_branches(
        repository_of(c.config), options, task_commands(c.config, options),
        names, bool(c.config.run.dry),
    )  # fmt: skip
    if exit_code(results):
        raise RunExit(None, exit_code(results))
    return results
