"""Cutting a reply into its tagged paragraphs, and the text outside them."""

import re
from collections.abc import Collection, Container, Sequence
from typing import NamedTuple

from mam_invoke.protocol.lines import ReplyLine, Voice, is_rule, lines_of, undecorated
from mam_invoke.protocol.verdicts import OTHER, verdict_rows

# Brackets may nest, since paths such as app/[id]/page.tsx have them.
_TAG = re.compile(
    r"(?P<lead>(?:[^\w\[［【\"'“‘>|]|_){0,40}?(?:\d+[.)][*_`\s]{0,6})?)"
    r"\\?[\[［【][\s*]{0,4}"
    r"(?P<name>FINDING|NOTE|CHECKED|REBUT|ACCEPT|BLOCKED|COMMIT|END(?=\])|TEST(?=[\s:]+[^\s\]]*[./]\w))(?![a-z0-9_])"
    r"(?P<label>(?:[^\[\]］】]|\[\[?[^\[\]]{0,80}\]\]?){0,400}?)\\?[\]］】](?!\((?:https?:|#))"
    r"(?P<close>[*_`]{1,3}(?=[\s:：]|$))?"
    r"(?:[:：](?:\*\*(?=\s|$))?|\s+[:：](?=\s))?\s*(?P<text>.*)",
    re.IGNORECASE,
)
_ITEM = re.compile(r"(?P<indent>\s*)(?:(?P<bullet>[-+*•])|\d{1,9}[.)])\s")
_STARTS_ANOTHER_BLOCK = re.compile(r" {0,3}(?:#{1,6}\s|>)")
_BLOCKING_TAG = re.compile(r"[\[［【][\s*]{0,4}(?:FINDING|BLOCKED)(?![a-z0-9_])", re.IGNORECASE)
_CODE_SPAN = re.compile(r"`{1,3}[^`]+`{1,3}")
_NONE = ("none", "nothing", "n/a", "-")


class Paragraph(NamedTuple):
    tag: str  # FINDING, NOTE and so on; empty for text outside every tag
    label: str  # what follows the name inside the brackets
    text: str
    start: int  # its rows in the reply
    end: int

    @property
    def says_none(self) -> bool:
        """Whether the tag was filled in like a form, as in "[BLOCKED] none"."""
        return bool(self.tag) and not self.label and is_exactly(self.text, _NONE)


def is_exactly(text: str, texts: Collection[str]) -> bool:
    """Apart from letter case, Markdown marks, brackets and a full stop."""
    return len(text) < 40 and undecorated(text).strip("().!").lower() in texts


def paragraphs_of(reply: str, echoed: Container[int] = ()) -> list[Paragraph]:
    """All of a reply but its verdict lines, in order."""
    lines = lines_of(reply)
    verdicts = {row for row, word in verdict_rows(reply).items() if word != OTHER}
    tags = {
        row: match
        for row, line in enumerate(lines)
        if line.voice is not Voice.QUOTED and row not in echoed and (match := _TAG.match(line.text))
    }
    starts = sorted({0, *tags, *verdicts})
    found = []
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        rest = start + 1 if start in verdicts else start
        if start in tags:
            found.append(_tagged(tags[start], lines, start, end))
            rest = found[-1].end
        if text := "\n".join(line.text for line in lines[rest:end]).strip():
            found.append(Paragraph("", "", text, rest, end))
    return found


def buried_tags(reply: str, paragraph: Paragraph) -> list[str]:
    """Each [FINDING] or [BLOCKED] that stands within its lines, with the words after it."""
    found = []
    for line in lines_of(reply)[paragraph.start : paragraph.end]:
        words = _CODE_SPAN.sub(lambda code: "`" * len(code[0]), line.text)
        if line.voice is not Voice.QUOTED and (tag := _BLOCKING_TAG.search(words)):
            found.append(line.text[tag.start() :].rstrip())
    return found


def _tagged(match: re.Match[str], lines: Sequence[ReplyLine], start: int, end: int) -> Paragraph:
    """A tag runs to the next one, so that its code and its reasons stay with it.

    One that blocks nothing covers less, or it could hide an objection below it.
    """
    tag, first = match["name"].upper(), _first_line(match)
    if tag in ("FINDING", "NOTE", "CHECKED"):
        end = _end_of_item(lines, start, end)
    if tag == "TEST":
        end = _end_of_command(lines, start, end, first)
    if tag in ("NOTE", "CHECKED") or (tag in ("FINDING", "BLOCKED") and is_exactly(first, _NONE)):
        end = _end_of_cover(lines, start, end)
    text = "\n".join([first, *(line.text for line in lines[start + 1 : end])]).strip()
    return Paragraph(tag, match["label"].strip(" *"), text, start, end)


def _end_of_command(lines: Sequence[ReplyLine], start: int, end: int, first: str) -> int:
    """A command is one line, which may stand below its tag."""
    is_below = not first and start + 1 < end and not lines[start + 1].is_code
    return start + 2 if is_below else start + 1


def _end_of_item(lines: Sequence[ReplyLine], start: int, end: int) -> int:
    """A tag in a list says nothing of the items after its own."""
    own = _ITEM.match(lines[start].text)
    if not own:
        return end
    for row in range(start + 1, end):
        item = None if lines[row].is_code else _ITEM.match(lines[row].text)
        if item and item.group("indent", "bullet") == own.group("indent", "bullet"):
            return row
        if item and len(item["indent"]) < len(own["indent"]):
            return row
    return end


def _end_of_cover(lines: Sequence[ReplyLine], start: int, end: int) -> int:
    """The end of the tag's own paragraph, and of the lists and code blocks right after it."""
    in_list, in_paragraph = bool(_ITEM.match(lines[start].text)), True
    for row in range(start + 1, end):
        text = lines[row].text
        if lines[row].is_code or not text.strip():
            in_paragraph = False
        elif is_rule(text) or _STARTS_ANOTHER_BLOCK.match(text):
            return row
        elif _ITEM.match(text) or (in_list and text.startswith(("  ", "\t"))):
            in_list = in_paragraph = True
        elif not in_paragraph:
            return row
    return end


def _first_line(match: re.Match[str]) -> str:
    """Without the end of the emphasis that began before the tag."""
    opened = re.search(r"[*_`]+$", match["lead"])
    text = match["text"]
    if opened and not match["close"] and text.count(opened[0][::-1]) % 2:
        before, _, after = text.rpartition(opened[0][::-1])
        return before + after
    return text
