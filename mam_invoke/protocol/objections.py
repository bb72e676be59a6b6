"""Finding the passages in which a review objects. Where a passage stands decides what counts."""

import re
from collections.abc import Collection, Container, Iterator
from enum import Enum
from typing import NamedTuple

from mam_invoke.protocol import clauses
from mam_invoke.protocol.clauses import Signs
from mam_invoke.protocol.findings import counts_none, ids_in
from mam_invoke.protocol.labels import Labels
from mam_invoke.protocol.languages import Patterns, patterns_for
from mam_invoke.protocol.last_word import LastWord, turns_away
from mam_invoke.protocol.passages import Passage, passages_of, plain
from mam_invoke.protocol.verdict_lines import is_pass_line, is_verdict_line

_TAG = re.compile(
    r"\W{0,3}[\[【](?P<name>finding|note)\b(?P<label>.{0,300}?)[\]】]"
    r"(?:[`:]|\s|$|(?=[^\x00-\x7f]))+"
)
_FAIL_WORD = re.compile(r"(?<![A-Za-z_/-])(?:FAIL|FAILED|REJECTED|REPLAN)(?![A-Za-z_/-])")
_CROSSED = re.compile(r"^(?:[❌✗✘🚫⛔👎🔴🛑🚨⚠]|\[ \])|[❌✗✘🚫⛔👎]\W{0,3}$")
_SMALL = ("not_blocking", "optional", "cosmetic", "waived")
_LET_GO = (*_SMALL, "fixed", "expected")
_SHORTEST_FINDING = 40  # bytes; a shorter one is judged by its words, as it explains nothing


class Kind(Enum):
    SIGN = "sign"
    PROMISE = "promise"  # the passage makes the pass below it a promise or an example
    LAST_WORD = "last word"  # the weakest: trouble that the review leaves unanswered


class Objection(NamedTuple):
    passage: Passage
    kind: Kind = Kind.SIGN


def objections_in(
    reply: str, skipped: Container[int] = (), settled: Collection[str] = ()
) -> Iterator[Objection]:
    """`settled` are the findings that this verdict is not about."""
    reader = _Reader(patterns_for(reply), set(settled))
    for passage in passages_of(reply, skipped):
        objection = reader.read(passage)
        if objection:
            yield objection
    if reader.last_word.trouble:
        yield Objection(reader.last_word.trouble, Kind.LAST_WORD)


