"""A user's machine in small: a git repo, a HOME, a private tmux server, and the real `inv`."""

import contextlib
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import yaml

from tests.harness import forks, small_venv
from tests.harness.waiting import PATIENCE, until

BIN = Path(sys.executable).parent
FAKE_AGENT = [
    sys.executable,
    "-S",
    "-E",
    "-X",
    "utf8",
    str(Path(__file__).with_name("fake_agent.py")),
]
# Reads the status line of the fake agent's "screen" style.
FAKE_PROFILE = {
    "idle": r"^\[idle\]",
    "busy": r"^\[busy\]",
    "limit": r"^\[limit\]",
    "retrying": r"^\[retrying\]",
    "dialog": r"1\. Yes",
    "clear": "/clear",
}
PASS, FAIL = "[VERDICT: PASS]", "[VERDICT: FAIL]"


def failing(*findings):
    return "".join(f"[FINDING] {finding}\n\n" for finding in findings) + FAIL


class Command:
    """A running `inv` or `mam`."""

    def __init__(self, argv, folder, cwd, env, stdin, start=subprocess.Popen):
        self._out, self._err = folder / "stdout", folder / "stderr"
        folder.mkdir()
        (folder / "stdin").write_bytes(stdin)
        with (
            self._out.open("w") as out,
            self._err.open("w") as err,
            (folder / "stdin").open() as feed,
        ):
            self.process = start(argv, cwd=cwd, env=env, stdin=feed, stdout=out, stderr=err)

    @property
    def stdout(self):
        return self._out.read_bytes().decode("utf-8", "replace")

    @property
    def stderr(self):
        return self._err.read_bytes().decode("utf-8", "replace")

    @property
    def output(self):
        return self.stdout + self.stderr

    @property
    def result(self):
        return json.loads(self.stdout)

    def wait_for(self, text):
        until(lambda: text in self.output or self.process.poll() is not None, lambda: self.output)
        assert text in self.output, self.output

    def finish(self, code=0):
        """Wait for the exit code, or for any with None. No run may end in a traceback."""
        until(lambda: self.process.poll() is not None, lambda: self.output)
        assert "Traceback (most recent" not in self.stderr, self.stderr
        assert code in (None, self.process.returncode), (self.process.returncode, self.output)
        return self

    def stop(self, number=signal.SIGKILL, code=None):
        self.process.send_signal(number)
        return self.finish(code)


class FakeAgent:
    def __init__(self, world, name, log):
        self.world, self.name, self._log = world, name, log
        self.target = f"={name}:"

    def logged(self, what):
        lines = self._log.read_text().split("\n")[:-1] if self._log.exists() else []
        return [entry for entry in map(json.loads, lines) if entry["what"] == what]

    def wait_for(self, what, count=1):
        until(lambda: len(self.logged(what)) >= count, lambda: f"{what}:\n{self.screen}")
        return self.logged(what)[count - 1]

    @property
    def lines(self):
        return [entry["text"] for entry in self.logged("line")]

    @property
    def kinds(self):
        return [turn["kind"] for turn in self.logged("turn")]

    def requests(self, kind):
        return [turn["request"] for turn in self.logged("turn") if turn["kind"] == kind]

    @property
    def screen(self):
        return self.world.tmux("capture-pane", "-p", "-J", "-t", self.target, check=False)

    def press(self, *keys):
        self.world.tmux("send-keys", "-t", self.target, *keys)

    def type_draft(self, text):
        self.press("-l", text)
        self.wait_to_show(text)

    def wait_to_show(self, text):
        until(lambda: text in self.screen, lambda: f"{text} in:\n{self.screen}")

    def kill(self):
        os.kill(self.logged("ready")[-1]["pid"], signal.SIGKILL)

    def end_all(self):
        """End those of a headless agent's processes that are still at work."""
        for entry in self.logged("ready"):
            with contextlib.suppress(psutil.Error, OSError):
                if str(self._log.with_suffix(".json")) in psutil.Process(entry["pid"]).cmdline():
                    os.killpg(entry["pid"], signal.SIGKILL)


