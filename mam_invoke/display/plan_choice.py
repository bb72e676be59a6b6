"""`--approve-plan` on a terminal: show the plan, and ask what is to become of it."""

import os
import re
import subprocess
import sys
from typing import TextIO

from mam_invoke.display.console import Console, write
from mam_invoke.display.lines import ACTIVE, STRONG, WAITING, Line, Part, line
from mam_invoke.engine.job import PlanChoice
from mam_invoke.journal.state import RunState
from mam_invoke.journal.store import StoredRun
from mam_invoke.system import files, limits, programs
from mam_invoke.system.errors import MamError

_ANSWERS = {
    **dict.fromkeys(("a", "accept", "y", "yes"), "accept"),
    **dict.fromkeys(("e", "edit"), "edit"),
    **dict.fromkeys(("c", "comment"), "return"),
    **dict.fromkeys(("s", "stop", "q", "quit", "n", "no"), "stop"),
}
_INDENT_AND_BULLET = re.compile(r" *(?:(?:[-*+]|\d+[.)]) +)?")


class PlanDialogue:
    def __init__(
        self, console: Console, stream: TextIO, state: RunState, stored: StoredRun
    ) -> None:
        self._console, self._stream, self._state, self._stored = console, stream, state, stored

    def ask_for_choice(self) -> PlanChoice:
        title = line(Part("The plan awaits your approval", f"{STRONG} {WAITING}"), fit="rule")
        rows = self._state.plan.text.expandtabs(4).split("\n")
        self._console.show([line(""), title, *map(_plan_line, rows), line("")], self._stream)
        back = "send it back with a [c]omment, " if self._state.planner else ""
        while True:
            answer = self._ask(f"[a]ccept, [e]dit, {back}or [s]top? ")
            action = "stop" if answer is None else _ANSWERS.get(answer.lower())
            if action in ("accept", "stop") or (action == "edit" and self._edit()):
                return PlanChoice(action)
            if (
                action == "return"
                and back
                and (comment := self._ask("Your comment, on one line: "))
            ):
                return PlanChoice(action, comment)

    def _ask(self, question: str) -> str | None:
        """None once the input has ended."""
        write(self._stream, question)
        try:
            typed = os.read(sys.stdin.fileno(), 65536)  # a terminal gives one line
        except OSError:
            return None
        if not typed.endswith(b"\n"):
            write(self._stream, "\n")
        return typed.decode("utf-8", "replace").strip() if typed else None

    def _edit(self) -> bool:
        """Whether the editor left a plan. If not, the file is put back as it was."""
        editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
        path = self._stored.plan_file
        try:
            # As git runs it: the variable may hold flags, and the path stays an argument.
            argv = [programs.shell(), "-c", f'{editor} "$@"', editor, str(path)]
            if status := subprocess.call(argv, stdout=self._stream):
                raise MamError(
                    f"The editor '{editor}' exited with {status}. Check $VISUAL or $EDITOR."
                )
            if files.read_text(path, limits.REPLY_BYTES).strip():
                return True
            raise MamError("The edited plan is empty.")
        except MamError as problem:
            self._console.complain(f"[!] {problem} The plan stays as it was.")
        files.write_private(path, self._state.plan.text + "\n")
        return False


def _plan_line(row: str) -> Line:
    """The Markdown source, since rendering it could hide words that the creator will get."""
    if row.startswith("#"):
        return line("  ", Part(row, STRONG))
    start = _INDENT_AND_BULLET.match(row)
    head = start[0] if start else ""
    pieces = re.split(r"(`[^`]+`)", row[len(head) :])
    parts = (Part(piece, ACTIVE if at % 2 else "") for at, piece in enumerate(pieces))
    return line(f"  {head}", *parts)
