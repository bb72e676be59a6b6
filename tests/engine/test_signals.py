"""A signal ends a run cleanly, wherever in Python it lands."""

import importlib
import signal
import subprocess
import sys
import threading

import pytest

from mam_invoke.engine.signals import signals_interrupt
from mam_invoke.system import programs
from mam_invoke.system.errors import Interrupted
from tests.harness.waiting import until

SIGNALS_ITSELF = """
import signal

class Field:
    def __set_name__(self, *args):
        signal.raise_signal(signal.SIGTERM)

class Owner:
    field = Field()
"""


def test_a_signal_during_an_import_waits_for_its_end(tmp_path, monkeypatch):
    (tmp_path / "signals_itself.py").write_text(SIGNALS_ITSELF)
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(Interrupted), signals_interrupt():
        importlib.import_module("signals_itself")
        until(lambda: False)
    assert "signals_itself" in sys.modules


def test_a_signal_during_a_finalizer_is_not_lost():
    class Garbage:
        def __del__(self):
            signal.raise_signal(signal.SIGTERM)

    with pytest.raises(Interrupted), signals_interrupt():
        Garbage()
        until(lambda: False)


def test_a_signal_while_a_child_is_polled_leaves_it_fit_to_be_waited_for():
    lock = threading.Lock()

    class SignalsOnceTaken:
        release = lock.release

        def acquire(self, blocking):
            is_taken = lock.acquire(blocking)
            child._waitpid_lock = lock
            signal.raise_signal(signal.SIGTERM)
            return is_taken

    child = subprocess.Popen(["cat"], stdin=subprocess.PIPE)
    child._waitpid_lock = SignalsOnceTaken()
    with pytest.raises(Interrupted), signals_interrupt():
        programs.ends_within(child, 60)
    child.stdin.close()
    assert programs.ends_within(child, 60)
