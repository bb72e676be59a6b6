"""A turn of AWS's CLI Agent Orchestrator, over its HTTP API, on a live terminal.

CAO edits the settings of Claude Code and starts whatever `claude` it finds. So it runs where
loopback is the only network, with a HOME of its own, and a PATH that holds only the stand-in and
a few tools. This module is also the program that runs in there: for each line on its stdin it
makes one turn, and prints the seconds.
"""

import contextlib
import json
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from benchmarks.bare_request import BareRequest
from benchmarks.install import ROOT
from benchmarks.stage import PATIENCE, STAND_IN, until
from tests.real_agents.namespace import offline, require_offline

_ADDRESS = ("127.0.0.1", 9889)
_TOOLS = ("bash", "cat", "env", "grep", "sed", "sh", "tmux")


@contextlib.contextmanager
def turns(programs: Path) -> Iterator[Callable[[], float]]:
    """Start CAO, and give a function that times one turn."""
    with tempfile.TemporaryDirectory(prefix="mam-cao-", dir="/tmp") as home:
        argv = offline(sys.executable, "-m", __name__, programs, home)
        pipe = subprocess.PIPE
        with subprocess.Popen(argv, cwd=ROOT, stdin=pipe, stdout=pipe, text=True) as worker:

            def one_turn() -> float:
                assert worker.stdin and worker.stdout
                print(file=worker.stdin, flush=True)
                if not (answer := worker.stdout.readline()):
                    raise RuntimeError(f"CAO gave no turn:\n{Path(home, 'log').read_text()}")
                return float(answer)

            Path(home, "log").touch()
            yield one_turn


def _serve(programs: Path, home: Path) -> None:
    require_offline()
    environment = _furnish(home)
    with (home / "log").open("w") as log:
        # It ends with the namespace, as does its tmux server.
        server = subprocess.Popen(
            [programs / "cao-server", "--host", _ADDRESS[0], "--port", str(_ADDRESS[1])],
            cwd=home, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log,
        )  # fmt: skip
    until(lambda: server.poll() is not None or _is_listening(), "the server of CAO")
    terminal = None
    for _ in sys.stdin:
        request = BareRequest.write(home)
        start = time.perf_counter()
        step = _run_step(request.line, reuse_terminal_id=terminal, working_directory=str(home))
        seconds = time.perf_counter() - start
        if not request.is_answered() or request.turn not in step["last_message"]:
            raise RuntimeError(f"CAO ended turn {request.turn} without its answer: {step}")
        terminal = step["terminal_id"]
        print(seconds, flush=True)


def _furnish(home: Path) -> dict[str, str]:
    """Lay out the HOME, and return the whole environment."""
    tools = home / "bin"
    tools.mkdir()
    for name in _TOOLS:
        (tools / name).symlink_to(shutil.which(name) or name)
    stand_in = shlex.join([*STAND_IN, str(home / "stand-in.log")])
    (tools / "claude").write_text(f"#!/bin/sh\nexec {stand_in}\n")
    (tools / "claude").chmod(0o755)
    # A login shell would take its PATH from /etc/profile, and could find a real `claude` there.
    (home / ".tmux.conf").write_text("set -g default-command 'exec bash --noprofile --norc'\n")
    return {
        "PATH": str(tools), "HOME": str(home), "TMUX_TMPDIR": str(home),
        "SHELL": str(tools / "sh"), "LANG": "C.UTF-8", "TERM": "xterm-256color",
    }  # fmt: skip


def _is_listening() -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(_ADDRESS) == 0


def _run_step(prompt: str, **fields: str | None) -> Any:
    body = {"provider": "claude_code", "agent": "developer", "teardown": False, **fields}
    request = urllib.request.Request(
        "http://{}:{}/terminals/run-step".format(*_ADDRESS),
        json.dumps({**body, "prompt": prompt, "timeout": PATIENCE / 2}).encode(),
        {"Content-Type": "application/json"},
    )
    no_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with no_proxy.open(request, timeout=PATIENCE) as response:
            return json.load(response)
    except urllib.error.HTTPError as refusal:
        raise RuntimeError(f"CAO refused the step: {refusal.read().decode()}") from None


if __name__ == "__main__":
    _serve(Path(sys.argv[1]), Path(sys.argv[2]))
