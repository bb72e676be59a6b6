"""Which processes a test has left running."""

import contextlib
import os
import subprocess
from pathlib import Path

from tests.harness import forks


def survivors(world):
    """The command line of each live process that began in `world`, by pid. Needs /proc."""
    mark, found = os.fsencode(f"HOME={world.home}"), {}
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError):
            command = os.fsdecode(Path(f"/proc/{pid}/cmdline").read_bytes())
            if str(forks.SERVER) in command:  # /proc shows the server's variables for a fork
                is_ours = Path(f"/proc/{pid}/cwd").readlink().is_relative_to(world.folder)
            else:
                is_ours = mark in Path(f"/proc/{pid}/environ").read_bytes().split(b"\0")
            if is_ours:
                found[int(pid)] = command
    return found


def is_running(pid):
    """A zombie is not: in a container, nobody may ever collect it."""
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")
