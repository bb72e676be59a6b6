"""What the loop costs while agents work, and how soon it notices that one has finished."""

import contextlib
import itertools
import os
import pty
import random
import re
import signal
import subprocess
import termios
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.bench import MIB, Bench, Row, mib, ms
from benchmarks.stage import PATIENCE, Stage, until

AGENTS = 8
SETTLING, WINDOW = 5.0, 30.0  # seconds before the CPU is counted, and while it is
MOST_CPU, MOST_MEMORY, LATEST = 0.01, 50 * MIB, 0.1


class Wait(NamedTuple):
    cpu: float  # as a share of one core
    memory: int
    delays: list[float]


def measure(bench: Bench) -> list[Row]:
    rows, delays = [], []
    for headless, in_terminal in itertools.product((False, True), repeat=2):
        with Stage(bench.programs) as stage:
            wait = _wait(stage, headless, in_terminal, WINDOW * bench.effort)
        delays += wait.delays
        where = "in a terminal" if in_terminal else "piped"
        name = f"Waiting on {AGENTS}{' headless' if headless else ''}, {where}"
        cpu = _under(f"{name}: CPU", f"{wait.cpu:.2%}", f"{MOST_CPU:.0%}", wait.cpu < MOST_CPU)
        rows += [
            Row(cpu.measure, cpu.figure) if in_terminal else cpu,
            _under(f"{name}: memory", mib(wait.memory), "50 MiB", wait.memory < MOST_MEMORY),
        ]
    name = f"A late reply is noticed, slowest of {len(delays)}"
    return [*rows, _under(name, ms(max(delays)), ms(LATEST), max(delays) < LATEST)]


def _under(measure: str, figure: str, limit: str, met: bool) -> Row:
    return Row(measure, figure, target=f"< {limit}", met=met)


def _wait(stage: Stage, headless: bool, in_terminal: bool, window: float) -> Wait:
    names = stage.start_team(AGENTS, headless)
    with _running(stage, stage.loop_command(names, hold=1), in_terminal) as loop:
        until(lambda: all(stage.logged(name, "prompt") for name in names), "the reviews to begin")
        time.sleep(SETTLING)
        used, start = _cpu_seconds(loop.pid), time.monotonic()
        time.sleep(window)
        cpu = (_cpu_seconds(loop.pid) - used) / (time.monotonic() - start)
        memory = _peak_memory(loop.pid)
        if not headless:
            memory += _memory_of_a_tmux_call(stage)
        for name in names:
            time.sleep(random.uniform(0.5, 1))  # so that a reply falls anywhere between two looks
            os.kill(stage.pid_of(name), signal.SIGUSR1)
        if loop.wait(PATIENCE) != 0:
            raise RuntimeError(f"The loop ended with {stage.journal()[-1]}")
    events = stage.journal()
    sessions = {e["turn"]: e["session"] for e in events if e["event"] == "turn_opened"}
    noticed = {sessions[e["turn"]]: e["at"] for e in events if e["event"] == "turn_replied"}
    return Wait(cpu, memory, [noticed[name] - stage.logged(name, "reply")[-1] for name in names])


@contextlib.contextmanager
def _running(
    stage: Stage, argv: list[str], in_terminal: bool
) -> "Iterator[subprocess.Popen[bytes]]":
    ours, theirs = pty.openpty() if in_terminal else os.pipe()
    if in_terminal:
        termios.tcsetwinsize(theirs, (40, 120))
    stdin = theirs if in_terminal else subprocess.DEVNULL
    process = subprocess.Popen(
        argv, cwd=stage.repo, env=stage.env, stdin=stdin, stdout=theirs, stderr=theirs,
        start_new_session=True,
    )  # fmt: skip
    os.close(theirs)
    threading.Thread(target=_drain, args=(ours,), daemon=True).start()
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def _drain(descriptor: int) -> None:
    with contextlib.suppress(OSError):  # a terminal with nobody on it gives an error
        while os.read(descriptor, 65536):
            pass
    os.close(descriptor)


def _cpu_seconds(pid: int) -> float:
    """User and system time of all its threads, and of the children that have ended."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def _peak_memory(pid: int) -> int:
    (kib,) = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(kib) * 1024


def _memory_of_a_tmux_call(stage: Stage) -> int:
    """The loop's children are such calls, one at a time, and too short-lived to be sampled."""
    with subprocess.Popen([stage.tmux, "run-shell", "sleep 1"], env=stage.env) as client:
        time.sleep(0.5)
        return _peak_memory(client.pid)
