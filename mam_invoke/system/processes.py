"""Facts about processes and terminals."""

import contextlib
import fcntl
import os
import struct
import termios
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import psutil

from mam_invoke.system import programs

HAS_PROC = os.path.exists("/proc/self/stat")
_ENDED = (psutil.STATUS_ZOMBIE, psutil.STATUS_DEAD)
_STOPPED = (psutil.STATUS_STOPPED, psutil.STATUS_TRACING_STOP)
_NOT_RUNNING = ("T", "t", "Z", "X")  # the same four states, as /proc and `ps` write them


class Terminal(NamedTuple):
    line_mode: bool  # the kernel edits the line, and the program gets it at Enter
    echoes: bool
    unread: int  # bytes that the program has not read yet


class Process:
    """What the system does not say of a process, as of another user's, is empty."""

    def __init__(self, pid: int) -> None:
        self.pid = pid
        self._process = psutil.Process(pid)

    @cached_property
    def name(self) -> str:
        with contextlib.suppress(psutil.Error):
            return self._process.name()
        return ""

    @cached_property
    def arguments(self) -> list[str]:
        with contextlib.suppress(psutil.Error):
            return self._process.cmdline() or [""]
        return [""]

    @cached_property
    def environment(self) -> dict[str, str]:
        with contextlib.suppress(psutil.Error):
            return self._process.environ()
        return {}

    @cached_property
    def started(self) -> str:
        """Tells it from a later process with the same pid. Journals store it."""
        return _job(self.pid).started

    def has_ended(self) -> bool:
        return self._status() in _ENDED

    def is_stopped(self) -> bool:
        return self._status() in _STOPPED

    def is_in_foreground(self) -> bool:
        """Whether it is still the same process, and its group receives what is typed."""
        job = _job(self.pid)
        return job.in_foreground and job.started == self.started

    def takes_input(self) -> bool:
        """Whether it is in the foreground, and neither stopped nor ended."""
        job = _job(self.pid)
        return job.is_running and job.in_foreground and job.started == self.started

    def reads_from(self, tty: str) -> bool:
        """Whether its stdin is that terminal. True where only Linux could say."""
        try:
            return os.readlink(f"/proc/{self.pid}/fd/0") == tty
        except OSError:
            return True

    def _status(self) -> str:
        try:
            return self._process.status()
        except psutil.NoSuchProcess:
            return psutil.STATUS_DEAD
        except psutil.AccessDenied:
            return psutil.STATUS_RUNNING


class ProcessTree:
    """One look at which process started which. It is taken only once it is needed."""

    def family(self, root: int, descend: Callable[[Process], bool]) -> list[Process]:
        """`root` and its descendants, nearest first, going down only where `descend` allows."""
        found = list(filter(None, [find(root)]))
        for member in found:
            if descend(member):
                found += filter(None, map(find, self._children.get(member.pid, [])))
        return found

    @cached_property
    def _children(self) -> dict[int, list[int]]:
        # psutil's own children() would go through every process again for each pane.
        children: dict[int, list[int]] = {}
        for pid in psutil.pids():
            with contextlib.suppress(psutil.Error):
                children.setdefault(psutil.Process(pid).ppid(), []).append(pid)
        return children


def find(pid: int) -> Process | None:
    """The process, or None once it has ended."""
    with contextlib.suppress(psutil.Error):
        process = Process(pid)
        if not process.has_ended():
            return process
    return None


def own_lineage() -> set[int]:
    """This process and its ancestors."""
    lineage, pid = set(), os.getpid()
    # psutil's parents() compares start times, and so stops short after the clock was set back.
    with contextlib.suppress(psutil.Error):
        while pid > 1 and pid not in lineage:
            lineage.add(pid)
            pid = psutil.Process(pid).ppid()
    return lineage


def own_output_paths() -> list[str]:
    """The files that our stdout and stderr are redirected to."""
    with contextlib.suppress(psutil.Error):
        return [file.path for file in psutil.Process().open_files() if file.fd in (1, 2)]
    return []


def terminal(tty: str) -> Terminal:
    """How a pane's terminal is set. One that cannot be opened counts as a full-screen program's."""
    try:
        descriptor = os.open(tty, os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK)
        try:
            modes = termios.tcgetattr(descriptor)[3]
            unread = struct.unpack("i", fcntl.ioctl(descriptor, termios.FIONREAD, bytes(4)))[0]
        finally:
            os.close(descriptor)
    except (OSError, termios.error):
        return Terminal(line_mode=False, echoes=False, unread=0)
    return Terminal(bool(modes & termios.ICANON), bool(modes & termios.ECHO), unread)


class _Job(NamedTuple):
    is_running: bool = False
    in_foreground: bool = False
    started: str = ""


def _job(pid: int) -> _Job:
    """psutil lacks the terminal's foreground group, and its start time moves with the clock."""
    if HAS_PROC:
        try:
            with open(f"/proc/{pid}/stat", "rb", buffering=0) as file:
                stat = file.read(4096).rpartition(b") ")[2].decode().split()
        except OSError:
            return _Job()
        return _Job(stat[0] not in _NOT_RUNNING, stat[2] == stat[5], stat[19])
    columns = ["-ostate=", "-opgid=", "-otpgid=", "-olstart="]
    command = [programs.locate("ps"), "-p", str(pid), *columns]
    environment = {**os.environ, "LC_ALL": "C", "TZ": "UTC"}
    words = programs.run(command, timeout=10, env=environment).text.split()
    if not words:
        return _Job()
    state, group, foreground_group, *started = words
    return _Job(state[0] not in _NOT_RUNNING, group == foreground_group, " ".join(started))


def has_open(pid: int | None, path: os.PathLike[str]) -> bool:
    """A stored pid may be another process's by now, so ask for the file that ours holds."""
    real = os.path.realpath(path)
    with contextlib.suppress(psutil.Error):
        return bool(pid) and any(file.path == real for file in psutil.Process(pid).open_files())
    return False
