"""Reading a review by its tags alone. Doubt may cost a turn; it never gives a pass."""

from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from mam_invoke.protocol.flaw import Flaw
from mam_invoke.protocol.lines import echo_of, is_rule
from mam_invoke.protocol.paragraphs import buried_tags, is_exactly, paragraphs_of
from mam_invoke.protocol.tags import Tagged, as_named_test, as_tagged
from mam_invoke.protocol.verdicts import FAIL, HEADING, OTHER, PASS, REPLAN, verdict_rows

_BARE_APPROVALS = ("lgtm", "looks good", "looks good to me", "looks fine", "fine", "ok", "pass")


class Review(NamedTuple):
    findings: list[Tagged]
    notes: list[Tagged]
    checked: list[str]
    untagged: str  # word for word


class Reading(NamedTuple):
    """A verdict, or why the reviewer is asked again."""

    verdict: str | None
    flaw: Flaw | None = None
    problem: str = ""  # the flaw in words, which go on from "your last reply"


@lru_cache(maxsize=4)
def read_review(reply: str) -> Review:
    findings: list[Tagged] = []
    notes, checked, untagged = [], [], []
    rows = reply.split("\n")
    awaits_test = False
    for paragraph in paragraphs_of(reply):
        if paragraph.says_none:
            continue
        if paragraph.tag in ("NOTE", "CHECKED"):  # they must not hide an objection
            untagged += buried_tags(reply, paragraph)
        if paragraph.tag == "FINDING":
            findings.append(as_tagged(paragraph))
            awaits_test = True
        elif paragraph.tag == "TEST" and awaits_test:
            findings[-1] = findings[-1]._replace(test=as_named_test(paragraph))
            awaits_test = False
        elif paragraph.tag == "NOTE":
            notes.append(as_tagged(paragraph))
            awaits_test = False
        elif paragraph.tag == "CHECKED":
            checked.append(f"{paragraph.label.lstrip(':： ')} {paragraph.text}".strip())
        elif paragraph.tag == "END":
            untagged.append(paragraph.text)
        else:  # a tag that reviews do not have is text like any other
            untagged.append("\n".join(rows[paragraph.start : paragraph.end]).lstrip("\n").rstrip())
    text = "\n\n".join(each for each in untagged if not all(map(is_rule, each.split("\n"))))
    return Review(
        findings,
        [note for note in notes if note.text],
        [each for each in checked if each],
        "" if is_exactly(text, _BARE_APPROVALS) else text,
    )


def judge_reply(reply: str, task: str = "", asked_about: Collection[Flaw] = ()) -> Reading:
    """`asked_about` holds the flaws of the reviewer's earlier tries: each has one ask."""
    echoed = echo_of(task, reply)
    said = {word for row, word in verdict_rows(reply).items() if row not in echoed} - {HEADING}
    if said <= {OTHER}:
        return Reading(None, Flaw.NO_VERDICT, "had no verdict on a line of its own")
    if PASS not in said:
        return Reading(REPLAN if REPLAN in said else FAIL)
    if said != {PASS}:
        problem = "had no verdict that counts: it gave a pass, and another verdict"
        return Reading(None, Flaw.NO_VERDICT, problem)
    review = read_review(reply)
    if review.findings and Flaw.FINDING in asked_about:
        return Reading(FAIL)
    if review.findings:
        return Reading(None, Flaw.FINDING, "gave a pass, and also a finding")
    if review.untagged and Flaw.UNTAGGED not in asked_about:
        return Reading(None, Flaw.UNTAGGED, "gave a pass, and also text with no tag")
    return Reading(PASS)


def words_in_question(reply: str, flaw: Flaw | None) -> str:
    """What to quote when a pass is asked for again."""
    if flaw is Flaw.FINDING:
        rows = reply.split("\n")
        found = (each for each in paragraphs_of(reply) if each.tag == "FINDING")
        return "\n\n".join("\n".join(rows[each.start : each.end]).strip() for each in found)
    return read_review(reply).untagged if flaw is Flaw.UNTAGGED else ""
