"""The lines of a reply that state a verdict."""

import re
from collections.abc import Container, Sequence
from typing import NamedTuple

from mam_invoke.protocol.lines import ReplyLine, Voice, lines_of, undecorated

PASS, FAIL, REPLAN = "PASS", "FAIL", "REPLAN"

_FLAGS = re.IGNORECASE | re.ASCII
_LONGEST_LINE = 300
_LABEL = r"(?:(?:final|overall|review|my) )?verdict"
_AGAINST = r"fail(?:ed)?|not[ -]?pass(?:ed)?|reject(?:ed)?|changes[ -]?requested|request ?changes"
_WORD = rf"\[? ?(?:(?P<PASS>pass)|(?P<FAIL>{_AGAINST})|(?P<REPLAN>re-?plan)) ?\]?"
_COLON = r" ?\]? ?[:：=–—-] ?"
_WHOLE_LINE = re.compile(rf"\[? ?{_LABEL}{_COLON}{_WORD}[.!]?", _FLAGS)
_HEADING = re.compile(rf"\[?{_LABEL}\]? ?[:：]?", _FLAGS)
_WORD_LINE = re.compile(rf"{_WORD}[.!]?", _FLAGS)
# Any line that is labelled as this review's verdict, however it is worded.
_LABELLED = re.compile(
    rf"[^\w\"'“‘]*(?:\d+[.)] )?\[? ?(?!previous|earlier|prior|last)(?:\w+ ){{0,2}}verdict"
    rf"(?:{_COLON}(?P<rest>.*)|\]?)",
    _FLAGS,
)
_STARTS_AGAINST = re.compile(rf"\W*({_AGAINST}|re-?plan)\b", _FLAGS)
_ONLY_AGAINST = re.compile(rf"[^\w\"'“‘]*({_AGAINST}|re-?plan)[]. !]*", _FLAGS)
_FAVOUR = re.compile(
    r"\b(pass(ed)?|approved?|accept(ed)?|lgtm|ok|good|fine|correct|ready|sound|ship|mergeable)\b"
    r"|^(통과|합격|승인|合格|承認|通[过過]|批准)(입니다|합니다|です|します)?[.。]?$",
    _FLAGS,
)
_NEGATION = re.compile(r"\b(not?|never|cannot)\b|n't", _FLAGS)
_CONDITION = re.compile(r"(if|unless|only|but|once|when|provided|would|is not)\b")
_PROVISO = re.compile(r"(only (if|when|once|after)|provided that|on condition)\b", _FLAGS)
_UNDERLINE = re.compile(r"[-= ]*")
_SIGNS_AGAINST = "❌✗✘🔴⚠🚫⛔"
_SIGNS = re.compile("[✅✔✓🟢\ufe0f" + _SIGNS_AGAINST + "]")
_MAY_STATE_ONE = re.compile(r"verdict|pass|fail|reject|changes|plan", _FLAGS)  # a quick look
_AGREEMENT = re.compile(r"\[? ?plan ?: ?agreed? ?\]?\.?", _FLAGS)


class Stated(NamedTuple):
    verdicts: set[str]
    against: str  # the first line that gives a verdict against the change, in any words


def stated_verdicts(reply: str, echoed: Container[int]) -> Stated:
    lines = lines_of(reply)
    said: set[str] = set()
    objection = ""
    under_heading = under_label = False
    for row, line in enumerate(lines):
        if _UNDERLINE.fullmatch(line.text):
            continue
        if line.voice is Voice.QUOTED or row in echoed:
            under_heading = under_label = False
            continue
        if not under_label and not under_heading and not _MAY_STATE_ONE.search(line.text):
            continue
        words = _words(line.text)
        match = _WHOLE_LINE.fullmatch(words) or (under_heading and _WORD_LINE.fullmatch(words))
        if match and match.lastgroup != PASS and line.voice is Voice.OWN:
            said.add(str(match.lastgroup))
        elif match and match.lastgroup == PASS:
            said |= {PASS} if _stands_alone(lines, row) else set()
        labelled = _LABELLED.fullmatch(words)
        rest = (labelled["rest"] or "") if labelled else ""
        against = (_STARTS_AGAINST.match if under_label else _ONLY_AGAINST.fullmatch)(words)
        is_crossed = labelled and not rest and set(line.text) & set(_SIGNS_AGAINST)
        if not objection and (against or is_crossed or _speaks_against(rest)):
            objection = line.text
        under_label = bool(labelled and not rest)
        under_heading = line.voice is Voice.OWN and bool(_HEADING.fullmatch(words))
    return Stated(said, objection)


def is_pass_line(line: str) -> bool:
    if not _MAY_STATE_ONE.search(line):
        return False
    words = _words(line)
    match = _WHOLE_LINE.fullmatch(words) or _WORD_LINE.fullmatch(words)
    return bool(match and match.lastgroup == PASS)


def is_verdict_line(line: str) -> bool:
    if not _MAY_STATE_ONE.search(line):
        return False
    words = _words(line)
    return bool(_WHOLE_LINE.fullmatch(words) or _HEADING.fullmatch(words))


def is_agreement_line(line: str) -> bool:
    return bool(_AGREEMENT.fullmatch(_words(line)))


def _words(line: str) -> str:
    # A bullet stays: a list of the possible verdicts is no verdict.
    text = re.sub(r"^\s*\* ", "- ", line[:_LONGEST_LINE])
    cut = "..." if line[_LONGEST_LINE:].strip() else ""
    return " ".join(_SIGNS.sub("", undecorated(text)).split()) + cut


def _speaks_against(verdict: str) -> bool:
    """For the words after a label. A few that we do not know count as against."""
    if _STARTS_AGAINST.match(verdict):
        return True
    in_favour = _FAVOUR.search(verdict) and not _NEGATION.search(verdict)
    if re.fullmatch(
        r"no (blockers|blocking issues|issues|problems|objections)\.?", verdict, _FLAGS
    ):
        return False
    return 0 < len(re.findall(r"\w+", verdict)) <= 3 and not in_favour


def _stands_alone(lines: Sequence[ReplyLine], row: int) -> bool:
    """Whether a pass line is plain: not indented, crossed out, or part of a wrapped sentence."""
    text = lines[row].text
    if (
        lines[row].voice is not Voice.OWN
        or re.match(r" {4}| *\t", text)
        or set(text) & set(_SIGNS_AGAINST)
    ):
        return False
    before = lines[row - 1].text.strip() if row else ""
    after = lines[row + 1].text.strip() if row + 1 < len(lines) else ""
    in_quotes = before.endswith(('"', "“", "`")) and after.startswith(('"', "”", "`"))
    mid_sentence = after[:1].islower() and (before[-1:].isalpha() or before.endswith(","))
    fenced = before.endswith("```") and after.startswith("```")
    following = next((line.text.strip() for line in lines[row + 1 : row + 4] if line.text), "")
    conditional = _CONDITION.match(after) or _PROVISO.match(following)
    return not ((in_quotes and not fenced) or mid_sentence or conditional)
