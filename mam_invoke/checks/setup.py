"""Running the --setup commands in a checkout that the loop has made."""

import re
import shutil
import sys
from functools import partial
from pathlib import Path

from mam_invoke.checkouts.checkouts import Recipe
from mam_invoke.checks.command import TASK_PREFIX, run_check
from mam_invoke.config.value import Options
from mam_invoke.git.checkout import Checkout
from mam_invoke.git.folders import run_of
from mam_invoke.system.errors import MamError
from mam_invoke.system.text import Say, one_line

_MAKES_VENV = re.compile(r"(\buv\s+|-m\s*|\bmake\s+\.?)venv\b|\bvirtualenv\b")


class SetupFailed(MamError):
    """Its text holds the command's output."""


def recipe_of(
    options: Options, tasks_folder: Path | None, warn: Say, say: Say = lambda text: None
) -> Recipe:
    runs_tasks = any(check.startswith(TASK_PREFIX) for check in options.check)
    return Recipe(
        tasks_folder,
        partial(_run_setup, options, say) if options.setup else None,
        warn,
        setup_makes_venv=any(map(_MAKES_VENV.search, options.setup)),
        ignore=options.ignore,
        tasks_python=invoke_python() if runs_tasks else None,
    )


def invoke_python() -> str | None:
    """None for the `invoke` on PATH: a `mam` installed apart lacks the project's packages."""
    return None if "mam_invoke.cli" in sys.modules and shutil.which("invoke") else sys.executable


def _run_setup(options: Options, say: Say, checkout: Checkout) -> None:
    for command in options.setup:
        log = checkout.folder / "setup.log"
        say(f"Setting up {run_of(checkout.tree)}: {one_line(command, 200)}")
        result = run_check(command, checkout, log, options.check_timeout)
        if not result.passed:
            raise SetupFailed(
                f"The setup command `{one_line(command, 200)}` {result.status} in a new checkout. "
                f"Fix it, then try again. Its output:\n{result.excerpt}"
            )
