"""The process of a turn. It outlives the loop, and the turn's id is enough to find it again."""

import contextlib
import functools
import json
import os
import shutil
import signal
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

import psutil

from mam_invoke.journal import locks
from mam_invoke.system import processes

GRACE = 2.0  # seconds between SIGTERM and SIGKILL


class AgentProcess:
    """One that an earlier loop started, so it can only be looked at."""

    exit_code: int | None = None
    ending: int | None = None  # a descriptor that gets readable when the process ends

    def __init__(self, turn: str, pid: int, started: str) -> None:
        self.turn, self.pid, self.started = turn, pid, started

    def is_running(self) -> bool:
        process = processes.find(self.pid)
        return process is not None and process.started == self.started

    def close(self) -> None:
        _forget(self.turn)


class ChildProcess(AgentProcess):
    """One that this loop starts. A session of its own and files for output keep it independent."""

    def __init__(
        self,
        turn: str,
        argv: Sequence[str],
        folder: Path,
        environment: Mapping[str, str],
        output: tuple[int, int],
    ) -> None:
        self._child = subprocess.Popen(
            argv, cwd=folder, env={**environment, _mark(turn): "1"}, stdin=subprocess.DEVNULL,
            stdout=output[0], stderr=output[1], start_new_session=True,
        )  # fmt: skip
        self.ending, other_end = os.pipe()
        threading.Thread(target=self._wait, args=(other_end,), daemon=True).start()
        process = processes.find(self._child.pid)
        super().__init__(turn, self._child.pid, process.started if process else "")
        _record(turn).write_text(json.dumps([self.pid, self.started]))

    def is_running(self) -> bool:
        return self.exit_code is None

    def close(self) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, signal.SIGTERM)  # jobs that it left in the background
        if self.ending is not None:
            os.close(self.ending)
            self.ending = None
        super().close()

    def _wait(self, other_end: int) -> None:
        self.exit_code = self._child.wait()
        os.close(other_end)


def find(turn: str) -> AgentProcess | None:
    """The agent that is still at work on a turn."""
    process = _recorded(turn)
    if process:
        return process if process.is_running() else None
    # The loop may have been killed between starting it and writing that down.
    for marked in sorted(_processes_of(turn, None), key=lambda each: each.create_time()):
        found = processes.find(marked.pid)
        if found and _session(found.pid) == found.pid:
            _record(turn).write_text(json.dumps([found.pid, found.started]))
            return AgentProcess(turn, found.pid, found.started)
    return None


def end(turn: str) -> bool:
    """End a turn's agent and everything that it started. Says whether anything was running."""
    agent = _recorded(turn)
    leader = agent.pid if agent and agent.is_running() else None
    found = _processes_of(turn, leader)
    _signal(found, signal.SIGTERM)
    left = _wait_for_end(found)
    for _ in range(3):  # a process that is being ended can still start another
        left |= _processes_of(turn, leader)
        if not left:
            break
        _signal(left, signal.SIGKILL)
        left = _wait_for_end(left)
    _forget(turn)
    return bool(found)


@functools.lru_cache(maxsize=256)
def private_folder(turn: str) -> Path:
    """For the files of a turn's launch, out of the agent's reach. It goes with the process."""
    return locks.private_path(f"launch {turn}")


def _forget(turn: str) -> None:
    _record(turn).unlink(missing_ok=True)
    shutil.rmtree(private_folder(turn), ignore_errors=True)


def _mark(turn: str) -> str:
    """A variable that descendants inherit, also those that detach themselves."""
    return f"MAM_TURN_{turn.upper()}"


def _record(turn: str) -> Path:
    return private_folder(turn).with_suffix(".pid")


def _recorded(turn: str) -> AgentProcess | None:
    try:
        return AgentProcess(turn, *json.loads(_record(turn).read_bytes()))
    except (OSError, ValueError):
        return None


def _session(pid: int) -> int:
    try:
        return os.getsid(pid)
    except OSError:
        return -1


def _processes_of(turn: str, leader: int | None) -> set[psutil.Process]:
    found: set[psutil.Process] = set()
    for pid in psutil.pids():
        with contextlib.suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            if _session(pid) == leader or _mark(turn) in process.environ():
                found.add(process)
                found.update(process.children(recursive=True))
    return {each for each in found if each.pid != os.getpid() and processes.find(each.pid)}


def _signal(targets: set[psutil.Process], number: signal.Signals) -> None:
    for process in targets:
        with contextlib.suppress(psutil.Error):
            process.send_signal(number)


def _wait_for_end(targets: set[psutil.Process]) -> set[psutil.Process]:
    """Those that still run after the grace. Unlike psutil's own wait, a zombie counts as ended."""
    deadline = time.monotonic() + GRACE
    while targets and time.monotonic() < deadline:
        time.sleep(0.005)
        targets = {process for process in targets if processes.find(process.pid)}
    return targets
