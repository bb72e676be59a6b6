"""The lines of a reply that state a verdict."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from mam_invoke.protocol.lines import ReplyLine, Voice, is_rule, lines_of, undecorated

PASS, FAIL, REPLAN = "PASS", "FAIL", "REPLAN"
HEADING = "HEADING"  # "## Verdict", whose word may follow on the next line
OTHER = "OTHER"  # too loose to fail a change, but no pass counts beside it

_FLAGS = re.IGNORECASE | re.ASCII
_LONGEST_LINE = 300
_LABEL = r"(?:(?:final|overall|review|my) )?verdict"
_FAIL = r"fail(?:ed)?|not[ -]?pass(?:ed)?|reject(?:ed)?|changes[ -]?requested|request ?changes"
_WORD = rf"\[? ?(?:(?P<PASS>pass)|(?P<FAIL>{_FAIL})|(?P<REPLAN>re-?plan)) ?\]?"
_COLON = r" ?\]? ?[:：=–—-] ?"
_WHOLE_LINE = re.compile(rf"\[? ?{_LABEL}{_COLON}{_WORD}[.!]?", _FLAGS)
_HEADING = re.compile(rf"\[?{_LABEL}\]? ?[:：]?", _FLAGS)
_WORD_LINE = re.compile(rf"{_WORD}[.!]?", _FLAGS)
_OTHER = re.compile(
    rf"[^\w\"']*(?:\d+[.)] )?(?:(?:updated |revised )?{_LABEL}{_COLON}\W*(?:{_FAIL}|re-?plan)\b"
    rf"|(?:\w+: )?\[verdict ?:(?! ?pass ?\]))|(?:{_FAIL}|re-?plan)[.!]?$",
    _FLAGS,
)
_CROSSES = frozenset("❌✗✘🔴⚠🚫⛔")
_SIGNS = re.compile(f"[✅✔✓🟢\ufe0f{''.join(_CROSSES)}]")
_AGREEMENT = re.compile(r"\[? ?plan ?: ?agreed? ?\]?\.?", _FLAGS)
_MAY_STATE_ONE = re.compile(r"verdict|pass|fail|reject|changes|plan", _FLAGS)  # a quick look


@lru_cache(maxsize=4)
def verdict_rows(reply: str) -> Mapping[int, str]:
    """PASS, FAIL, REPLAN, HEADING or OTHER, for each row that is one of these."""
    lines = lines_of(reply)
    stated: dict[int, str] = {}
    above = -1  # the last row with text
    for row, line in enumerate(lines):
        if line.voice is not Voice.QUOTED and _MAY_STATE_ONE.search(line.text):
            word = _stated(lines, row, under_heading=stated.get(above) == HEADING)
            if word:
                stated[row] = word
        if not is_rule(line.text):
            above = row
    return stated


def agrees_with_plan(reply: str) -> bool:
    own = (line.text for line in lines_of(reply) if line.voice is Voice.OWN)
    return any(_AGREEMENT.fullmatch(_words(text)) for text in own)


def _stated(lines: Sequence[ReplyLine], row: int, under_heading: bool) -> str | None:
    words, is_own = _words(lines[row].text), lines[row].voice is Voice.OWN
    match = _WHOLE_LINE.fullmatch(words) or (under_heading and _WORD_LINE.fullmatch(words))
    if match and match.lastgroup == PASS:
        return PASS if is_own and _stands_alone(lines, row) else None
    if match:
        return match.lastgroup if is_own else OTHER
    if is_own and _HEADING.fullmatch(words):
        return OTHER if _CROSSES.intersection(lines[row].text) else HEADING
    return OTHER if _OTHER.match(words) else None


def _words(line: str) -> str:
    # A bullet stays: a list of the possible verdicts is no verdict.
    text = re.sub(r"^\s*\* ", "- ", line[:_LONGEST_LINE])
    cut = "..." if line[_LONGEST_LINE:].strip() else ""
    return " ".join(_SIGNS.sub("", undecorated(text)).split()) + cut


def _stands_alone(lines: Sequence[ReplyLine], row: int) -> bool:
    """Whether a pass line is plain: not indented, crossed out, or part of a wrapped sentence."""
    text = lines[row].text
    if re.match(r" {4}| *\t", text) or _CROSSES.intersection(text):
        return False
    before = lines[row - 1].text.strip() if row else ""
    after = lines[row + 1].text.strip() if row + 1 < len(lines) else ""
    in_quotes = before.endswith(('"', "“", "`")) and after.startswith(('"', "”", "`"))
    between_code_blocks = before.endswith("```") and after.startswith("```")
    mid_sentence = after[:1].islower() and (before[-1:].isalpha() or before.endswith(","))
    return not ((in_quotes and not between_code_blocks) or mid_sentence)
