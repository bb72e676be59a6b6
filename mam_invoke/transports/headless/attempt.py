"""One start of an agent's program. A turn takes another after a limit or an interruption."""

import re

from mam_invoke.agents.errors import Cause, cause_of
from mam_invoke.agents.headless import Output
from mam_invoke.system import clock
from mam_invoke.system.errors import MamError, os_problem
from mam_invoke.system.text import one_line
from mam_invoke.transports.headless.logs import Log
from mam_invoke.transports.headless.process import AgentProcess, ChildProcess
from mam_invoke.transports.headless.program import Program
from mam_invoke.transports.headless.watchdog import Watchdog
from mam_invoke.transports.interface import Assignment


class Attempt:
    def __init__(self, program: Program, assignment: Assignment, number: int) -> None:
        mode, folder = program.profile.headless_mode, assignment.request_file.parent
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.output = mode.output() if mode else Output()
        self.process: AgentProcess | None = None
        self.resumed = False  # it was told to go on with a conversation
        self.began = clock.now()
        self._stdout = Log(folder / f"stdout-{number}.log", self.output.read_stdout)
        self._stderr = Log(folder / f"stderr-{number}.log", self.output.read_stderr)
        self._program = program
        self._assignment = assignment
        self._watchdog: Watchdog | None = None

    def start(self, conversation: str) -> None:
        turn, root = self._assignment.turn, self._assignment.checkout.root
        self.resumed = bool(conversation)
        try:
            argv, environment = self._program.prepare(self._assignment, conversation)
            logs = (self._stdout.descriptor, self._stderr.descriptor)
            self.take_charge_of(ChildProcess(turn, argv, root, environment, logs))
        except OSError as error:
            raise MamError(
                f"'{self._program.name}' cannot start: {os_problem(error)}. "
                f"Check that its command works by hand in {root}."
            ) from None

    def take_charge_of(self, process: AgentProcess) -> None:
        self.process = process
        self._watchdog = Watchdog(self._assignment.turn, self._assignment.timeouts.turn)

    def read(self) -> int:
        """Read its new output, and give the size of all of it."""
        self._stdout.read()
        self._stderr.read()
        return self._stdout.offset + self._stderr.offset

    @property
    def exit_code(self) -> int | None:
        return self.process.exit_code if self.process else None

    @property
    def cause(self) -> Cause | None:
        """What its error means, if it has one."""
        if not self.output.error:
            return None
        if not self._program.profile.headless_mode:
            return Cause.PASSING
        return cause_of(self.output.error, self.output.status)

    def close(self) -> None:
        """Read the rest, once the process has ended."""
        output, profile = self.output, self._program.profile
        if self._watchdog:
            self._watchdog.stop()
        if self.process:
            self.process.close()
        self._stdout.close()
        self._stderr.close()
        output.close(self.exit_code)
        said = "\n".join(output.last_lines)
        if profile.headless_mode:
            # A CLI that fails as it starts prints no event.
            if not output.error and not output.finished and (self.exit_code or 0) > 0:
                output.error = one_line(said, 1000) or f"exit code {self.exit_code}"
        elif profile.screen.limit and re.search(profile.screen.limit, said, re.MULTILINE):
            output.error = one_line(said[-500:], 500)

    def describe_exit(self) -> str:
        """For one that gave no reply."""
        code, lines = self.exit_code or 0, self.output.last_lines
        how = "exited"
        if code:
            how = f"exited with {code}" if code > 0 else f"was killed by signal {-code}"
        return f"{how} without a reply" + (f": {one_line(lines[-1])}" if lines else "")