class World:
    def __init__(self, folder, repo_name="repo", git=True, forked=False, headless=False):
        """With `forked`, `inv` and `mam` start with the product loaded: see `forks`."""
        self.forked, self.headless = forked, headless
        self.folder = Path(folder).resolve()
        self.repo, self.home, self.gates = (self.folder / n for n in (repo_name, "home", "gates"))
        for each in (self.repo, self.home, self.gates):
            each.mkdir()
        # The path of a socket must be short.
        self._sockets = tempfile.mkdtemp(prefix="mam-test-", dir="/tmp")
        self.socket = f"{os.path.realpath(self._sockets)}/tmux-{os.getuid()}/default"
        self.env = {
            "PATH": small_venv.search_path(), "HOME": str(self.home), "LANG": "C.UTF-8",
            "TMUX_TMPDIR": self._sockets, "SHELL": "/bin/sh", "TERM": "xterm-256color",
            "GIT_CONFIG_NOSYSTEM": "1", "TMPDIR": tempfile.gettempdir(),
        }  # fmt: skip
        self.sessions, self._commands, self._agents = [], [], 0
        (self.home / ".gitconfig").write_text(
            "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n"
            "[maintenance]\nauto = false\n"  # two more processes for each commit
        )
        # A server that is exiting refuses the next session.
        (self.home / ".tmux.conf").write_text("set -s exit-empty off\n")
        self.write("tasks.py", "from mam_invoke import ns\n")
        self.write("app.py", "print('hello')\n")
        self.profiles, self._headless = {}, {}
        self.add_profile("fake", **FAKE_PROFILE)
        if git:
            self.git("init", "-q")
            self.commit()

    def close(self):
        for command in self._commands:
            command.process.kill()
            command.process.wait()
        for agent in self._headless.values():
            agent.end_all()
        if os.path.exists(self.socket) and shutil.which("tmux", path=self.env["PATH"]):
            self.tmux("kill-server", check=False)
        shutil.rmtree(self._sockets, ignore_errors=True)

    def sh(self, *argv, check=True, cwd=None):
        done = subprocess.run(
            argv, cwd=cwd or self.repo, env=self.env, capture_output=True, timeout=PATIENCE,
            stdin=subprocess.DEVNULL, encoding="utf-8", errors="replace",
        )  # fmt: skip
        assert not check or done.returncode == 0, (argv, done.stdout, done.stderr)
        return done.stdout.rstrip("\n")

    def git(self, *args, **settings):
        return self.sh("git", *args, **settings)

    def tmux(self, *args, **settings):
        return self.sh("tmux", "-u", *args, **settings)

    def commit(self, message="Commit"):
        self.git("add", "-A")
        self.git("commit", "-q", "-m", message)

    def write(self, name, content, executable=False):
        path = self.repo / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        if executable:
            path.chmod(0o755)
        return path

    def read(self, name):
        return (self.repo / name).read_bytes().decode()

    def configure(self, **options):
        self.write("invoke.yaml", yaml.dump({"mam": options}, allow_unicode=True))

    def add_profile(self, name, **fields):
        self.profiles[name] = fields
        (self.home / ".invoke.yaml").write_text(yaml.dump({"mam": {"profiles": self.profiles}}))

    def register(self, name, role, **fields):
        self.sessions = [entry for entry in self.sessions if entry["name"] != name]
        self.sessions.append({"name": name, "role": role, "status": "running", **fields})
        self.write(".mam/.gitignore", "*\n")
        self.write(".mam/agent-sessions.yaml", yaml.dump({"sessions": self.sessions}))

    def session(self, name, *command, cwd=None, size=(100, 30)):
        place = ("-x", str(size[0]), "-y", str(size[1]))
        self.tmux("new-session", "-d", "-s", name, *place, *command, cwd=cwd)

    def script(self, name, style="line", first=(), deaf_for=0, on_enter=None, **script):
        """A fake agent that is not started yet, and the command that starts it."""
        self._agents += 1
        log, spec = (self.folder / f"agent-{self._agents}.{kind}" for kind in ("log", "json"))
        settings = {"style": style, "first": first, "deaf_for": deaf_for, "on_enter": on_enter}
        settings["by_round"] = script.pop("by_round", False)
        spec.write_text(
            json.dumps({"log": str(log), "gates": str(self.gates), "script": script, **settings})
        )
        return FakeAgent(self, name, log), [*FAKE_AGENT, str(spec)]

    def agent(self, name, role=None, known=False, wrap="exec {}", cwd=None, size=(100, 30), **spec):
        """Start and register a fake agent in tmux. With `known`, a profile can tell its state.

        In a headless world it is a `headless_agent`, unless it is given more than a script,
        such as a role in the registry.
        """
        is_plain = (role, known, wrap, cwd, size) == (None, False, "exec {}", None, (100, 30))
        if self.headless and is_plain and not spec.keys() & {"style", "first"}:
            return self.headless_agent(name, **spec)
        agent, command = self.script(name, **({"style": "screen"} if known else {}) | spec)
        self.session(name, wrap.format(shlex.join(command)), cwd=cwd, size=size)
        self.register(name, role or name, **({"agent": "fake"} if known else {}))
        agent.wait_for("ready")
        return agent

    def headless_agent(self, name, **script):
        """A fake agent that the loop starts for each turn. `name` is a profile of the user's."""
        agent, command = self.script(name, style="headless", **script)
        self.add_profile(name, headless=shlex.join(command))
        self._headless[name] = agent
        return agent

    def open_gate(self, name):
        (self.gates / name).touch()

    def start(self, *args, program="inv", cwd=None, env=None, stdin=b""):
        folder = self.folder / f"command-{len(self._commands)}"
        environment = {**self.env, **(env or {})}
        is_ours = program in ("inv", "mam")
        argv = [str(BIN / program) if is_ours else program, *map(str, args)]
        is_forked = self.forked and is_ours and forks.can_have(environment)
        start = forks.Fork if is_forked else subprocess.Popen
        self._commands.append(Command(argv, folder, cwd or self.repo, environment, stdin, start))
        return self._commands[-1]

    def inv(self, *args, code=0, **settings):
        return self.start(*args, **settings).finish(code)

    def start_loop(self, *args, task="Do the work", **settings):
        """`inv loop --json` with the agent `creator`, and `reviewer` if there is one."""
        has_reviewer = "reviewer" in [*(entry["name"] for entry in self.sessions), *self._headless]
        team = ["--creator", "creator", *(["--reviewer", "reviewer"] if has_reviewer else [])]
        return self.start("loop", "--json", *team, "--task", task, *args, **settings)

    def loop(self, *args, code=0, **settings):
        return self.start_loop(*args, **settings).finish(code)

    def resume(self, *args, code=0, **settings):
        return self.inv("mam.resume", "--json", *args, code=code, **settings)

    @property
    def runs(self):
        return sorted((self.repo / ".mam/runs").glob("2*"))

    @property
    def checkouts(self):
        """The top of each checkout of which anything is left."""
        homes = sorted(self.home.glob(".local/state/mam/checkouts/*"))
        return [home / self.repo.name for home in homes]

    def events(self, name=None):
        """The latest run's journal, as far as it is written."""
        journals = sorted((self.repo / ".mam/runs").glob("2*/journal.jsonl"))
        lines = journals[-1].read_text().split("\n")[:-1] if journals else []
        return [event for event in map(json.loads, lines) if name in (None, event["event"])]

    def wait_for_event(self, name, count=1):
        until(lambda: len(self.events(name)) >= count, lambda: f"{name} in {self.events()}")
        return self.events(name)[count - 1]
