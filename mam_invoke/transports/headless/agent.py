"""A seat whose program the loop starts for each turn."""

import contextlib
import shlex
from contextlib import AbstractContextManager

from mam_invoke.system.naming import invocation
from mam_invoke.transports.headless.exchange import HeadlessExchange
from mam_invoke.transports.headless.program import Program
from mam_invoke.transports.interface import Assignment, TurnListener

IDENTITY_PREFIX = "headless:"


class HeadlessAgent:
    headless = True

    def __init__(self, program: Program, reviews: bool) -> None:
        program.require_installed()
        self.program = program
        self.name = program.name
        self.profile_name = program.profile.name
        self.identity = f"{IDENTITY_PREFIX}{program.profile.name}"
        self.attach_command = f"{invocation('attach')} {shlex.quote(program.name)}"
        self.permissions = program.permissions(reviews)
        self.reach = program.reach

    def reserve(self, holder: str) -> AbstractContextManager[None]:
        return contextlib.nullcontext()  # each run has processes and conversations of its own

    def start(self, assignment: Assignment, listener: TurnListener) -> HeadlessExchange:
        return HeadlessExchange(self.program, assignment, listener)
