"""Writing what happens to a turn into the journal: its progress, and its reply."""

import contextlib
import shutil
from collections.abc import Mapping
from typing import Any

from mam_invoke.engine import judging
from mam_invoke.engine.run import Run
from mam_invoke.journal.events import turns as events
from mam_invoke.journal.turn import Turn
from mam_invoke.journal.usage import Usage, read_usage_file
from mam_invoke.protocol.findings import read_blocked, read_findings
from mam_invoke.protocol.replies import ReplyFile
from mam_invoke.system.errors import MamError
from mam_invoke.system.text import one_line
from mam_invoke.transports.interface import Hold, TurnListener

_MOST_GISTS = 50


class TurnRecorder(TurnListener):
    def __init__(self, run: Run, turn: str) -> None:
        self.hold: Hold | None = None
        self._run = run
        self._turn = turn

    def delivered(self) -> None:
        self._run.record(events.TurnDelivered(turn=self._turn))

    def waiting(self, hold: Hold) -> None:
        self.hold = hold
        detail = one_line(hold.detail)
        self._run.record(events.TurnWaiting(turn=self._turn, reason=hold.reason, detail=detail))

    def working(self) -> None:
        self.hold = None
        self._run.record(events.TurnWorking(turn=self._turn))

    def reminded(self) -> None:
        self._run.record(events.TurnReminded(turn=self._turn))

    def doing(self, activity: str) -> None:
        self._run.record(events.TurnActivity(turn=self._turn, activity=one_line(activity)))

    def remember(self, memory: Mapping[str, Any]) -> None:
        self._run.record(events.TurnRemembered(turn=self._turn, memory=dict(memory)))

    def warn(self, text: str, advice: str = "") -> None:
        self._run.warn(text, advice)


def record_reply(run: Run, turn: Turn, reply: ReplyFile, usage: Usage | None = None) -> None:
    problem, verdict, gist, question = reply.problem, None, [], None
    if not problem:
        question = read_blocked(reply.text, run.state.task)
    if turn.kind.gives_verdict and not problem and not question:
        verdict, problem = judging.read_review(run.state, turn, reply.text)
        findings = read_findings(reply.text)[:_MOST_GISTS]
        gist = [one_line(finding.text) for finding in findings if finding.text]
    usage = usage or _stated_usage(run, turn)
    _copy_to_run_folder(run, turn)
    run.record(
        events.TurnReplied(
            turn=turn.id,
            text=reply.text,
            problem=problem,
            verdict=verdict,
            gist=gist,
            question=question,
            usage=usage,
        )
    )
    if run.options.max_tokens and (not usage or usage.tokens is None):
        run.warn(f"--max-tokens cannot see the tokens of '{turn.session}', so they do not count")


def _stated_usage(run: Run, turn: Turn) -> Usage | None:
    path = run.agents_folder / turn.folder / "usage.json"
    if not path.is_file():
        return None
    try:
        return read_usage_file(path)
    except MamError as problem:
        run.warn(f"The usage of a turn of '{turn.session}' is unknown: {problem}")
        return None


def _copy_to_run_folder(run: Run, turn: Turn) -> None:
    """A run outlives its checkout."""
    if run.agents_folder == run.stored.folder:
        return
    reply = run.agents_folder / turn.folder / "reply.md"
    if reply.is_file():
        with contextlib.suppress(OSError):  # the journal has its text too
            shutil.copy(reply, run.stored.folder / turn.folder, follow_symlinks=False)
