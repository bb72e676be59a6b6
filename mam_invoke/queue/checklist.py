"""A checklist's items, and setting a box's mark without changing another byte."""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from mam_invoke.queue.outline import Box, Outline, Section
from mam_invoke.system import files, limits
from mam_invoke.system.text import decode_exactly, encode_like, one_line

_ANY_MARK = re.compile(r"\[.\]")


@dataclass(frozen=True)
class Identity:
    """What tells an item from the others, also after edits to the rest of the file."""

    words: str  # a digest of its text, whatever its marks and spacing
    place: str  # a digest of its words and its headings
    key: str  # of its place, and how many items above it have the same
    twin: int  # how many items above it have the same words
    twins: int  # how many in the file have them


@dataclass(frozen=True)
class Item:
    """What one loop is given: a box, or all the boxes of a heading."""

    number: int  # from 1, ticked items too
    task: str
    boxes: list[Box]
    is_heading: bool
    identity: Identity
    outer_key: str  # of the ticked item that it stands under, if any

    @property
    def section(self) -> Section:
        return self.boxes[0].section

    @property
    def key(self) -> str:
        return self.identity.key

    @property
    def title(self) -> str:
        return one_line(self.task.split("\n")[0])

    @property
    def done(self) -> bool:
        return not any(box.is_open for box in (self.all_boxes if self.is_heading else self.boxes))

    @property
    def line(self) -> int:
        return self.boxes[0].line + 1

    @property
    def all_boxes(self) -> list[Box]:
        return [each for box in self.boxes for each in (box, *box.nested)]


class Checklist:
    """The file as it was at one reading."""

    def __init__(self, path: Path, data: bytes, by_heading: bool = False) -> None:
        self.path, self._data, self.by_heading = path, data, by_heading
        files.as_text(data, path)
        self.outline = Outline(decode_exactly(data))
        self.items = self._items()
        self._by_words: dict[str, list[Item]] = {}
        for item in self.items:
            self._by_words.setdefault(item.identity.words, []).append(item)

    def find(self, wanted: Identity) -> Item | None:
        """An item of an earlier reading, also if it has moved or its heading was renamed."""
        alike = self._by_words.get(wanted.words, [])
        for item in alike:
            if item.key == wanted.key:
                return item
        if len(alike) == wanted.twins:
            return alike[wanted.twin]
        # A twin above it was deleted.
        return next((i for i in alike if i.identity.place == wanted.place and not i.done), None)

    def read_again(self, path: Path) -> "Checklist":
        """Itself, if nothing has changed."""
        data = files.read_bytes(path, limits.TASK_BYTES)
        is_same = (path, data) == (self.path, self._data)
        return self if is_same else Checklist(path, data, self.by_heading)

    def skipped_lines(self) -> dict[int, str]:
        """Why each line that looks like work is in no open item."""
        why = "Markdown does not read this as a box. Write it as '- [ ] the task', in a list"
        lines = dict.fromkeys(self.outline.strays(), why)
        given = {box for item in self.items if not item.done for box in item.all_boxes}
        for box in self.outline.all_boxes:
            if not (box.is_open or box.is_ticked or (box.outer and box in given)):
                lines[box.line] = f"[{box.mark}] is neither open nor ticked. Make it [ ] or [x]"
            elif box.is_open and box not in given:
                lines[box.line] = "it is under a box that is neither open nor ticked"
        return lines

    def set_marks(self, boxes: Iterable[Box], mark: str) -> None:
        lines = list(self.outline.raw_lines)
        for box in boxes:
            line = lines[box.line]
            lines[box.line] = line[: box.column] + mark + line[box.column + 1 :]
        data = encode_like(self._data, "".join(lines))
        if data != self._data:
            _write(self.path, self._data, data)

    def _items(self) -> list[Item]:
        """A box under ticked ones is an item too. Those come last in the count, which so stays."""
        groups: dict[int, list[Box]] = {}
        for box in self.outline.boxes:
            groups.setdefault(box.section.start if self.by_heading else box.line, []).append(box)
        if not self.by_heading:
            groups.update((box.line, [box]) for box in self.outline.all_boxes if box.outer)
        texts = ["\n".join(box.text for box in boxes) for boxes in groups.values()]
        above = [" ".join(box.title for box in boxes[0].outer) for boxes in groups.values()]
        all_words = [
            words_of(f"{a} {t}", self.by_heading) for a, t in zip(above, texts, strict=True)
        ]
        twins = Counter(all_words)
        seen: Counter[str] = Counter()
        items: dict[Box, Item] = {}
        for index, boxes in enumerate(groups.values()):
            first, words = boxes[0], all_words[index]
            place = digest(words, *(each.title for each in first.section.chain))
            identity = Identity(
                words, place, digest(place, str(seen[place])), seen[words], twins[words]
            )
            seen.update((words, place))
            if all(box.is_ticked for box in first.outer):
                task = self._text_of(first.section) if self.by_heading else texts[index]
                outer_key = items[first.outer[0]].key if first.outer else ""
                items[first] = Item(index + 1, task, boxes, self.by_heading, identity, outer_key)
        return sorted(items.values(), key=lambda item: item.line)

    def _text_of(self, section: Section) -> str:
        body = "\n".join(self.outline.lines[section.body : section.end]).strip("\n")
        return f"{section.title or self.path.name}\n\n{body}".rstrip()


def load(path: Path, by_heading: bool = False) -> Checklist:
    return Checklist(path, files.read_bytes(path, limits.TASK_BYTES), by_heading)


def words_of(text: str, is_heading: bool = False) -> str:
    return digest(str(is_heading), *_ANY_MARK.sub("[]", text).split())


def digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode("utf-8", "surrogateescape")).hexdigest()[:16]


def _write(path: Path, old: bytes, new: bytes) -> None:
    if len(old) != len(new) or not os.access(path, os.W_OK):
        files.replace_file(path, new)
        return
    # Only the marks are written, so that a line which someone adds just now is not lost.
    with path.open("r+b", buffering=0) as file:
        for position, (before, after) in enumerate(zip(old, new, strict=True)):
            if before != after:
                os.pwrite(file.fileno(), bytes([after]), position)
