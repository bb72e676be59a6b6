"""What the queue needs from the task that starts it."""

from collections.abc import Callable
from typing import NamedTuple

from mam_invoke.config.value import Options
from mam_invoke.engine.driver import Phases
from mam_invoke.engine.job import Job
from mam_invoke.git.repository import Repository


class Host(NamedTuple):
    repository: Repository
    options: Options  # the queue's flags over the config, with no task
    make_job: Callable[..., Job]  # takes a task, and flags as keywords
    phases: Phases
    dry: bool
