"""Running the user's `--notify` command. Whatever it does, the run goes on."""

import contextlib
import json
import threading
from pathlib import Path

from mam_invoke.journal.events.event import Event
from mam_invoke.journal.events.people import PlanShown, QuestionShown
from mam_invoke.journal.events.turns import TurnWaiting
from mam_invoke.journal.result import Result
from mam_invoke.journal.state import RunState
from mam_invoke.journal.turn import NEEDS_USER
from mam_invoke.system import keys, programs
from mam_invoke.system.errors import MamError, os_problem
from mam_invoke.system.limits import MIB
from mam_invoke.system.text import Say, counted, listed, one_line

TIMEOUT = 10.0


class Notifier:
    def __init__(self, command: str | None, root: Path, warn: Say) -> None:
        self._command, self._root, self._warn = command, root, warn
        self._threads: list[threading.Thread] = []

    def __call__(self, event: Event, state: RunState) -> None:
        if isinstance(event, TurnWaiting) and event.reason in NEEDS_USER:
            turn = state.turns[event.turn]
            message = f"{turn.session} needs you: {NEEDS_USER[turn.waiting]}"
            self.send(
                event="needs_user", run=state.id, message=message, reason=turn.waiting,
                session=turn.session, detail=turn.waiting_detail, attach=turn.attach,
            )  # fmt: skip
        elif isinstance(event, PlanShown):
            message = "The plan awaits your approval"
            self.send(event="needs_user", run=state.id, message=message, reason="plan")
        elif isinstance(event, QuestionShown):
            asking = [turn.session for turn in state.blocked_turns]
            message = f"{listed(asking)} needs your answer: {one_line(str(state.question), 500)}"
            self.send(
                event="needs_user", run=state.id, message=message, reason="question",
                session=asking[0], question=state.question,
            )  # fmt: skip

    def finish(self, result: Result | None) -> None:
        """Tell of the end, and give the commands their time."""
        if result:
            self.send(event="ended", message=_last_words(result), **result.as_dict())
        with contextlib.suppress(KeyboardInterrupt):  # the run's exit code is settled
            for thread in self._threads:
                thread.join()

    def send(self, **payload: object) -> None:
        if self._command:
            data = json.dumps(payload).encode() + b"\n"
            self._threads.append(threading.Thread(target=self._run, args=(data,), daemon=True))
            self._threads[-1].start()

    def _run(self, data: bytes) -> None:
        try:
            command = keys.unmasked(str(self._command))
        except MamError as error:
            self._warn(str(error))
            return
        # The outer shell holds the pipe open, so a command that closes its output is timed too.
        argv = ["/bin/sh", "-c", '"$0" -c "$1" 2>&1; exit $?', programs.shell(), command]
        try:
            output = programs.run(
                argv, timeout=TIMEOUT, stdin=data, cwd=self._root, most_output=MIB
            )
        except programs.TooMuchOutput:
            self._warn("The --notify command was stopped, since it printed over 1 MiB")
        except MamError:
            self._warn(f"The --notify command was stopped, since it took over {TIMEOUT:g}s")
        except OSError as error:
            self._warn(f"The --notify command could not start: {os_problem(error)}")
        else:
            if output.status != 0:
                cause = one_line(output.text, 500) or f"exit {output.status}"
                self._warn(f"The --notify command failed: {cause}")


def _last_words(result: Result) -> str:
    """Many commands show only this, so it holds all that the user should not miss."""
    words = [f"Run {result.outcome}: {one_line(result.reason)}"]
    if result.question:
        words.append(f"The question: {one_line(result.question, 500)}")
    if result.is_empty and result.report:
        words.append(f"No file changed. The answer: {one_line(result.report, 500)}")
    remarks = {
        "dismissed finding": [finding.text for finding in result.dismissed],
        "note": [finding.text for finding in result.notes],
        "warning": result.warnings,
    }
    for noun, texts in remarks.items():
        if texts:
            words.append(f"{counted(len(texts), noun)}: {one_line(' | '.join(texts[:5]))}")
    return "\n".join(words)
