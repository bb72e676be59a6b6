"""A checklist's items, and setting a box's mark without changing another byte."""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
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
    section: Section
    is_heading: bool
    identity: Identity

    @property
    def key(self) -> str:
        return self.identity.key

    @property
    def title(self) -> str:
        return one_line(self.task.split("\n")[0])

    @property
    def done(self) -> bool:
        return not any(box.is_open for box in self.boxes)

    @property
    def line(self) -> int:
        return self.boxes[0].line + 1

    @property
    def all_boxes(self) -> list[Box]:
        return [each for box in self.boxes for each in (box, *box.nested)]

    @property
    def boxes_to_tick(self) -> list[Box]:
        """A box's nested boxes are its detail, and stay as they are."""
        if self.is_heading:
            return [box for box in self.all_boxes if box.is_open]
        return [box for box in self.boxes if box.is_open]


class Checklist:
    """The file as it was at one reading."""

    def __init__(self, path: Path, data: bytes, by_heading: bool = False) -> None:
        self.path, self._data, self.by_heading = path, data, by_heading
        files.as_text(data, path)
        self.outline = Outline(decode_exactly(data))
        self.items = list(self._items(by_heading))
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

    def box_keys(self) -> dict[str, Box]:
        """Every box, by a key that outlasts edits to the rest of the file."""
        seen: Counter[str] = Counter()
        keyed = {}
        for box in self.outline.all_boxes:
            title = box.text.split("\n")[0]
            keyed[digest(title, str(seen[title]))] = box
            seen[title] += 1
        return keyed

    def set_marks(self, boxes: Iterable[Box], mark: str) -> None:
        lines = list(self.outline.raw_lines)
        for box in boxes:
            line = lines[box.line]
            lines[box.line] = line[: box.column] + mark + line[box.column + 1 :]
        data = encode_like(self._data, "".join(lines))
        if data != self._data:
            _write(self.path, self._data, data)

    def _items(self, by_heading: bool) -> Iterator[Item]:
        groups: dict[int, list[Box]] = {}
        for box in self.outline.boxes:
            groups.setdefault(box.section.start if by_heading else box.line, []).append(box)
        texts = ["\n".join(box.text for box in boxes) for boxes in groups.values()]
        all_words = [words_of(text, by_heading) for text in texts]
        twins = Counter(all_words)
        seen: Counter[str] = Counter()
        for index, boxes in enumerate(groups.values()):
            section, words = boxes[0].section, all_words[index]
            place = digest(words, *(each.title for each in section.chain))
            key = digest(place, str(seen[place]))
            identity = Identity(words, place, key, seen[words], twins[words])
            seen.update((words, place))
            task = self._text_of(section) if by_heading else texts[index]
            yield Item(index + 1, task, boxes, section, by_heading, identity)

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
