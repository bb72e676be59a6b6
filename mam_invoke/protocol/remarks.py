"""All that a review says, sorted into what blocks and what does not."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mam_invoke.protocol import clauses
from mam_invoke.protocol.clauses import Signs
from mam_invoke.protocol.findings import Tagged, as_tagged, counts_none, ids_in, says_nothing
from mam_invoke.protocol.languages import Patterns, patterns_for
from mam_invoke.protocol.last_word import ends_in_doubt
from mam_invoke.protocol.lines import lines_of
from mam_invoke.protocol.objections import Kind, objections_in
from mam_invoke.protocol.passages import Passage, passages_of, plain
from mam_invoke.protocol.places import place_at_start
from mam_invoke.protocol.tags import BESIDE_FINDING, paragraphs_of
from mam_invoke.protocol.verdict_lines import is_pass_line
from mam_invoke.protocol.verdicts import BARE_APPROVAL

_LONGEST_SORTED = 100_000  # characters; more untagged text than that is kept as one remark
_APPROVING = ("praise", "thanks", "assurance", "fixed", "waived", "summing_up")
_ITEM_MARK = re.compile(r"^\s*(?:[-+*•]|\d{1,4}[.)])\s+")
_PLACE_FIRST = re.compile(r"^\W{0,3}[\w./-]+:\d[\d-]*\W+")


class Remarks(NamedTuple):
    findings: list[Tagged]  # tagged as findings, and not called optional
    notes: list[Tagged]  # tagged as notes, or as findings that do not block
    untagged: str  # the text outside all tags

    def reservations(self, beside_findings: bool) -> Iterator[tuple[Tagged, bool]]:
        return _reservations_in(self.untagged, beside_findings)

    def all_untagged(self) -> list[Tagged]:
        return [found for found, _ in self.reservations(beside_findings=False)]


def remarks_of(reply: str) -> Remarks:
    findings, notes, untagged = [], [], []
    for paragraph in paragraphs_of(reply):
        if paragraph.tag not in ("FINDING", "NOTE", BESIDE_FINDING):
            if paragraph.tag != "BLOCKED":
                untagged.append(paragraph.text)
            continue
        found = as_tagged(paragraph)
        if not found.ids and _is_empty(found.text):
            continue
        if paragraph.tag == BESIDE_FINDING and not any(_reservations_in(found.text, False)):
            continue
        if paragraph.tag == "NOTE" or _does_not_block(found.text):
            notes.append(found)
        else:
            findings.append(found)
    return Remarks(findings, notes, "\n\n".join(untagged).strip())


def lets_go(text: str) -> bool:
    """Whether a paragraph that cites a finding calls it fixed, withdrawn or optional."""
    return calls_it_fixed(text) or _does_not_block(text)


def calls_it_fixed(text: str) -> bool:
    patterns = patterns_for(text[:2000])
    first = clauses.without_citations(plain(text[:2000].partition("\n\n")[0]), patterns)
    if not clauses.says("fixed", first, patterns) or clauses.objects(first, patterns):
        return False
    opening = next(clauses.sentences_of(first))
    hedges = patterns["insists"].search(first) or patterns["partly"].search(first)
    return clauses.says("fixed", opening, patterns) and not hedges


def _reservations_in(text: str, beside_findings: bool) -> Iterator[tuple[Tagged, bool]]:
    """What untagged text says besides approval, and for each whether it is an objection.

    A list item that objects or has a place stands alone. The rest is given as one remark.
    """
    if len(text) < 100 and BARE_APPROVAL.fullmatch(text):
        return
    if len(text) > _LONGEST_SORTED:
        yield Tagged((), text), False
        return
    patterns, rows = patterns_for(text), text.split("\n")
    objecting = {each.passage.start for each in objections_in(text) if each.kind is Kind.SIGN}
    rest: list[str] = []
    heading = ""
    for block in _blocks(text):
        written = "\n".join(rows[block[0].start : block[-1].end]).strip()
        own = [passage for passage in block if not passage.is_quoted]
        words = clauses.without_citations(" ".join(passage.plain for passage in own), patterns)
        objects = any(passage.start in objecting for passage in block)
        if len(block) == 1 and block[0].is_heading and not objects:
            heading = words
            continue
        is_item = block[0].is_item
        if beside_findings and objects and ids_in(words):
            yield Tagged((), _ITEM_MARK.sub("", written)), True
            continue
        if (
            beside_findings
            and not is_item
            and len(words) < 400
            and patterns["summary"].search(words)
        ):
            continue
        if not objects and _only_approves(words, heading, patterns):
            continue
        item = _ITEM_MARK.sub("", written)
        if (objects and is_item) or place_at_start(item).line:
            yield Tagged((), item), objects
        else:
            rest.append(written)
    if rest:
        yield Tagged((), "\n\n".join(rest)), False


def _blocks(text: str) -> Iterator[list[Passage]]:
    """A paragraph, a table or a list item, with the code and the quotations below it."""
    block: list[Passage] = []
    for passage in passages_of(text):
        if is_pass_line(passage.text):
            continue
        adjoins = block and _adjoin(block[-1], passage)
        if block and not passage.is_quoted and (passage.is_item or not adjoins):
            yield block
            block = []
        if block and passage.is_quoted:
            passage = passage._replace(end=_with_closing_fence(text, passage.end))
        block.append(passage)
    if block:
        yield block


def _adjoin(above: Passage, below: Passage) -> bool:
    if above.text.startswith("|") and below.text.startswith("|"):
        return True  # the rule under a table's head is no passage
    return above.end == below.start and not above.is_heading


def _with_closing_fence(text: str, row: int) -> int:
    lines = lines_of(text)
    is_fence = row < len(lines) and lines[row].text.strip().startswith(("```", "~~~"))
    return row + 1 if is_fence else row


def _only_approves(words: str, heading: str, patterns: Patterns) -> bool:
    if says_nothing(words) or counts_none(words):
        return True
    headed = f"{heading[:200]}: {words}"
    sentences = list(clauses.sentences_of(headed))
    if any(_has_reservation(sentence, patterns) for sentence in sentences):
        return False
    if any(patterns["the_rest"].match(sentence) for sentence in sentences[1:]):
        return False
    if clauses.objects(words, patterns) or ends_in_doubt(words, patterns):
        return False
    if not re.search(r"\w", words) or re.search("[✅✔✓]", words):
        return True
    return any(patterns[field].search(each) for each in sentences for field in _APPROVING)


def _has_reservation(sentence: str, patterns: Patterns) -> bool:
    if len(sentence) < 60 and ids_in(sentence) and calls_it_fixed(sentence):
        return False
    parts = clauses.clauses_of(sentence, patterns)
    turns = [clause for clause in parts if patterns["turn"].match(clause)]
    if turns and not clauses.says("remedied", turns[0], patterns):  # unlike "but now it works"
        return True
    for clause in parts:
        claim = patterns["condition"].sub("", clause)
        is_fault = any(clauses.has_sign(field, claim, patterns) for field in ("harm", "demand"))
        is_over = clauses.is_history(clause, patterns) or patterns["expected"].search(clause)
        if is_fault and not is_over:
            return True  # even one that the reviewer lets go
    if patterns["own_limit"].search(sentence):
        return True
    fields = ("reservation", "not_blocking", "optional")
    return any(clauses.has_sign(field, sentence, patterns) for field in fields)


def _does_not_block(text: str) -> bool:
    if not re.search(r"[:,.;()\[–—、。：，（]|- ", text[:2000].rstrip(".")):
        return False  # too short to hold a label, so the wording need not be loaded
    first = _PLACE_FIRST.sub("", plain(text[:2000].partition("\n\n")[0]))
    patterns = patterns_for(first)
    if not clauses.is_marked_not_blocking(clauses.without_citations(first, patterns), patterns):
        return False
    return not clauses.objects(first, patterns, Signs.REFUSAL)


def _is_empty(text: str) -> bool:
    return not text or (len(text) < 40 and says_nothing(text))
