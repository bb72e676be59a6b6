"""The demo's throwaway repo, and its agents: on a tmux server of their own, or else headless."""

import contextlib
import os
import shlex
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from mam_invoke.agents import registry_edit
from mam_invoke.agents.catalog import with_user_profiles
from mam_invoke.config.value import Member
from mam_invoke.git import repository
from mam_invoke.git.command import Git
from mam_invoke.git.repository import Repository
from mam_invoke.system import programs
from mam_invoke.system.errors import MamError
from mam_invoke.transports.tmux import control
from mam_invoke.transports.tmux.server import Tmux
from mam_invoke.transports.tmux.sessions import SessionFinder

TEAM = {"architect": "planner", "builder": "creator", "tester": "reviewer", "skeptic": "reviewer"}
OPTIONS: dict[str, Any] = {
    "task": "Add median() to stats.py",
    "planner": "architect",
    "creator": "builder",
    "reviewer": ["tester", "skeptic"],
    "check": ["task:test"],
}
TASK_COMMANDS = {"task:test": shlex.join([sys.executable, "-B", "-m", "unittest", "-q"])}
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
    team: tuple[Member, ...]  # empty when the agents are sessions


@contextlib.contextmanager
def stage(pace: float = 0.0) -> Iterator[Stage]:
    """With a `pace`, the agents take about that many seconds over a turn."""
    programs.locate("git")
    agent = (sys.executable, "-I", str(Path(__file__).with_name("agent.py")), str(pace))
    # Under /tmp, since the path of a socket must be short.
    with tempfile.TemporaryDirectory(prefix="mam-demo-", dir="/tmp") as folder:
        repo, socket = Path(folder, "stats").resolve(), os.path.join(folder, "tmux")
        _make_repo(repo)
        found = repository.find(repo)
        if not shutil.which("tmux"):
            team = (Member(name, role, command=agent, headless=True) for name, role in TEAM.items())
            yield Stage(found, tuple(team))
            return
        with programs.at_our_death('exec "$@"', *Tmux(socket).argv, "kill-server"):
            _start_sessions(found, socket, agent)
            yield Stage(found, ())


def _make_repo(repo: Path) -> None:
    repo.mkdir()
    for name, text in _FILES.items():
        (repo / name).write_text(text)
    git = Git(repo)
    git("init", "--quiet")
    git("add", "--force", *_FILES)
    identity = ("-c", "user.name=Demo", "-c", "user.email=demo@example.invalid")
    git(*identity, "commit", "--quiet", "--no-gpg-sign", "--message=Add mean()")


def _start_sessions(found: Repository, socket: str, agent: tuple[str, ...]) -> None:
    start = ("new-session", "-d", "-c", str(found.root), "-x", "200")
    commands = [word for name in TEAM for word in (*start, "-s", name, *agent, ";")][:-1]
    if problem := control.attempt(Tmux(socket), "-f", os.devnull, *commands):
        raise MamError(f"tmux could not start the demo's agents: {problem}")
    found.make_folder()
    entries = {name: {"role": role, "socket": socket} for name, role in TEAM.items()}
    registry_edit.update(found.registry, entries)
    deadline = time.monotonic() + 20
    while time.monotonic() < deadline:
        finder = SessionFinder(found.registry, with_user_profiles({}))
        if all(
            finder.runs(entry) and finder.panes(entry)[0].cwd for entry in finder.entries.values()
        ):
            return
        time.sleep(0.01)
