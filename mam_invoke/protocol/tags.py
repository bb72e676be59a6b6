"""Cutting a reply into its tagged paragraphs, and the text outside them."""

import re
from collections.abc import Container
from typing import NamedTuple

from mam_invoke.protocol.lines import Voice, lines_of
from mam_invoke.protocol.verdict_lines import is_verdict_line

# Brackets may nest, since paths such as app/[id]/page.tsx have them.
_TAG = re.compile(
    r"(?P<lead>[-+*#_`•\s]{0,12}(?:\d+[.)][*_`\s]{0,6})?)\\?[\[［【][\s*]{0,4}"
    r"(?P<name>FINDING|NOTE|REBUT|ACCEPT|BLOCKED|COMMIT|END(?=\]))(?![a-z0-9_])"
    r"(?P<label>(?:[^\[\]］】]|\[\[?[^\[\]]{0,80}\]\]?){0,400}?)\\?[\]］】](?!\((?:https?:|#))"
    r"(?P<close>[*_`]{1,3}(?=[\s:：]|$))?"
    r"(?:[:：](?:\*\*(?=\s|$))?|\s+[:：](?=\s))?\s*(?P<text>.*)",
    re.IGNORECASE,
)

_ITEM = re.compile(r"(?P<indent> {0,12})(?:(?P<bullet>[-+*•])|\d{1,4}[.)])\s+(?P<text>.*)")
_NIT = re.compile(r"[*_]{0,2}(?:nit(?:pick)?s?|minor|optional|no[nt][- ]blocking)[*_]{0,2}:", re.I)

BESIDE_FINDING = "ITEM"  # stands for the tag of an untagged item in a list of findings


class Paragraph(NamedTuple):
    tag: str  # FINDING, NOTE and so on; empty for text outside every tag
    label: str  # what follows the name inside the brackets
    text: str
    start: int  # its rows in the reply
    end: int


def paragraphs_of(reply: str, echoed: Container[int] = ()) -> list[Paragraph]:
    """Each runs to the next tag or the verdict, so that its code and its reasons stay with it.

    A finding also ends at the next item of its own list, and at a line such as "Nit: ...".
    """
    found: list[Paragraph] = []
    tag, label, start = "", "", 0
    body: list[str] = []

    def close(end: int) -> None:
        text = "\n".join(body).strip()
        if tag or text:
            found.append(Paragraph(tag, label, text, start, end))

    lines = lines_of(reply)
    for row, line in enumerate(lines):
        spoken = line.voice is not Voice.QUOTED and row not in echoed
        match = _TAG.match(line.text) if spoken else None
        is_in_finding = spoken and tag in ("FINDING", BESIDE_FINDING)
        if match:
            close(row)
            tag, label, start = match["name"].upper(), match["label"].strip(" *"), row
            body = [_first_line(match)]
        elif spoken and is_verdict_line(line.text):
            close(row)
            tag, label, start, body = "", "", row + 1, []
        elif is_in_finding and (item := _next_item(lines[start].text, line.text)) is not None:
            close(row)
            tag, label, start, body = BESIDE_FINDING, "", row, [item]
        elif is_in_finding and _NIT.match(line.text):
            close(row)
            tag, label, start, body = "NOTE", "", row, [line.text]
        else:
            body.append(line.text)
    close(len(lines))
    return found


def _next_item(first: str, line: str) -> str | None:
    """The text of `line`, if it is a later item of the list that `first` is in."""
    above, item = _ITEM.match(first[:40]), _ITEM.match(line)
    if above and item and above.group("indent", "bullet") == item.group("indent", "bullet"):
        return item["text"]
    return None


def _first_line(match: re.Match[str]) -> str:
    """Without the end of the emphasis that began before the tag."""
    opened = re.search(r"[*_`]+$", match["lead"])
    text = match["text"]
    if opened and not match["close"] and text.count(opened[0][::-1]) % 2:
        before, _, after = text.rpartition(opened[0][::-1])
        return before + after
    return text
