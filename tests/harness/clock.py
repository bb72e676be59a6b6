"""A clock for the product's timeouts that a test can put forward."""

from tests.harness.waiting import until

TASKS = """\
import os, types
from mam_invoke import ns
from mam_invoke.system import clock, programs
# A call of git or tmux that a skip falls into must not time out.
programs.clock = types.SimpleNamespace(now=clock.now)
clock.now = lambda now=clock.now: now() + os.path.getsize({path!r})
"""


class Clock:
    """Make it first, since it commits a tasks.py. Put it forward once the agent is at the point."""

    def __init__(self, world):
        self._skipped = world.folder / "skipped"  # a byte for each second
        self._skipped.touch()
        world.write("tasks.py", TASKS.format(path=str(self._skipped)))
        world.commit()

    def skip(self, seconds):
        with self._skipped.open("ab") as file:
            file.truncate(file.tell() + seconds)

    def run_out(self, command, step=60):
        """Skip in steps until the command ends, so that it meets its timeouts in their order."""
        until(lambda: self.skip(step) or command.process.poll() is not None, lambda: command.output)
        return command
