"""Running one of the project's checks, and picking the useful part of its output."""

import contextlib
import os
import re
import subprocess
from itertools import islice
from pathlib import Path

from mam_invoke.checks.gate import Candidate, GateResult
from mam_invoke.checks.pipes import failing_at_any_stage
from mam_invoke.checks.script import stopping_at_first_failure
from mam_invoke.git.checkout import Checkout
from mam_invoke.git.command import clean_environment
from mam_invoke.system import clock, files, keys, limits, programs
from mam_invoke.system.text import duration, one_line, printable

TASK_PREFIX = "task:"
# The command starts only once its watchdog stands, so that no instant is left unguarded.
_ON_OUR_WORD = 'read _ && exec "$0" -c "$1" </dev/null'
_TROUBLE = re.compile(r"error|fail|assert|exception|traceback|panic|fatal", re.IGNORECASE)
NO_OUTPUT = "(no output)"
_HEAD_LINES, _TROUBLE_LINES, _TAIL_LINES, _LINE_WIDTH = 10, 40, 80, 300
_END_BYTES = limits.MIB  # how much is read at each end of a log
_GAP = "[...]"


class CommandGate:
    def __init__(self, name: str, command: str, timeout: float, retries: int) -> None:
        self.name = name
        self._command = command
        self._timeout = timeout
        self._retries = retries

    def run(self, candidate: Candidate, log: Path) -> GateResult:
        # Without it, some test runners wait for edits.
        variables = {"CI": os.environ.get("CI", "true"), **candidate.checkout.variables}
        checkout = candidate.checkout._replace(variables=variables)
        first = result = run_check(self._command, checkout, log, self._timeout)
        seconds, tries = first.seconds, 1
        while not result.passed and tries <= self._retries:
            with contextlib.suppress(FileNotFoundError):
                log.replace(log.with_name(f"{log.stem}-try-{tries}.log"))
            result = run_check(self._command, checkout, log, self._timeout)
            seconds, tries = seconds + result.seconds, tries + 1
        if first.passed or not result.passed:
            return result._replace(seconds=seconds)
        flaky = (
            f"The check `{one_line(self.name, 80)}` is flaky: it {first.status}, and passed on "
            f"try {tries}"
        )
        return result._replace(seconds=seconds, evidence=[flaky], warnings=[flaky])


def as_typed(check: str) -> str:
    """A check as a person or an agent would run it."""
    name = check.removeprefix(TASK_PREFIX)
    return check if name == check else f"inv {name.strip()}"


def run_check(command: str, checkout: Checkout, log: Path, timeout: float) -> GateResult:
    """Nothing that the command starts outlives it, or us."""
    started = clock.now()
    shell = programs.shell()
    script = failing_at_any_stage(stopping_at_first_failure(keys.unmasked(command))).encode()
    environment = {**clean_environment(), **checkout.variables}
    log.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # an earlier try may have deleted it
    files.write_private(log, "")
    with (
        log.open("ab") as output,
        subprocess.Popen(
            [shell, "-c", _ON_OUR_WORD, shell, script], cwd=checkout.root, env=environment,
            stdin=subprocess.PIPE, stdout=output, stderr=output, bufsize=0, start_new_session=True,
        ) as check,
        programs.at_our_death('kill -s KILL -- "-$1"', check.pid) as watchdog,
    ):  # fmt: skip
        try:
            assert check.stdin
            check.stdin.write(b"\n")
            stopped = _wait(check, output.fileno(), timeout)
        finally:
            _end(check)
            watchdog.kill()
            keys.mask_file(log)
    code = check.returncode
    status = stopped or (f"exited with {code}" if code >= 0 else f"was killed by signal {-code}")
    passed = not stopped and code == 0
    seconds, shown = clock.now() - started, "" if passed else excerpt(log)
    return GateResult(passed, status, seconds, shown, exit_code=None if stopped else code)


def excerpt(log: Path) -> str:
    """The start, the end, and the first lines between them that speak of a failure."""
    try:
        lines = _ends_of(log).decode("utf-8", "replace").removesuffix("\n").split("\n")
    except FileNotFoundError:
        return "(the check deleted its own log)"
    between = lines[_HEAD_LINES:-_TAIL_LINES]
    trouble = list(islice(filter(_TROUBLE.search, between), _TROUBLE_LINES))
    if len(trouble) < len(between):
        lines[_HEAD_LINES:-_TAIL_LINES] = [_GAP, *trouble, _GAP] if trouble else [_GAP]
    shown = (printable(line).rstrip()[:_LINE_WIDTH] for line in lines)
    return "\n".join(shown).strip("\n") or NO_OUTPUT


def _ends_of(log: Path) -> bytes:
    with log.open("rb") as file:
        start = file.read(_END_BYTES)
        has_gap = os.fstat(file.fileno()).st_size > 2 * _END_BYTES
        if has_gap:
            file.seek(-_END_BYTES, os.SEEK_END)
        data = start + (f"\n{_GAP}\n".encode() if has_gap else b"") + file.read(_END_BYTES)
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def _end(check: "subprocess.Popen[bytes]") -> None:
    """One that still runs may have to put files back, as `pre-commit run` has."""
    try:
        if check.poll() is None:
            programs.interrupt_group(check)
            programs.ends_within(check, programs.SECONDS_TO_CLEAN_UP)
    finally:
        programs.end_group(check)


def _wait(check: "subprocess.Popen[bytes]", log: int, timeout: float) -> str:
    """Why the check had to be stopped, if it had."""
    deadline = clock.now() + timeout
    while (left := deadline - clock.now()) > 0:
        has_ended = programs.ends_within(check, min(left, 0.5))
        if os.fstat(log).st_size > limits.CHECK_LOG_BYTES:
            return f"was stopped after printing over {limits.CHECK_LOG_BYTES // limits.MIB} MiB"
        if has_ended:
            return ""
    return f"timed out after {duration(timeout)}"