class _Reader:
    def __init__(self, patterns: Patterns, settled: set[str]) -> None:
        self.last_word = LastWord(patterns)
        self._patterns, self._labels = patterns, Labels(patterns)
        self._settled = settled
        self._above: Passage | None = None
        self._heading = ""  # of the section
        self._columns: list[str] = []
        self._is_in_note = self._is_in_waived_list = self._is_after_pass = False
        self._is_in_earlier_findings = self._is_under_title = self._starts_anew = False

    def read(self, passage: Passage) -> Objection | None:
        above, self._above = self._above, passage
        if is_pass_line(passage.text):
            self._heading, self._is_in_note, self._is_after_pass = "", False, True
            return Objection(above, Kind.PROMISE) if above and self._promises(above) else None
        if is_verdict_line(passage.text) and passage.is_heading and above and self._promises(above):
            self._above = above
        if above and above.is_item and not passage.is_item:
            self._heading = ""  # "Nits" above a list says nothing of the paragraph below it
        text = passage.plain
        before = above.plain[-300:] if above and not above.is_quoted else ""
        ids = ids_in(text)
        if passage.is_heading:
            self._is_under_title = above is None
        is_apart = bool(before) and above is not None and above.end < passage.start
        refers_back = self._patterns["refers_back"].match(text)
        self._starts_anew = is_apart and not (passage.is_item or refers_back)
        if passage.is_quoted:
            found = self._quotation_objects(passage, before)
        elif ids and ids <= self._settled:
            self._is_in_note, found = True, False
        elif text.count("|") >= 2 or (text.count("|") == 1 and "`" not in text):
            cells = [cell.strip() for cell in text.strip("|").split("|")]
            self._columns = self._columns or cells
            found = self._labels.in_row(self._columns, cells, self._heading)
        else:
            self._columns = []
            found = self._text_objects(passage, before)
        return Objection(passage) if found else None

    def _promises(self, above: Passage) -> bool:
        text = clauses.without_citations(above.plain[-300:], self._patterns)
        if above.is_quoted or above.is_item or text.endswith((".", "!", "。")):
            return False
        last_sentence = re.split(r"[.!?] |。", text)[-1]
        return bool(self._patterns["lead_in"].search(last_sentence))

    def _quotation_objects(self, passage: Passage, before: str) -> bool:
        labels = self._labels
        verdict = re.sub(r"^\W*verdict", "", passage.plain)
        if labels.is_label("verdict_label", before) and labels.is_word("against", verdict):
            return True
        if is_verdict_line(passage.text) and labels.is_word("against", verdict):
            self.last_word.trouble = passage  # it may be the reviewer's own, set in a code block
        return labels.in_data(passage.plain)

    def _text_objects(self, passage: Passage, before: str) -> bool:
        labels, text = self._labels, passage.plain
        tag = _TAG.match(text)
        if tag:
            self._is_in_note = tag["name"] == "note"
            text = text[tag.end() :]
            if labels.objects(tag["label"].strip(" :,").partition(" ")[0], text):
                return True
        elif passage.is_heading:
            self._is_in_note = self._is_in_note and not passage.text.startswith("#")
            self._heading = text
            if labels.is_label("blocker_label", text):
                return False  # what stands below it decides
        is_value = not passage.is_heading or labels.is_word("against", text)
        is_below_label = len(before) < 60 and not counts_none(before)
        if is_value and is_below_label and labels.objects(before, text):
            return True
        if labels.in_text(text, before) or labels.in_data(text):
            return True
        if counts_none(text):
            return False
        return self._words_object(passage, labels.without_lead_in(text), is_tagged=bool(tag))

    def _words_object(self, passage: Passage, text: str, is_tagged: bool) -> bool:
        patterns = self._patterns
        if not passage.is_item:
            self._is_in_waived_list = bool(patterns["waived_list"].search(text))
            self._is_in_earlier_findings = bool(patterns["earlier_findings"].search(text))
        starts_note = is_tagged and self._is_in_note
        if signs := self._signs_under_heading(passage, text):
            return clauses.objects(text, patterns, signs)
        if self._shouts_fail(passage.text):
            return True
        if starts_note or _is_title(passage):
            return clauses.objects(text, patterns, Signs.REFUSAL)
        if self._is_in_note and self._starts_anew:  # it may be the review's own text again
            return clauses.objects(text, patterns)
        if self._is_in_note or (passage.is_item and self._is_in_waived_list):
            return clauses.objects(text, patterns, Signs.STATED)
        if self._is_after_pass and self._reopens_review(text):
            return True
        if passage.is_item and self._is_in_earlier_findings and self._is_left_open(text):
            return True
        is_listed = passage.is_item and self._labels.is_label("findings_label", self._heading)
        if self._is_marked(text, is_finding=is_tagged or is_listed) and not self._is_let_go(text):
            return True
        if clauses.is_marked_not_blocking(text, patterns):
            return clauses.objects(text, patterns, Signs.REFUSAL)
        self.last_word.read(passage, text)
        return clauses.objects(text, patterns) or turns_away(text, patterns)

    def _reopens_review(self, text: str) -> bool:
        patterns = self._patterns
        if patterns["unfinished"].search(clauses.without_citations(text, patterns)):
            return True
        is_second_thought = bool(patterns["second_thoughts"].match(text))
        return is_second_thought and not clauses.says_any(_SMALL, text[:2000], patterns)

    def _is_left_open(self, text: str) -> bool:
        words = clauses.without_citations(text[:2000], self._patterns)
        if not self._patterns["untouched"].search(words):
            return False
        return not clauses.says_any(_LET_GO, words, self._patterns)

    def _is_marked(self, text: str, is_finding: bool) -> bool:
        """Whether its form alone objects, whatever its words.

        The request keeps [FINDING] for what blocks the merge.
        """
        if is_finding and len(text.encode(errors="replace")) >= _SHORTEST_FINDING:
            return True
        return bool(_CROSSED.search(text)) and not clauses.is_history(text[:2000], self._patterns)

    def _is_let_go(self, text: str) -> bool:
        words = clauses.without_citations(text[:2000], self._patterns)
        if self._patterns["none"].match(words):
            return True
        return clauses.says_any(_LET_GO, words, self._patterns)

    def _shouts_fail(self, written: str) -> bool:
        """The verdict's own word in capitals is a sign in any language."""
        patterns = self._patterns
        if not _FAIL_WORD.search(written):
            return False
        marked = plain(_FAIL_WORD.sub("\0", written))
        for sentence in clauses.sentences_of(clauses.without_citations(marked, patterns)):
            sign = re.search("\0", sentence)
            if not sign or clauses.is_denied(sign, patterns) or re.search(r"\0.*\bpass", sentence):
                continue
            excuses = ("expected", "reported", "past_review")
            is_excused = any(patterns[field].search(sentence) for field in excuses)
            if not is_excused and not clauses.is_history(sentence, patterns):
                return True
        return False

    def _signs_under_heading(self, passage: Passage, text: str) -> Signs | None:
        """What still counts below a heading such as "Nits" or "Fixed"; None below any other."""
        heading, patterns = self._heading[:200], self._patterns
        if not heading or heading == text[:200]:
            return None
        if clauses.says("expected", heading, patterns):
            return Signs.REFUSAL
        if clauses.says("not_blocking", heading, patterns):
            return Signs.REFUSAL if passage.is_item and not ids_in(text) else Signs.STATED
        if clauses.says("optional", heading, patterns):
            # As the reply's title, "Follow-up" means a second review.
            return None if self._is_under_title else Signs.STATED
        is_fixed = clauses.says("fixed", heading, patterns) and not patterns["insists"].search(text)
        return Signs.REFUSAL if is_fixed else None


def _is_title(passage: Passage) -> bool:
    """A heading that names a topic, and states nothing."""
    is_short = len(passage.plain.encode(errors="replace")) < 30
    return passage.is_heading and is_short and not re.search(r"\d|:.", passage.text)
