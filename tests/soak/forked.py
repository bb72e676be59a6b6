"""`inv` as a fork of this process: starting Python would take most of the soak's time."""

import contextlib
import gc
import importlib
import os
import pkgutil
import signal
import sys
import traceback

import invoke

import mam_invoke
from tests.harness import fork_server, small_venv
from tests.harness.world import Command


def load_the_product():
    """Once, so that no fork has to."""
    for module in pkgutil.walk_packages(mam_invoke.__path__, "mam_invoke."):
        if not module.name.endswith("__main__") and ".demo." not in module.name:
            importlib.import_module(module.name)
    for name in fork_server.LIBRARIES:
        importlib.import_module(name)
    fork_server.spare_a_copy()
    small_venv.programs()
    gc.freeze()  # or each fork's collector would copy every page


class ForkedInv(Command):
    def __init__(self, world, args, name):
        self._out, self._err = world.folder / f"{name}.out", world.folder / f"{name}.err"
        with self._out.open("w") as out, self._err.open("w") as err:
            if pid := os.fork():
                self.process = _Child(pid)
                return
            code = 1
            try:
                os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
                os.dup2(out.fileno(), 1)
                os.dup2(err.fileno(), 2)
                os.chdir(world.repo)
                os.environ.clear()
                os.environ.update(world.env)
                invoke.Program().run(["inv", *map(str, args)])
                code = 0
            except SystemExit as ending:
                code = ending.code
            except KeyboardInterrupt:
                code = 130
            except BaseException:
                traceback.print_exc()
            finally:
                try:
                    sys.stdout.flush()
                finally:
                    os._exit(code)


class _Child:
    """As much of a Popen as `Command` needs."""

    def __init__(self, pid):
        self.pid, self.returncode = pid, None

    def poll(self):
        if self.returncode is None:
            ended, status = os.waitpid(self.pid, os.WNOHANG)
            self.returncode = os.waitstatus_to_exitcode(status) if ended else None
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    @contextlib.contextmanager
    def paused(self):
        self.send_signal(signal.SIGSTOP)
        if self.returncode is None:
            os.waitid(os.P_PID, self.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
        try:
            yield
        finally:
            self.send_signal(signal.SIGCONT)
