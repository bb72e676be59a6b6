"""Which process is the agent, as Linux names processes and as macOS does."""

import os
import shlex
import signal
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from mam_invoke.agents.catalog import with_user_profiles
from mam_invoke.system import processes
from mam_invoke.transports.tmux.occupant import occupant
from mam_invoke.transports.tmux.server import Pane
from tests.harness.waiting import until

PYTHON = "/Library/Frameworks/Python.framework/Resources/Python.app/Contents/MacOS/Python"
GEMINI = ["node", "node", "/Users/me/.npm/_npx/1a/node_modules/.bin/gemini"]


class Chain:
    """A shell, and under it processes that each started the next: a name, then the arguments."""

    def __init__(self, *commands):
        self._commands = [["zsh", "-zsh"], *commands]

    def family(self, root, descend):
        members = []
        for pid, (name, *arguments) in enumerate(self._commands, root):
            members.append(SimpleNamespace(pid=pid, name=name, arguments=arguments))
            members[-1].is_in_foreground = lambda pid=pid: pid != root
            members[-1].is_stopped = lambda: False
            members[-1].reads_from = lambda tty: True
            if not descend(members[-1]):
                break
        return members


def found_under_a_shell(*commands):
    pane = Pane("s", "%1", 100, False, "/dev/ttys001", "", False, "", "/")
    return occupant(pane, Chain(*commands), with_user_profiles({}), script=False)


@pytest.mark.parametrize(
    "launcher",
    [
        ["node", "npm exec @google/gemini-cli", "", ""],
        ["npm exec @googl", "npm", "exec", "@google/gemini-cli"],
        ["node", "node", "/opt/homebrew/bin/npx", "@google/gemini-cli"],
        ["node", "/usr/bin/node", "/usr/lib/node_modules/npm/bin/npx-cli.js", "@google/gemini-cli"],
        ["Python", PYTHON, "/opt/homebrew/bin/poetry", "run", "gemini"],
        ["login", ""],
    ],
)
def test_an_agent_is_recognised_under_its_launcher(launcher):
    found = found_under_a_shell(launcher, ["sh", "sh", "-c", "gemini"], GEMINI)
    assert (found.process.arguments, found.profile.name) == (GEMINI[1:], "gemini")


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (["Python", PYTHON, "/Users/me/my project/.venv/bin/pytest", "-x"], "pytest"),
        (["python3.12", "python", "-X", "dev", "-m", "pytest"], "pytest"),
        (["node", "node", "--require", "./a.js", "node_modules/.bin/jest"], "jest"),
        (["/usr/bin/vim", "/usr/bin/vim", "notes.txt"], "vim"),
        (["go", "/usr/local/go/bin/go", "test", "./..."], "go"),
        (["Python", PYTHON, "manage.py", "test"], "manage.py"),
        (["node", "node", "--test"], "node"),
    ],
)
def test_a_command_that_a_shell_runs_is_no_agent(command, name):
    assert found_under_a_shell(command) == f"it runs {name}"


def test_a_known_agent_may_have_any_arguments():
    assert found_under_a_shell(["claude", "claude", "test"]).profile.name == "claude"


def test_a_shell_that_runs_pytest_as_a_module_gets_nothing(world):
    world.write("test_slow.py", "import time\nopen('began', 'w').close()\ntime.sleep(600)\n")
    world.session("creator", "bash", "--norc")
    world.register("creator", "creator")
    world.tmux("send-keys", "-t", "=creator:", f"{shlex.quote(sys.executable)} -m pytest", "Enter")
    until((world.repo / "began").exists)
    assert "it runs pytest" in world.loop(code=1).stderr


def test_ps_tells_the_same_as_proc(world, monkeypatch):
    agent = world.agent("creator", wrap="set -m; sleep 600 & {}; echo over")
    root = int(world.tmux("display", "-p", "-t", agent.target, "#{pane_pid}"))

    def in_foreground():
        members = processes.ProcessTree().family(root, lambda process: True)
        assert len(members) == 3
        return [member.pid for member in members if member.is_in_foreground()]

    from_proc = in_foreground()
    monkeypatch.setattr(processes, "HAS_PROC", False)
    assert in_foreground() == from_proc == [agent.logged("ready")[0]["pid"]]
    assert os.getppid() in processes.own_lineage()


@pytest.mark.parametrize("has_proc", [processes.HAS_PROC, False])
def test_a_stopped_or_ended_agent_takes_no_input(world, monkeypatch, has_proc):
    monkeypatch.setattr(processes, "HAS_PROC", has_proc)
    agent = world.agent("creator", wrap="{}; echo over")
    process = processes.find(agent.logged("ready")[0]["pid"])
    assert process.takes_input()
    os.kill(process.pid, signal.SIGSTOP)
    until(process.is_stopped)
    assert not process.takes_input()
    os.kill(process.pid, signal.SIGKILL)
    until(process.has_ended)
    assert not process.takes_input()


@pytest.mark.skipif(sys.platform != "linux", reason="macOS has the start time from ps")
def test_the_start_of_a_process_is_what_released_journals_hold():
    ticks = Path("/proc/self/stat").read_text().rpartition(") ")[2].split()[19]
    assert processes.find(os.getpid()).started == ticks


def test_a_run_needs_no_proc_of_ours(world):
    without = "from mam_invoke import ns\nfrom mam_invoke.system import processes\n"
    world.write("tasks.py", f"{without}processes.HAS_PROC = False\n")
    creator = world.agent(
        "creator", wrap="{}; echo over", build=[[["gate", "go"], ["reply", "Ok"]]]
    )
    loop = world.start_loop()
    creator.wait_for("gate")
    loop.stop()
    world.open_gate("go")
    assert world.resume().result["outcome"] == "approved"
    assert creator.kinds == ["build", "review"]
