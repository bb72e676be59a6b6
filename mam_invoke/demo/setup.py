"""The demo's throwaway repo, and its headless agents."""

import contextlib
import os
import shlex
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

from mam_invoke.checkouts.dependencies import is_venv
from mam_invoke.config.value import Member
from mam_invoke.git import repository
from mam_invoke.git.command import Git
from mam_invoke.git.repository import Repository
from mam_invoke.system import programs

TEAM = {"architect": "planner", "builder": "creator", "tester": "reviewer", "skeptic": "reviewer"}
OPTIONS: dict[str, Any] = {
    "task": "Add median() to stats.py",
    "planner": "architect",
    "creator": "builder",
    "reviewer": ["tester", "skeptic"],
    "check": ["python -m unittest"],
}
TASK_COMMANDS = {"python -m unittest": shlex.join([sys.executable, "-B", "-m", "unittest", "-q"])}
_FILES = {
    "stats.py": '''"""Small statistics."""


def mean(values):
    """The arithmetic mean."""
    return sum(values) / len(values)
''',
    "test_stats.py": """import unittest

import stats


class StatsTest(unittest.TestCase):
    def test_mean(self):
        self.assertEqual(stats.mean([1, 2, 3]), 2)
""",
}


class Stage(NamedTuple):
    repository: Repository
    team: tuple[Member, ...]


@contextlib.contextmanager
def stage(pace: float = 0.0) -> Iterator[Stage]:
    """With a `pace`, the agents take about that many seconds over a turn."""
    programs.locate("git")
    agent = (sys.executable, "-I", str(Path(__file__).with_name("agent.py")), str(pace))
    with tempfile.TemporaryDirectory(prefix="mam-demo-") as folder, mock.patch.dict(os.environ):
        _keep_checkouts_small(folder)
        repo = Path(folder, "stats").resolve()
        _make_repo(repo)
        team = (Member(name, role, command=agent, headless=True) for name, role in TEAM.items())
        yield Stage(repository.find(repo), tuple(team))


def _keep_checkouts_small(folder: str) -> None:
    """They go with the demo's folder, and get no copy of the user's virtualenv."""
    entries = [entry for entry in os.get_exec_path() if not is_venv(Path(entry).parent)]
    os.environ.update(XDG_STATE_HOME=folder, PATH=os.pathsep.join(entries))
    for name in ("VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT"):
        os.environ.pop(name, None)


def _make_repo(repo: Path) -> None:
    repo.mkdir()
    for name, text in _FILES.items():
        (repo / name).write_text(text)
    git = Git(repo)
    git("init", "--quiet")
    git("add", "--force", *_FILES)
    identity = ("-c", "user.name=Demo", "-c", "user.email=demo@example.invalid")
    git(*identity, "commit", "--quiet", "--no-gpg-sign", "--message=Add mean()")
