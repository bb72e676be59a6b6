"""Reading a turn's reply, and writing it into the journal."""

import contextlib
import shutil

from mam_invoke.engine import masking
from mam_invoke.engine.run import Run
from mam_invoke.engine.showing import taking
from mam_invoke.journal.events import turns as events
from mam_invoke.journal.turn import Turn
from mam_invoke.journal.usage import Usage, read_usage_file
from mam_invoke.protocol.flaw import Flaw
from mam_invoke.protocol.replies import ReplyFile
from mam_invoke.protocol.reviews import Reading, judge_reply, read_review
from mam_invoke.protocol.tags import read_blocked
from mam_invoke.system.errors import MamError
from mam_invoke.system.text import one_line

_MOST_GISTS = 50


def record_reply(run: Run, turn: Turn, reply: ReplyFile, usage: Usage | None = None) -> None:
    reading, gist, question = Reading(None), [], None
    if reply.problem:
        reading = Reading(None, Flaw.UNUSABLE, reply.problem)
    else:
        question = read_blocked(reply.text, run.state.task)
    if turn.kind.gives_verdict and not reading.flaw and not question:
        tries = run.state.turns_by_key[turn.key]
        asked_about = {each.flaw for each in tries if each.flaw and each.counts_as_try}
        reading = judge_reply(reply.text, run.state.task, asked_about)
        findings = read_review(reply.text).findings[:_MOST_GISTS]
        gist = [one_line(finding.text) for finding in findings if finding.text]
    usage = usage or _stated_usage(run, turn)
    if not reply.problem and not question:
        taking.take(run, turn, reply.text)
    masking.mask_folder(run.turn_folder(turn))
    _copy_to_run_folder(run, turn)
    run.record(
        events.TurnReplied(
            turn=turn.id,
            text=reply.text,
            flaw=reading.flaw,
            problem=reading.problem,
            verdict=reading.verdict,
            gist=gist,
            question=question,
            usage=usage,
        )
    )
    if run.options.max_tokens and (not usage or usage.tokens is None):
        run.warn(f"--max-tokens cannot see the tokens of '{turn.session}', so they do not count")
    if run.options.max_cost and (not usage or usage.cost_usd is None):
        run.warn(f"--max-cost cannot see the cost of '{turn.session}', so it does not count")


def _stated_usage(run: Run, turn: Turn) -> Usage | None:
    path = run.turn_folder(turn) / "usage.json"
    if not path.is_file():
        return None
    try:
        return read_usage_file(path)
    except MamError as problem:
        run.warn(f"The usage of a turn of '{turn.session}' is unknown: {problem}")
        return None


def _copy_to_run_folder(run: Run, turn: Turn) -> None:
    """A run outlives its checkout."""
    reply = run.turn_folder(turn) / "reply.md"
    if reply.parents[1] != run.stored.folder and reply.is_file():
        with contextlib.suppress(OSError):  # the journal has its text too
            shutil.copy(reply, run.stored.folder / turn.folder, follow_symlinks=False)
