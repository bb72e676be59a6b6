"""Reading what the tags of a reply say: findings, notes, rebuttals, a question, a commit."""

import re
from typing import NamedTuple

from mam_invoke.protocol.lines import echo_of
from mam_invoke.protocol.paragraphs import Paragraph, paragraphs_of
from mam_invoke.protocol.places import Place, place_at_start, place_in_tag
from mam_invoke.protocol.verdicts import OTHER, verdict_rows

NO_QUESTION_GIVEN = "It did not say what it needs."

# Ids stand first in a tag or last, each as a word: not the 1 of f1.py, nor the 2 of "line 2".
_JOINT = r"(?:[\s,;:&+/#(、]|\band\b)*"
_ID = re.compile(rf"{_JOINT}(F-?)?(\d{{1,6}})(?![\w\\]|[.:-]\w|/(?!F\d))\)?", re.IGNORECASE)
_RANGE = re.compile(rf"{_JOINT}F(\d{{1,6}}) ?(?:[-–]|to|\.\.) ?F(\d{{1,6}})(?![\w./])", re.I)
_LAST_ID = re.compile(r"(?:^|[\s,(])F(\d{1,6})\)?$")
_LONGEST_RANGE = 100
_FENCE = re.compile(r"(`{3,}|~{3,})[\w-]*\n(?P<inside>.*?)\n\1(?:\n|$)", re.DOTALL)


class NamedTest(NamedTuple):
    """As the reviewer wrote it, so neither part is to be trusted."""

    path: str
    command: str

    @property
    def key(self) -> str:
        return f"{self.path}\n{self.command}"


class Tagged(NamedTuple):
    ids: tuple[str, ...]  # the findings that it cites, as F2
    text: str
    tagged_place: Place = Place()
    test: NamedTest | None = None

    @property
    def place(self) -> Place:
        return self.tagged_place if self.tagged_place.path else place_at_start(self.text)

    @property
    def path(self) -> str | None:
        return self.place.path

    @property
    def line(self) -> int | None:
        return self.place.line


def read_rebuttals(reply: str) -> dict[str, str]:
    """The reason given for each disputed finding."""
    rebuttals = [as_tagged(each) for each in paragraphs_of(reply) if each.tag == "REBUT"]
    return {id_: found.text for found in rebuttals for id_ in found.ids}


def read_blocked(reply: str, task: str = "") -> str | None:
    """What the agent needs from the user. Given the task, a copy of it asks nothing."""
    if "blocked" not in reply.lower():
        return None
    paragraphs = paragraphs_of(reply, echo_of(task, reply))
    questions = []
    for paragraph in paragraphs:
        if paragraph.tag != "BLOCKED" or paragraph.says_none:
            continue
        text = f"{paragraph.label.lstrip(':： ')} {paragraph.text}".strip()
        if not text:  # the tag closes the explanation
            text = "\n\n".join(each.text for each in paragraphs if not each.tag)
            return text or NO_QUESTION_GIVEN
        questions.append(text)
    return "\n\n".join(questions) or None


def read_commit_message(reply: str) -> str | None:
    """The subject, then a blank line and the body if there is one. The last [COMMIT] wins."""
    messages = _commit_messages(reply)
    if not messages or messages[-1].says_none:
        return None
    text = messages[-1].text
    fence = _FENCE.match(text)
    if fence:
        text = fence["inside"].strip()
    subject, _, body = text.partition("\n")
    subject = re.sub(r"""^(\*\*|`|")((?:(?!\1).)+)\1$""", r"\2", subject.strip())
    if not subject:
        return None
    body = re.sub(r"\n[-*_]{3,}$", "", body.rstrip()).strip("\n")
    return f"{subject}\n\n{body}".strip()


def without_commit_message(reply: str) -> str:
    rows = {row for each in _commit_messages(reply) for row in range(each.start, each.end)}
    return _without(reply, rows) if rows else reply


def without_verdict(reply: str) -> str:
    rows = {row for row, word in verdict_rows(reply).items() if word != OTHER}
    return _without(reply, rows)


def as_tagged(paragraph: Paragraph) -> Tagged:
    # A reviewer's bare number is its own counting; a creator's can only mean ours.
    ids, rest = _split_label(paragraph.label, bare_numbers=paragraph.tag == "REBUT")
    place = place_in_tag(rest)
    words = "" if place.path else rest.strip(" ,;:：")
    text = paragraph.text
    if words:  # such as a severity, or the whole finding inside the brackets
        text = f"{words}: {text}" if text else words
    return Tagged(ids, text, place)


def as_named_test(paragraph: Paragraph) -> NamedTest:
    path = paragraph.label.strip(" :`\"'").partition("::")[0]
    return NamedTest(path, paragraph.text.strip("` "))


def _without(reply: str, rows: set[int]) -> str:
    return "\n".join(text for row, text in enumerate(reply.split("\n")) if row not in rows).strip()


def _split_label(label: str, bare_numbers: bool) -> tuple[tuple[str, ...], str]:
    """The ids in a tag, and what else stands there."""
    numbers: list[int] = []
    label = label.replace("`", "")
    while True:
        span, single = _RANGE.match(label), _ID.match(label)
        if span and 0 < int(span[2]) - int(span[1]) < _LONGEST_RANGE:
            numbers += range(int(span[1]), int(span[2]) + 1)
            label = label[span.end() :]
        elif single:
            is_count = not single[1] and re.match(r" (?!and\b)[a-z]", label[single.end() :])
            if numbers and is_count:  # as in "F1, 2 tests show it"
                break
            if single[1]:
                bare_numbers = False  # whoever writes F1 would also write F2
            if single[1] or bare_numbers:
                numbers.append(int(single[2]))
            label = label[single.end() :]
        else:
            break
    last = _LAST_ID.search(label)
    if last and not numbers:
        numbers, label = [int(last[1])], label[: last.start()]
    return tuple(f"F{number}" for number in dict.fromkeys(numbers)), label


def _commit_messages(reply: str) -> list[Paragraph]:
    """Each runs to the end of the reply, or to a later [COMMIT], [BLOCKED] or [END]."""
    if "commit" not in reply.lower():
        return []
    rows = reply.split("\n")
    messages: list[Paragraph] = []
    end = len(rows)
    for paragraph in reversed(paragraphs_of(reply)):
        label = re.fullmatch(r"(?:[ _-]?(?:message|msg))?(?::\s*(.*))?", paragraph.label, re.I)
        if paragraph.tag == "COMMIT" and label:
            own = "\n".join(filter(None, [label[1], paragraph.text]))
            text = "\n".join([own + "\n", *rows[paragraph.end : end]]).strip()
            messages.append(paragraph._replace(text=text, end=end))
            end = paragraph.start
        elif paragraph.tag in ("BLOCKED", "END"):
            end = paragraph.start
    return messages[::-1]
