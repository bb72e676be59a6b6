"""One start of an agent's program. A turn takes another after a limit or an interruption."""

import re

from mam_invoke.agents.errors import Cause, cause_of
from mam_invoke.system import clock
from mam_invoke.system.errors import MamError, os_problem
from mam_invoke.system.text import one_line
from mam_invoke.transports.headless.logs import Logs
from mam_invoke.transports.headless.process import AgentProcess, ChildProcess
from mam_invoke.transports.headless.program import Program
from mam_invoke.transports.headless.watchdog import Watchdog
from mam_invoke.transports.interface import Assignment


class Attempt:
    def __init__(self, program: Program, assignment: Assignment, number: int) -> None:
        self.output = program.new_output()
        self.logs = Logs(assignment.request_file.parent, number, self.output)
        self.process: AgentProcess | None = None
        self.resumed = False  # it was told to go on with a conversation
        self.began = clock.now()
        self._program = program
        self._assignment = assignment
        self._watchdog: Watchdog | None = None

    def start(self, conversation: str) -> None:
        assignment = self._assignment
        self.resumed = bool(conversation)
        try:
            argv, environment = self._program.prepare(assignment, conversation)
            child = ChildProcess(
                assignment.turn, argv, assignment.checkout.root, environment, self.logs.descriptors
            )
            self.take_charge_of(child)
        except OSError as error:
            raise MamError(
                f"'{self._program.name}' cannot start: {os_problem(error)}. "
                f"Check that its command works by hand in {assignment.checkout.root}."
            ) from None

    def take_charge_of(self, process: AgentProcess) -> None:
        self.process = process
        self._watchdog = Watchdog(self._assignment.turn, self._assignment.timeouts.turn)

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
        self.logs.close()
        output.close(self.exit_code)
        said = "\n".join(output.last_lines)
        if profile.headless_mode:
            # A CLI that fails as it starts prints no event.
            if not output.error and not output.finished and (self.exit_code or 0) > 0:
                output.error = one_line(said, 1000) or f"exit code {self.exit_code}"
        elif profile.screen.limit and re.search(profile.screen.limit, said, re.MULTILINE):
            output.error = one_line(said[-500:], 500)
