"""Turning a signal into an exception, at a moment when that is safe."""

import contextlib
import inspect
import signal
import threading
import time
from collections.abc import Iterator
from types import FrameType

from mam_invoke.system.errors import Interrupted

_TIME_TO_END = 5.0  # seconds in which a further signal does not disturb the ending
_FRAGILE = ("__del__", "_internal_poll")


@contextlib.contextmanager
def signals_interrupt() -> Iterator[None]:
    """Turn SIGINT, SIGTERM and SIGHUP into `Interrupted`."""
    deaf_until, usual_depth = 0.0, _fragile_depth(inspect.currentframe())

    def interrupt(number: int, frame: FrameType | None) -> None:
        nonlocal deaf_until
        if _fragile_depth(frame) > usual_depth:
            threading.Timer(0.01, signal.pthread_kill, (threading.get_ident(), number)).start()
        elif time.monotonic() >= deaf_until:
            deaf_until = time.monotonic() + _TIME_TO_END
            raise Interrupted(number)

    numbers = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # as under nohup
        numbers.append(signal.SIGHUP)
    if threading.current_thread() is not threading.main_thread():
        numbers = []
    before = {number: signal.signal(number, interrupt) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _fragile_depth(frame: FrameType | None) -> int:
    """How many calls are running that an exception must not cut short.

    An import would garble it, a finalizer would drop it, and Popen.poll would keep its lock.
    """
    depth = 0
    while frame:
        code, frame = frame.f_code, frame.f_back
        depth += code.co_name in _FRAGILE or code.co_filename.startswith("<frozen importlib")
    return depth
