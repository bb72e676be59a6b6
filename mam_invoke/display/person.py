"""The user at a terminal: deciding on a plan, and answering a blocked agent."""

import os
import subprocess
import sys
from dataclasses import dataclass
from typing import TextIO

from mam_invoke.display import keyboard
from mam_invoke.display.console import Console, in_foreground, is_terminal, write
from mam_invoke.display.lines import Line, Part, line, quoted
from mam_invoke.display.live import LiveView
from mam_invoke.display.styles import QUIET, STRONG, WAITING
from mam_invoke.display.summary import question_lines
from mam_invoke.engine.job import Person, PlanChoice
from mam_invoke.journal.state import RunState
from mam_invoke.journal.store import StoredRun
from mam_invoke.system import clock, files, limits, programs
from mam_invoke.system.errors import MamError
from mam_invoke.system.text import duration

LOOK_EVERY = 0.25  # for an answer through `mam.say`


def person_at_terminal(console: Console, view: LiveView, answers: bool = True) -> Person | None:
    """None when there is no terminal to ask on. Without `answers`, no question is waited on."""
    stream = next(filter(is_terminal, (console.stream, sys.stderr)), None)
    if not stream or not is_terminal(sys.stdin) or not in_foreground(sys.stdin):
        return None
    return _AtTerminal(console, view, stream, answers)


@dataclass
class _AtTerminal:
    console: Console
    view: LiveView
    stream: TextIO
    answers: bool

    def decide_on_plan(self, state: RunState, stored: StoredRun) -> PlanChoice:
        back = "send it back with a [c]omment, " if state.planner else ""
        with self.view.paused():
            # The Markdown source, since rendering it could hide words that the creator will get.
            self._present("The plan awaits your approval", quoted(state.plan.text))
            while True:
                answer = self._ask(f"[a]ccept, [e]dit, {back}or [s]top? ")
                match "stop" if answer is None else answer.lower():
                    case "a" | "accept" | "y" | "yes":
                        return PlanChoice("accept")
                    case "s" | "stop" | "q" | "quit" | "n" | "no":
                        return PlanChoice("stop")
                    case "e" | "edit" if self._edit_plan(state, stored):
                        return PlanChoice("edit")
                    case "c" | "comment" if back and (comment := self._ask("Your comment: ")):
                        return PlanChoice("return", comment)

    def answer(self, state: RunState, stored: StoredRun, timeout: float) -> str | None:
        """None when the user gives no answer here."""
        if not (self.answers and in_foreground(sys.stdin)):
            return None
        hint = (
            f"Enter alone stops the run, to answer later. So does {duration(timeout)} of silence."
        )
        with self.view.paused():
            lines = [*question_lines(state), line(""), line("", Part(hint, QUIET))]
            self._present("An agent needs your answer", lines)
            write(self.stream, "Your answer: ")
            deadline = clock.now() + timeout
            while clock.now() < deadline and not stored.unread_guidance(state):
                if keyboard.has_input(LOOK_EVERY):
                    return keyboard.read(self.stream) or None
            keyboard.drop_typed_text()
            write(self.stream, "\n")
        return None

    def _present(self, title: str, lines: list[Line]) -> None:
        keyboard.drop_typed_text()
        rule = line(Part(title, f"{STRONG} {WAITING}"), fit="rule")
        self.console.show([line(""), rule, *lines, line("")], self.stream)

    def _ask(self, question: str) -> str | None:
        write(self.stream, question)
        return keyboard.read(self.stream)

    def _edit_plan(self, state: RunState, stored: StoredRun) -> bool:
        """Whether the editor left a plan. If not, the file is put back as it was."""
        editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
        try:
            # As git runs it: the variable may hold flags, and the path stays an argument.
            argv = [programs.shell(), "-c", f'{editor} "$@"', editor, str(stored.plan_file)]
            if status := subprocess.call(argv, stdout=self.stream):
                raise MamError(
                    f"The editor '{editor}' exited with {status}. Check $VISUAL or $EDITOR."
                )
            if files.read_text(stored.plan_file, limits.REPLY_BYTES).strip():
                return True
            raise MamError("The edited plan is empty.")
        except MamError as problem:
            self.console.complain(f"[!] {problem} The plan stays as it was.")
        files.write_private(stored.plan_file, state.plan.text + "\n")
        return False
