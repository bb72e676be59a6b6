"""`task:NAME` checks: from a task of the project to the command line that runs it."""

import os
import shlex

from invoke.config import Config

from mam_invoke.checkouts.environment import TASKS, TASKS_PYTHON
from mam_invoke.checks.command import TASK_PREFIX
from mam_invoke.checks.setup import invoke_python
from mam_invoke.config.value import Options
from mam_invoke.system import programs
from mam_invoke.system.errors import MamError, did_you_mean
from mam_invoke.tasks.config import repository_of, tasks_folder

# A checkout of ours sets the variable when it has a copy of the user's edited tasks.
_UNCOMMITTED_TASKS = f'${{{TASKS}:+--collection "${TASKS}"}}'


def task_commands(config: Config, options: Options) -> dict[str, str]:
    """The command line of each `task:NAME` check, once Invoke has confirmed the name."""
    commands, python = {}, invoke_python()
    here = [python, "-m", "invoke"] if python else ["invoke"]
    # A checkout of ours sets the variable to its copy of that Python.
    there = f'python={shlex.quote(python)}; "${{{TASKS_PYTHON}:-$python}}" -m ' if python else ""
    for check in (check for check in options.check if check.startswith(TASK_PREFIX)):
        try:
            words = shlex.split(check.removeprefix(TASK_PREFIX))
        except ValueError as error:
            raise MamError(f"The check '{check}' cannot be split ({error}). Fix it.") from None
        invoke = [*here, "--search-root", str(tasks_folder(config) or ".")]
        if not words or words[0].startswith("-"):
            raise MamError(f"The check '{check}' names no task. Write task:NAME.")
        if (asked := programs.run([*invoke, f"--help={words[0]}"], timeout=120)).status != 0:
            names = programs.run([*invoke, "--complete"], timeout=120).text.split()
            names = [name for name in names if name != "loop" and "mam." not in name]
            hint = did_you_mean(words[0], names) if names else f"Invoke says: {asked.complaint}"
            raise MamError(f"The check '{check}' names no task of this project. {hint}")
        program = f"{there}invoke --search-root {_search_root(config)}"
        commands[check] = f"{program} {_UNCOMMITTED_TASKS} {shlex.join(words)}"
    return commands


def _search_root(config: Config) -> str:
    """Relative to the work folder, so that each checkout runs its own copy of the tasks."""
    repository = repository_of(config)
    folder = repository.tasks_folder
    if not folder:
        return '"$PWD"'
    if not folder.is_relative_to(repository.checkout.tree):
        return shlex.quote(str(folder))
    relative = os.path.relpath(folder, repository.root)
    return f'"$(cd ./{shlex.quote(relative)} && pwd)"'
