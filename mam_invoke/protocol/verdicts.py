"""Reading a verdict. Doubt may cost a turn; it never gives a pass."""

import re
from collections.abc import Collection
from typing import NamedTuple

from mam_invoke.protocol.lines import Voice, echo_of, lines_of
from mam_invoke.protocol.verdict_lines import (
    FAIL,
    PASS,
    REPLAN,
    is_agreement_line,
    stated_verdicts,
)
from mam_invoke.system.text import one_line

__all__ = ["FAIL", "PASS", "REPLAN", "Reading", "agrees_with_plan", "judge_reply", "read_verdict"]

NO_VERDICT = "had no verdict"  # how every such problem starts
# Compiling the wording of a language takes time, which the commonest passes need not spend.
BARE_APPROVAL = re.compile(
    r"\W*(?:(?:looks (?:good|fine|right)(?: to me)?|lgtm|fine|good|ok|verdict|pass)\b\W*)*",
    re.IGNORECASE,
)


class Reading(NamedTuple):
    verdict: str | None
    problem: str = ""  # why there is none; it goes on from "your last reply"


def judge_reply(
    reply: str,
    task: str = "",
    open_ids: Collection[str] | None = None,
    settled_ids: Collection[str] = (),
) -> Reading:
    """The verdict, or why the reply has none.

    A pass would close the findings `open_ids`; None stands for any id. It says nothing of
    `settled_ids`, such as those that the user dismissed, so words about these do not count.
    """
    echoed = echo_of(task, reply, "verdict")
    said, against = stated_verdicts(reply, echoed)
    if not said:
        return Reading(None, f"{NO_VERDICT} on a line of its own")
    if PASS not in said:
        return Reading(REPLAN if REPLAN in said else FAIL)
    if against or said != {PASS}:
        return Reading(None, _contradiction("also a verdict against the change", against))
    if len(reply) < 100 and BARE_APPROVAL.fullmatch(reply):
        return Reading(PASS)
    problem = _doubt(reply, task, open_ids, settled_ids)
    return Reading(None, problem) if problem else Reading(PASS)


def read_verdict(reply: str, task: str = "") -> str | None:
    """PASS, FAIL or REPLAN; None when there is no verdict, or the reply contradicts it."""
    return judge_reply(reply, task).verdict


def agrees_with_plan(reply: str) -> bool:
    return any(line.voice is Voice.OWN and is_agreement_line(line.text) for line in lines_of(reply))


def _doubt(
    reply: str, task: str, open_ids: Collection[str] | None, settled: Collection[str]
) -> str:
    from mam_invoke.protocol.findings import as_tagged
    from mam_invoke.protocol.objections import Kind, objections_in
    from mam_invoke.protocol.remarks import lets_go
    from mam_invoke.protocol.tags import paragraphs_of

    skipped = echo_of(task, reply, "")
    for paragraph in paragraphs_of(reply, skipped):
        if paragraph.tag != "FINDING":
            continue
        found = as_tagged(paragraph)
        cited = [id_ for id_ in found.ids if id_ not in settled]
        kept = [id_ for id_ in cited if open_ids is None or id_ in open_ids]
        if kept and not lets_go(found.text):
            return _contradiction(f"also kept {kept[0]} open", found.text)
    objection = next(objections_in(reply, skipped, settled), None)
    if not objection:
        return ""
    if objection.kind is Kind.PROMISE:
        return _contradiction("only as a promise or an example", objection.passage.text)
    return _contradiction("also an objection", objection.passage.text)


def _contradiction(what: str, words: str) -> str:
    quoted = f' ("{one_line(words, 200)}")' if words else ""
    return f"{NO_VERDICT} that counts: it gave a pass, but {what}{quoted}"
