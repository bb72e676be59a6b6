"""A reply as the reviewer's own passages: headings, list items, table rows and paragraphs."""

import re
import unicodedata
from collections.abc import Container, Iterator
from typing import NamedTuple

from mam_invoke.protocol.lines import Voice, lines_of

_ITEM = re.compile(r"\s*(?:[-+*•・]|\d{1,4}[.)])\s+")
_STARTS_ANEW = re.compile(r"\s*(?:[#|>\[【]|\*\*|[^:：]{1,25}[:：](?:\s|$))")
_HEADING = re.compile(r"\s*(?:#{1,6}\s.*|\*\*[^*]{1,80}\*\*[:：]?|[^:：.。]{1,60}[:：])\s*")
_RULE = re.compile(r"[-=*_|:\s]*|\s*(?:```|~~~).*")
_ALERT = re.compile(r"\s*>\s*(?:\[!|[⚠❌⛔🚫]|\*\*(?:warning|caution|important|block))", re.I)
_ENDS = tuple(".!?:]|。！？：")
_WRAPPED_AT = 50  # a shorter line was ended on purpose, unless lower case follows


class Passage(NamedTuple):
    text: str  # as written, on one line
    start: int  # its rows in the reply
    end: int
    is_quoted: bool
    is_heading: bool
    is_item: bool
    plain: str


def plain(text: str) -> str:
    """In lower case, with no list mark, heading mark or emphasis."""
    item = _ITEM.match(text)
    text = unicodedata.normalize("NFKC", text[item.end() :] if item else text).lower()
    text = re.sub(r"[*\\\u200b\ufeff\ufe0f]|(?<![a-z0-9])_|_(?![a-z0-9])|</?[a-z]{1,7}>", "", text)
    return " ".join(text.replace("’", "'").replace("_", " ").split()).lstrip("#> ")


def passages_of(reply: str, skipped: Container[int] = ()) -> Iterator[Passage]:
    """Lines that were only wrapped are joined, so that a "not" stays with its sentence."""
    parts: list[str] = []
    start, is_quoted, in_alert = 0, False, False
    for row, line in enumerate(lines_of(reply)):
        # A quotation that is styled as a warning is the reviewer's own.
        in_alert = line.voice is Voice.QUOTED and (in_alert or bool(_ALERT.match(line.text)))
        quoted = line.voice is Voice.QUOTED and not in_alert
        is_empty = row in skipped or _RULE.fullmatch(line.text)
        if parts and (is_empty or quoted or is_quoted or not _continues(parts[-1], line.text)):
            yield _passage(parts, start, is_quoted)
            parts = []
        if is_empty:
            continue
        if not parts:
            start, is_quoted = row, quoted
        parts.append(line.text.strip())
    if parts:
        yield _passage(parts, start, is_quoted)


def _passage(lines: list[str], start: int, is_quoted: bool) -> Passage:
    text = " ".join(lines)
    is_heading, is_item = bool(_HEADING.fullmatch(text[:200])), bool(_ITEM.match(text))
    return Passage(text, start, start + len(lines), is_quoted, is_heading, is_item, plain(text))


def _continues(above: str, line: str) -> bool:
    if above.startswith("#") or above.endswith(_ENDS) or _ITEM.match(line):
        return False
    if _STARTS_ANEW.match(line):
        return False
    return len(above) >= _WRAPPED_AT or line.lstrip()[:1].islower()
