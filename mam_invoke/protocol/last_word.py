"""Objections in words that no list has, found by the order of trouble and assurance.

Most objections hold a small word such as "must", "still" or "not". So do sound reviews, but they
answer it: they say that the change is right, or that this is what the task wants. Trouble that no
assurance answers is the reviewer's last word.
"""

from collections.abc import Iterator, Sequence

from mam_invoke.protocol import clauses
from mam_invoke.protocol.findings import ids_in
from mam_invoke.protocol.languages import Patterns
from mam_invoke.protocol.passages import Passage

_ANSWERING = ("approval", "assurance", "waived", "expected", "fixed", "remedied", "reported")
_ASSURING = ("praise", *_ANSWERING)
_FRIENDLY = ("praise", "thanks")
_HARMLESS = (
    "expected",
    "optional",
    "not_blocking",
    "cosmetic",
    "own_limit",
    "bad_input",
    "no_obstacle",
)


class LastWord:
    """An assurance answers all the trouble before it. Mere praise answers that of its passage."""

    def __init__(self, patterns: Patterns) -> None:
        self._patterns = patterns
        self._has_turned = self._has_assured = False
        self.trouble: Passage | None = None

    def read(self, passage: Passage, text: str) -> None:
        """`text` is the passage's plain text, without its tag."""
        patterns, previous = self._patterns, ""
        goes_on = bool(patterns["refers_back"].match(text))
        for clause in _clauses(text, patterns):
            # In "A test would be nice, but it is not urgent", the "but" takes something back.
            if patterns["turn"].match(clause) and not patterns["optional"].search(previous):
                self._has_turned = True
            previous = clause
            if _assures(clause, patterns):
                self._has_turned, self._has_assured = False, True
                is_near = goes_on or self.trouble is passage
                if _answers(clause, patterns, is_near):
                    self.trouble = None
            elif self._is_trouble(clause):
                self.trouble = passage

    def _is_trouble(self, clause: str) -> bool:
        patterns = self._patterns
        if _has_open("trouble", clause, patterns):
            return True
        is_pointed = self._has_turned or patterns["review_topic"].search(clause)
        if self._has_assured and not is_pointed:
            return False  # a plain "not" then describes the code: "it does not copy the list"
        if _has_open("negation", clause, patterns):
            return True
        return not self._has_assured and _has_open("consequence", clause, patterns)


def turns_away(text: str, patterns: Patterns) -> bool:
    """Whether a passage turns with a "but" and never turns back, whatever it then says.

    Within a sentence, only a turn from praise counts: "It reads JSON, but writes YAML" is none.
    """
    has_turned = False
    for sentence in clauses.sentences_of(clauses.without_citations(text, patterns)):
        may_turn = True
        for clause in clauses.clauses_of(sentence, patterns):
            if has_turned or (may_turn and patterns["turn"].match(clause)):
                has_turned = not (_assures(clause, patterns) or _is_harmless(clause, patterns))
            is_praise = any(clauses.has_sign(field, clause, patterns) for field in _FRIENDLY)
            may_turn = is_praise and not patterns["optional"].search(clause)
    return has_turned


def ends_in_doubt(text: str, patterns: Patterns) -> bool:
    """For a note, which costs little: any "not" counts, also after praise."""
    for clause in reversed(list(_clauses(text, patterns))):
        if _assures(clause, patterns):
            return False
        if _has_open("trouble", clause, patterns) or _has_open("negation", clause, patterns):
            return True
    return False


def _clauses(text: str, patterns: Patterns) -> Iterator[str]:
    for sentence in clauses.sentences_of(clauses.without_citations(text, patterns)):
        yield from clauses.clauses_of(sentence, patterns)


def _assures(clause: str, patterns: Patterns, fields: Sequence[str] = _ASSURING) -> bool:
    claim = patterns["condition"].sub("", clause)
    if not any(clauses.has_sign(field, claim, patterns) for field in fields):
        return False
    return clauses.says_any(fields, claim, patterns) and not patterns["the_rest"].match(claim)


def _answers(clause: str, patterns: Patterns, is_near: bool) -> bool:
    """Whether an assurance is about the trouble, unlike "good naming" or "F2 is fixed"."""
    if is_near and not patterns["cosmetic"].search(clause):
        return True
    return not ids_in(clause) and _assures(clause, patterns, _ANSWERING)


def _has_open(field: str, clause: str, patterns: Patterns) -> bool:
    claim = patterns["condition"].sub("", clause)
    return clauses.has_sign(field, claim, patterns) and not _is_harmless(clause, patterns)


def _is_harmless(clause: str, patterns: Patterns) -> bool:
    return clauses.is_history(clause, patterns) or clauses.says_any(_HARMLESS, clause, patterns)
