"""A user's machine in small: a git repo, a HOME, a private tmux server, and the installed `inv`."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

PATIENCE = 120.0
STAND_IN = [sys.executable, "-I", "-S", "-X", "utf8", str(Path(__file__).with_name("stand_in.py"))]
PANE_SIZE = ("-x", "120", "-y", "40")

Event = dict[str, Any]


class Finished(NamedTuple):
    began: float  # by the clock of the journal and of the stand-in's log
    seconds: float
    memory: int  # peak resident bytes of the command, or of a larger child


def until(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up waiting for {what}")
        time.sleep(0.02)


def times_of(name: str, events: list[Event]) -> list[float]:
    return [event["at"] for event in events if event["event"] == name]


def task(**directions: int) -> str:
    """The text of a task, with directions for the stand-in."""
    words = " ".join(f"{name}={number}" for name, number in directions.items())
    return f"Add to work.txt. [stand-in {words}]"


class Stage:
    def __init__(self, programs: Path, files: int = 100, venv_on_path: bool = True) -> None:
        # The path of a socket must be short.
        self.folder = Path(tempfile.mkdtemp(prefix="mam-bench-", dir="/tmp")).resolve()
        self.repo = self.folder / "repo"
        self.inv = str(programs / "inv")
        # A run copies each virtualenv on PATH.
        others = [each for each in os.get_exec_path() if not Path(each, "../pyvenv.cfg").exists()]
        path = [str(programs), *others] if venv_on_path else others
        self.env = {
            "PATH": os.pathsep.join(path), "HOME": str(self.folder),
            "TMUX_TMPDIR": str(self.folder), "LANG": "C.UTF-8", "TERM": "xterm-256color",
            "SHELL": "/bin/sh", "GIT_CONFIG_NOSYSTEM": "1",
        }  # fmt: skip
        self.tmux = shutil.which("tmux") or "tmux"
        self._roles: dict[str, str] = {}
        self._make_repo(files)

    def __enter__(self) -> "Stage":
        return self

    def __exit__(self, *problem: object) -> None:
        subprocess.run([self.tmux, "kill-server"], env=self.env, capture_output=True)
        shutil.rmtree(self.folder, ignore_errors=True)

    def sh(self, *argv: str, stdin: str = "") -> str:
        done = subprocess.run(
            argv, cwd=self.repo, env=self.env, input=stdin, capture_output=True, text=True
        )
        if done.returncode != 0:
            raise RuntimeError(f"{shlex.join(argv)} failed:\n{done.stdout}{done.stderr}")
        return done.stdout

    def timed(self, *argv: str, cwd: Path | None = None) -> Finished:
        """Run a command that must succeed, with its output in a file."""
        with tempfile.TemporaryFile("w+") as output:
            began, start = time.time(), time.perf_counter()
            process = subprocess.Popen(
                argv, cwd=cwd or self.repo, env=self.env,
                stdin=subprocess.DEVNULL, stdout=output, stderr=output,
            )  # fmt: skip
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
            process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode != 0:
                output.seek(0)
                raise RuntimeError(f"{shlex.join(argv)} failed:\n{output.read()[-4000:]}")
        return Finished(began, seconds, usage.ru_maxrss * 1024)

    def loop_command(self, reviewers: list[str], **directions: int) -> list[str]:
        team = ["--creator", "creator", "--reviewer", ",".join(reviewers)]
        return [self.inv, "loop", "--task", task(**directions), *team]

    def start_team(self, reviewers: int, headless: bool = False) -> list[str]:
        """Start `creator` and that many reviewers, whose names are returned."""
        names = [f"reviewer-{number}" for number in range(1, reviewers + 1)]
        add = self.add_headless if headless else self.start_agents
        add({"creator": "creator", **dict.fromkeys(names, "reviewer")})
        return names

    def start_agents(self, roles: dict[str, str]) -> None:
        for name in roles:
            log = str(self.folder / f"{name}.log")
            self.sh(self.tmux, "-u", "new-session", "-d", "-s", name, *PANE_SIZE, *STAND_IN, log)
        until(lambda: all(self.logged(name, "ready") for name in roles), "the agents to start")
        self._roles.update(roles)
        self.write_registry()

    def add_headless(self, roles: dict[str, str]) -> None:
        """Make each name a profile that runs the stand-in for one turn."""
        commands = {name: [*STAND_IN, str(self.folder / f"{name}.log")] for name in roles}
        profiles = {name: {"headless": shlex.join(words)} for name, words in commands.items()}
        (self.folder / ".invoke.yaml").write_text(json.dumps({"mam": {"profiles": profiles}}))

    def write_registry(self, entries: int = 0) -> None:
        """Register the running agents, below stopped ones that bring it to `entries`."""
        stopped = [(f"old-{n}", "reviewer", "stopped") for n in range(entries - len(self._roles))]
        running = [(name, role, "running") for name, role in self._roles.items()]
        text = "".join(
            f"  - name: {name}\n    role: {role}\n    status: {status}\n    agent: claude\n"
            for name, role, status in stopped + running
        )
        (self.repo / ".mam/agent-sessions.yaml").write_text(f"sessions:\n{text}")

    def logged(self, agent: str, what: str) -> list[float]:
        """The times at which a stand-in logged `what`."""
        log = self.folder / f"{agent}.log"
        rows = log.read_text().split("\n")[:-1] if log.exists() else []
        return [float(row.split()[1]) for row in rows if row.startswith(what)]

    def pid_of(self, agent: str) -> int:
        """The stand-in that last took a prompt under that name."""
        return int((self.folder / f"{agent}.log").read_text().split()[-1])

    def latest_run(self) -> Path | None:
        return max((self.repo / ".mam/runs").glob("[0-9]*"), default=None)

    def copy_latest_run(self, count: int) -> None:
        """As older runs, with the refs of their snapshots."""
        run, store = self.latest_run(), ("git", "--git-dir=.git/mam/store")
        assert run
        refs = self.sh(*store, "for-each-ref", "--format=create %(refname) %(objectname)")
        copies = [run.with_name(f"20200101-000000-{number:04x}") for number in range(count)]
        for copy in copies:
            journal = shutil.copytree(run, copy) / "journal.jsonl"
            journal.write_text(journal.read_text().replace(run.name, copy.name))
        script = "".join(refs.replace(run.name, copy.name) for copy in copies)
        self.sh(*store, "update-ref", "--stdin", stdin=script)

    def journal(self, run: Path | None = None) -> list[Event]:
        """The events of that run, or the latest, so far."""
        run = run or self.latest_run()
        if not run or not (run / "journal.jsonl").exists():
            return []
        return [json.loads(row) for row in (run / "journal.jsonl").read_text().split("\n")[:-1]]

    def undo_work(self) -> None:
        self.sh("git", "checkout", "-q", "work.txt")

    def _make_repo(self, files: int) -> None:
        (self.folder / ".gitconfig").write_text(
            "[user]\nname = Benchmark\nemail = benchmark@example.invalid\n[gc]\nauto = 0\n"
        )
        contents = {
            "tasks.py": "from mam_invoke import ns\n",
            "work.txt": "",
            ".mam/.gitignore": "*",
        }
        for number in range(files - 2):
            name = f"src/package_{number // 1000}/part_{number // 50 % 20}/module_{number}.py"
            contents[name] = f"NUMBER = {number}\n"
        # Git reads a file that is as new as its index at every look. In a real repo few are.
        yesterday = time.time() - 86400
        for name, text in contents.items():
            path = self.repo / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
            os.utime(path, (yesterday, yesterday))
        for command in ("init -q", "add -A", "commit -q -m Start", "gc -q"):
            self.sh("git", *command.split())
