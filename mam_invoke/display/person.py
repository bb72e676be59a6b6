"""The user at a terminal: deciding on a plan, and answering a blocked agent."""

import sys
from typing import TextIO

from mam_invoke.display import question
from mam_invoke.display.console import Console, in_foreground, is_terminal
from mam_invoke.display.live import LiveView
from mam_invoke.display.plan_choice import PlanDialogue
from mam_invoke.engine.job import Person, PlanChoice
from mam_invoke.journal.state import RunState
from mam_invoke.journal.store import StoredRun


def person_at_terminal(console: Console, view: LiveView, answers: bool = True) -> Person | None:
    """None when there is no terminal to ask on. Without `answers`, no question is waited on."""
    stream = next(filter(is_terminal, (console.stream, sys.stderr)), None)
    if not stream or not is_terminal(sys.stdin) or not in_foreground(sys.stdin):
        return None
    return _AtTerminal(console, view, stream, answers)


class _AtTerminal:
    def __init__(self, console: Console, view: LiveView, stream: TextIO, answers: bool) -> None:
        self._console, self._view, self._stream = console, view, stream
        self._answers = answers

    def decide_on_plan(self, state: RunState, stored: StoredRun) -> PlanChoice:
        with self._view.paused():
            return PlanDialogue(self._console, self._stream, state, stored).ask_for_choice()

    def answer(self, state: RunState, stored: StoredRun, timeout: float) -> str | None:
        if not self._answers:
            return None
        with self._view.paused():
            return question.ask(self._console, self._stream, state, stored, timeout)
