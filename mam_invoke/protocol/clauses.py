"""Whether a passage objects, judged clause by clause.

A sound review often speaks of failures: denied ("no blockers"), past, fixed, provoked on purpose,
or optional. So a sign counts only if nothing excuses it. The weaker the sign, the further away its
excuse may stand.
"""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import pairwise

from mam_invoke.protocol.languages import Patterns

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=。)")
_CITED = re.compile(
    r'`[^`]{0,300}`|"[^"]{0,300}"|“[^”]{0,300}”|「[^」]{0,300}」|(?<!\w)\'[^\']{1,80}\'(?!\w)'
)
_ID_OR_TEST_COUNT = re.compile(r"f\d{1,6}|\d+ failed.*")
_LONGEST, _OVERLAP = 700, 150
_EXCUSE_REACH = 3  # sentences


class Signs(IntEnum):
    """How much counts as an objection. Each takes in those above it."""

    REFUSAL = 1  # "do not merge", "fix this before merging"
    STATED = 2  # "this is a blocker", "F1 is not fixed"
    IMPLIED = 3  # "it loses the last row", "add a lock"


def objects(text: str, patterns: Patterns, signs: Signs = Signs.IMPLIED) -> bool:
    """`text` is plain, as `passages.plain` makes it."""
    written = [*sentences_of(without_citations(text, patterns)), ""]
    sentences = [each for each, answer in pairwise(written) if not _is_moot(each, answer, patterns)]
    if any(_refuses(sentence, patterns) for sentence in sentences):
        return True
    if signs is Signs.REFUSAL or is_marked_not_blocking(text, patterns):
        return False
    for position, sentence in enumerate(sentences):
        following = sentences[position + 1 : position + 1 + _EXCUSE_REACH]
        if _states_a_blocker(sentence, "".join(following[:1]), patterns):
            return True
        before = sentences[position - 1] if position else ""
        if signs is Signs.IMPLIED and _implies_a_blocker(before, sentence, following, patterns):
            return True
    return False


def says(field: str, text: str, patterns: Patterns) -> bool:
    """Whether the text says "fixed" or the like, and not "must be fixed" or "not fixed"."""
    if not patterns[field].search(text):
        return False
    return bool(patterns[field].search(patterns["unfixed"].sub(" ", text)))


def says_any(fields: Sequence[str], text: str, patterns: Patterns) -> bool:
    return any(says(field, text, patterns) for field in fields)


def has_sign(field: str, clause: str, patterns: Patterns) -> bool:
    return not all(is_denied(sign, patterns) for sign in patterns[field].finditer(clause))


def is_marked_not_blocking(text: str, patterns: Patterns) -> bool:
    """Whether it starts with a label such as "Nit:", or has a clause such as "Not blocking."."""
    for match in patterns["not_blocking"].finditer(text[:2000]):
        before, after = text[: match.start()], text[match.end() :]
        opens = re.search(
            r"(?:^|[.:。(\[【]|\b(?:this|it|that)(?: is|'s| does| should))\W{0,3}$", before[-30:]
        )
        closes = re.match(r"\w{0,3}(?: \w{1,12})? ?(?:$|[:,.;。、)\]】–—]|- )", after)
        if opens and closes:
            return True
    return False


def is_history(text: str, patterns: Patterns) -> bool:
    """Whether it tells of what was, or of what has been fixed."""
    if patterns["insists"].search(text):
        return False
    return bool(patterns["past"].search(text)) or says("fixed", text, patterns)


def is_denied(sign: re.Match[str], patterns: Patterns) -> bool:
    before, after = sign.string[: sign.start()], sign.string[sign.end() :]
    return bool(
        patterns["denied_before"].search(before[-100:]) or patterns["denied_after"].match(after)
    )


def without_citations(text: str, patterns: Patterns) -> str:
    """Code and quoted words are another's, unless they are all that is said, or a correction."""
    if not _CITED.search(text):
        return text
    if _CITED.fullmatch(text.rstrip(".")) or patterns["correction"].search(text[:60]):
        return text.replace("`", "").replace('"', "")

    def name(cited: re.Match[str]) -> str:
        inside = cited[0][1:-1]
        if _ID_OR_TEST_COUNT.fullmatch(inside):
            return inside
        return "testx" if inside.startswith("test") else "x"

    return _CITED.sub(name, text)


