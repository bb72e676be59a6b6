"""Loads the product once, and runs each script that is asked for in a fork of itself.

Run as `fork_server.py FD`. Each byte on that socket comes with four descriptors: a channel, and
stdin, stdout and stderr. The channel brings a line of JSON, and gets the pid and the exit code.
"""

import atexit
import contextlib
import gc
import importlib
import json
import os
import pkgutil
import runpy
import select
import signal
import socket
import sys

LIBRARIES = ("invoke.main", "jinja2", "libtmux", "markdown_it", "pathspec", "psutil", "yaml")
# The product tells `mam` from `inv` by whether `cli` is loaded. The others are programs.
NOT_LOADED = ("mam_invoke.cli", "mam_invoke.__main__", "mam_invoke.demo.agent")


def load():
    import mam_invoke

    modules = [each.name for each in pkgutil.walk_packages(mam_invoke.__path__, "mam_invoke.")]
    for name in (*LIBRARIES, *modules):
        if name not in NOT_LOADED:
            importlib.import_module(name)
    spare_a_copy()
    gc.freeze()  # or each fork's collector would copy every page


def spare_a_copy():
    """Invoke deep-copies the flags of all tasks, only to copy those of the chosen task again."""
    from invoke.parser.parser import ParseMachine

    set_up = ParseMachine.__init__

    def set_up_sharing(machine, initial, contexts, ignore_unknown):
        set_up(machine, initial, {}, ignore_unknown)
        machine.contexts = contexts

    ParseMachine.__init__ = set_up_sharing


def serve(control):
    """Returns only in a fork, with its order."""
    channels = {}
    woken, waker = socket.socketpair()
    waker.setblocking(False)
    signal.set_wakeup_fd(waker.fileno(), warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    while True:
        if woken in select.select([control, woken], [], [])[0]:
            woken.recv(4096)
            while channels and (ended := os.waitpid(-1, os.WNOHANG))[0]:
                with channels.pop(ended[0]) as channel:
                    tell(channel, os.waitstatus_to_exitcode(ended[1]))
            continue
        asked, descriptors, *_ = socket.recv_fds(control, 1, 4)
        if not asked:
            os._exit(0)
        channel, streams = socket.socket(fileno=descriptors[0]), descriptors[1:]
        with channel.makefile("rb") as lines:
            order = json.loads(lines.readline())
        pid = os.fork()
        for number, stream in enumerate(streams):
            if not pid:
                os.dup2(stream, number)
            os.close(stream)
        if not pid:
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            signal.set_wakeup_fd(-1)
            for each in (control, woken, waker, channel, *channels.values()):
                each.close()
            return order
        channels[pid] = channel
        tell(channel, pid)


def tell(channel, number):
    with contextlib.suppress(BrokenPipeError):
        channel.sendall(b"%11d" % number)


def run(argv, cwd, env):
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    sys.argv, sys.path[0] = argv, os.path.dirname(argv[0])
    try:
        runpy.run_path(argv[0], run_name="__main__")
    except SystemExit as ending:
        if isinstance(ending.code, int | None):
            exit_codes.append(ending.code or 0)
        raise


def skip_teardown():
    """After threads and exit handlers, all that is left is to free memory, which is slow."""
    for code in exit_codes:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(code)


if __name__ == "__main__":
    exit_codes = []
    atexit.register(skip_teardown)
    load()
    run(**serve(socket.socket(fileno=int(sys.argv[1]))))
