"""A process for one item. It has a session of its own, so it outlives a queue that is killed.

It is a fork: a new Python would spend more time on imports than the item spends on all else.
"""

import contextlib
import gc
import os
import pickle
import signal
import sys
import tempfile
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from mam_invoke.display.console import Console
from mam_invoke.journal import locks
from mam_invoke.queue.item_run import ItemReport
from mam_invoke.system.errors import Interrupted, MamError, os_problem

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Worker:
    def __init__(self, work: Callable[[ItemReport], None], log: Path) -> None:
        self._report = tempfile.TemporaryFile()  # noqa: SIM115
        output = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
        # `ended` gets readable when the process ends, since only that holds the other end.
        self.ended, held = os.pipe()
        # A signal waits until the new process is ready for it.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
        try:
            self.pid = os.fork()
            if not self.pid:
                self._serve(work, output, held)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            os.close(output)
            os.close(held)

    def poll(self) -> ItemReport | None:
        """None while it runs. The report of one that was killed is empty."""
        if not os.waitpid(self.pid, os.WNOHANG)[0]:
            return None
        os.close(self.ended)
        with self._report, contextlib.suppress(EOFError, pickle.UnpicklingError):
            self._report.seek(0)
            report: ItemReport = pickle.load(self._report)
            return report
        return ItemReport()

    def _serve(self, work: Callable[[ItemReport], None], output: int, held: int) -> NoReturn:
        try:
            gc.freeze()  # or the collector would copy every page of the parent's
            os.setsid()
            _leave_parents_files(output, keep=(held, self._report.fileno()))
            for number in STOP_SIGNALS:
                signal.signal(number, signal.SIG_DFL)
            signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
            pickle.dump(_report_of(work), self._report)
            self._report.flush()
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(0)


def _leave_parents_files(output: int, keep: tuple[int, ...]) -> None:
    """Its locks must die with it. Each number stays taken, since its objects still name them."""
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(output, 1)
    os.dup2(output, 2)
    for number in set(map(int, os.listdir("/dev/fd"))) - {0, 1, 2, nowhere, *keep}:
        os.dup2(nowhere, number, inheritable=False)
    sys.stdin = open(0, closefd=False)  # noqa: SIM115
    sys.stdout = sys.stderr = open(1, "w", 1, "utf-8", closefd=False)  # noqa: SIM115


def _report_of(work: Callable[[ItemReport], None]) -> ItemReport:
    report = ItemReport()
    try:
        work(report)
    except Interrupted as signalled:
        report.exit_code = 128 + signalled.signal_number
    except (MamError, OSError) as error:
        report.problem = os_problem(error) if isinstance(error, OSError) else str(error)
        report.exit_code, report.was_taken = 1, isinstance(error, locks.InUse)
        Console().complain(f"ERROR: {report.problem}")
    return report
