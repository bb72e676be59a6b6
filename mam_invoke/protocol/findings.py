"""Reading the tagged paragraphs of a review or a rebuttal."""

import re
from typing import NamedTuple

from mam_invoke.protocol.lines import Voice, lines_of
from mam_invoke.protocol.verdicts import is_verdict_line

_TAG = re.compile(
    r"[-+*#_`\s]{0,12}(?:\d+[.)][*_`\s]{0,6})?\\?\[\s*(?P<tag>FINDING|REBUT|ACCEPT)\b"
    r"(?P<ids>[^\]]{0,80})\](?:[*_`]{1,3}(?=[\s:]|$))?[:\s]*(?P<text>.*)",
    re.IGNORECASE,
)


class Tagged(NamedTuple):
    ids: tuple[str, ...]  # the findings that it cites, as F2
    text: str


def read_findings(reply: str) -> list[Tagged]:
    return _paragraphs(reply, "FINDING")


def read_rebuttals(reply: str) -> dict[str, str]:
    """The reason given for each disputed finding."""
    return {id_: found.text for found in _paragraphs(reply, "REBUT") for id_ in found.ids}


def without_verdict(reply: str) -> str:
    kept = (
        line.text
        for line in lines_of(reply)
        if line.voice is Voice.QUOTED or not is_verdict_line(line.text)
    )
    return "\n".join(kept).strip()


def _paragraphs(reply: str, wanted: str) -> list[Tagged]:
    """Each runs to the next tag or the verdict, so that its code and its reasons stay with it."""
    found: list[tuple[tuple[str, ...], list[str]]] = []
    body: list[str] = []
    for line in lines_of(reply):
        spoken = line.voice is not Voice.QUOTED
        if spoken and (match := _TAG.match(line.text)):
            body = [match["text"]]
            if match["tag"].upper() == wanted:
                # A reviewer's bare number is its own counting; a creator's can only mean ours.
                cited = r"\bF?(\d{1,6})\b" if wanted == "REBUT" else r"\bF(\d{1,6})\b"
                numbers = re.findall(cited, match["ids"].upper())
                found.append((tuple(f"F{int(number)}" for number in numbers), body))
        elif spoken and is_verdict_line(line.text):
            body = []
        else:
            body.append(line.text)
    return [Tagged(ids, "\n".join(lines).strip()) for ids, lines in found]