def sentences_of(text: str) -> Iterator[str]:
    for sentence in filter(None, _SENTENCE_END.split(text)):
        for start in range(0, max(len(sentence) - _OVERLAP, 1), _LONGEST - _OVERLAP):
            yield sentence[start : start + _LONGEST]


def clauses_of(sentence: str, patterns: Patterns) -> list[str]:
    """Cut before each "but" and after each semicolon. The "but" starts its clause."""
    cuts = [0, *(turn.start() for turn in patterns["turn"].finditer(sentence)), len(sentence)]
    parts = (sentence[start:end] for start, end in pairwise(cuts))
    return [clause.strip(" ,、") for part in parts for clause in part.split(";") if clause]


def _is_moot(sentence: str, answer: str, patterns: Patterns) -> bool:
    """As in "Must anything change before the merge? No."."""
    if not sentence.endswith("?") or not patterns["no"].fullmatch(answer.rstrip(".。")):
        return False
    return bool(patterns["precondition"].search(sentence))


def _refuses(sentence: str, patterns: Patterns) -> bool:
    for clause in clauses_of(sentence, patterns):
        if has_sign("precondition", clause, patterns) and not is_history(clause, patterns):
            return True
        for sign in patterns["refusal"].finditer(clause):
            before = clause[: sign.start()]
            is_past = patterns["past"].search(before) or patterns["past_review"].search(clause)
            if is_past and not patterns["insists"].search(clause):
                continue
            if not patterns["no_reason"].search(before[-60:]):
                return True
    return False


def _states_a_blocker(sentence: str, following: str, patterns: Patterns) -> bool:
    clauses = clauses_of(sentence, patterns)
    for position, clause in enumerate(clauses):
        if not _has_a_stated_sign(clause, patterns) or _is_excused(clauses, position, patterns):
            continue
        # As in "Two tests fail here. They fail on main too."
        refers_back = patterns["refers_back"].match(following)
        if not (refers_back and says_any(("expected", "not_blocking"), following, patterns)):
            return True
    return False


def _has_a_stated_sign(clause: str, patterns: Patterns) -> bool:
    if has_sign("blocker", patterns["condition"].sub("", clause), patterns):
        return True
    if not patterns["decision"].search(clause) or patterns["no_obstacle"].search(clause):
        return False
    return bool(patterns["hindrance"].search(clause))


def _implies_a_blocker(
    before: str, sentence: str, following: Sequence[str], patterns: Patterns
) -> bool:
    clauses = clauses_of(sentence, patterns)
    for position, clause in enumerate(clauses):
        claim = patterns["condition"].sub("", clause)
        lead = " ".join([before, *clauses[:position]])
        has_one = has_sign("harm", claim, patterns) or has_sign("demand", claim, patterns)
        if not has_one and not _falls_short(lead, claim, patterns):
            continue
        if _is_excused(clauses, position, patterns) or patterns["cosmetic"].search(clause):
            continue
        if says_any(("not_blocking", "waived", "reported"), lead, patterns):
            continue
        about_it = [each for each in following if not patterns["the_rest"].match(each)]
        rest = " ".join([*clauses[position:], *about_it])
        if not says_any(("not_blocking", "waived", "expected", "remedied"), rest, patterns):
            return True
    return False


def _falls_short(lead: str, claim: str, patterns: Patterns) -> bool:
    """As in "The task asks for both, but only one is there"."""
    if not patterns["turn"].match(claim) or not patterns["required"].search(lead):
        return False
    return has_sign("negation", claim, patterns) and not patterns["no_obstacle"].search(claim)


def _is_excused(clauses: Sequence[str], position: int, patterns: Patterns) -> bool:
    if is_history(clauses[position], patterns):
        return True
    rest = " ".join(clauses[position:])
    if says_any(("expected", "optional", "not_blocking"), rest, patterns):
        return True
    if patterns["reported"].search(" ".join(clauses[: position + 1])):
        return True
    later = " ".join(clauses[position + 1 :])
    return says("fixed", later, patterns) and not patterns["insists"].search(rest)
