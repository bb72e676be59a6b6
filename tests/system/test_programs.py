"""A timeout counts only the time that we are awake, and holds whatever the program does."""

import signal
import subprocess
import sys
import time

import pytest

from mam_invoke.system import programs
from mam_invoke.system.errors import MamError
from tests.harness.waiting import until


def test_a_program_that_closes_its_outputs_and_runs_on_is_ended():
    with pytest.raises(MamError, match="did not answer within"):
        programs.run(["sh", "-c", "exec >&- 2>&-; sleep 600"], timeout=0.3)


def test_its_status_counts_when_it_ends_after_closing_its_outputs():
    output = programs.run(["sh", "-c", "echo a; exec >&- 2>&-; sleep 0.1; exit 7"], timeout=60)
    assert (output.status, output.text) == (7, "a\n")


def test_time_that_we_are_suspended_does_not_count(tmp_path):
    script = "touch began; until test -e go; do sleep 0.02; done; echo answered"
    call = f"run(['sh', '-c', {script!r}], timeout=3)"
    code = f"from mam_invoke.system.programs import run; print({call})"
    with subprocess.Popen([sys.executable, "-c", code], cwd=tmp_path, stdout=subprocess.PIPE) as we:
        until((tmp_path / "began").exists)
        we.send_signal(signal.SIGSTOP)
        time.sleep(3.2)  # the suspension itself, which outlasts the timeout
        we.send_signal(signal.SIGCONT)
        (tmp_path / "go").touch()
        assert b"stdout=b'answered" in we.stdout.read()
