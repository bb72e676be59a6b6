"""The headings and boxes of a checklist, as Markdown reads them."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

_MARKDOWN = MarkdownIt("commonmark").enable("table").disable("inline")
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_FRONT_MATTER = re.compile(r"---[ \t]*\n[\w-]+:.*\n(?:(?!\s*[-*+] \[).*\n)*?---[ \t]*\n")
# Editors and web pages put these where a space was typed.
_ODD_SPACE = re.compile("[\u00a0\u2000-\u200a\u202f\u3000]")
_BOX = re.compile(r"\[(?P<mark>[^\]\n])\](?:\s|$)")
_BOX_AS_CODE = re.compile(r"`(?:[-*+] )?\[ \]`")  # in a text about the format
_LOOKS_OPEN = re.compile(
    r"(?:^[\W\d_]*?|\|\s*)(?:[\[［]\s*[^\w\s\]]{0,2}\s*[\]］](?![(\[])|☐)"
    r"|^\s*(?:[-*+]|\w{1,3}[.)])\s+(?:[^\s`]{1,20}\s+)?\[ \](?!\()"  # as in "- T002 [ ] task"
)


@dataclass
class Section:
    """A heading and the lines up to the next one. The first section has no heading."""

    title: str
    level: int
    start: int
    body: int  # the first line below the heading
    end: int
    parent: "Section | None" = None

    @property
    def chain(self) -> list["Section"]:
        """The sections that it is in, from the top down, and then itself."""
        if self.parent is None:
            return [self]
        return [*self.parent.chain, self]


@dataclass(eq=False)
class Box:
    mark: str
    line: int  # from 0
    column: int  # of the mark
    start: int  # the lines of its list item
    end: int
    text: str  # its line, then the text below it
    section: Section
    groups: tuple[str, ...]  # the plain list items that it stands under
    outer: tuple["Box", ...]  # the boxes that it stands under
    nested: list["Box"] = field(default_factory=list)  # at any depth

    @property
    def is_open(self) -> bool:
        return self.mark == " "

    @property
    def is_ticked(self) -> bool:
        return self.mark in "xX"

    @property
    def title(self) -> str:
        return self.text.split("\n")[0]


class Outline:
    def __init__(self, text: str) -> None:
        self.raw_lines: list[str] = _LINE.findall(text)
        self.lines = [_ODD_SPACE.sub(" ", line.rstrip("\r\n")) for line in self.raw_lines]
        self.sections = [Section("", 0, 0, 0, len(self.lines))]
        self.boxes: list[Box] = []  # without those that are nested in another
        self._quoted: set[int] = set()  # the lines of code blocks and comments
        source = "".join(f"{line}\n" for line in self.lines)
        if front_matter := _FRONT_MATTER.match(source):
            # Markdown would take it for a heading.
            source = "\n" * front_matter[0].count("\n") + source[front_matter.end() :]
        for node in SyntaxTreeNode(_MARKDOWN.parse(source)).children:
            if node.type == "heading":
                self._begin_section(node)
            else:
                self._visit(node, (), ())

    @property
    def all_boxes(self) -> list[Box]:
        return [each for box in self.boxes for each in (box, *box.nested)]

    def strays(self) -> Iterator[int]:
        """The lines that look like open boxes, but are no boxes and in no open item's text."""
        known = self._quoted | {box.line for box in self.all_boxes}
        for box in self.all_boxes:
            if box.is_open:
                known.update(range(box.start, box.end))
        for number, line in enumerate(self.lines):
            if number not in known and _LOOKS_OPEN.search(_BOX_AS_CODE.sub("box", line[:200])):
                yield number

    def _begin_section(self, heading: SyntaxTreeNode) -> None:
        level = int(heading.tag[1:])
        start, body = _span(heading)
        last = self.sections[-1]
        last.end = start
        parent = next(each for each in reversed(last.chain) if each.level < level)
        title = " ".join(heading.children[0].content.split())
        self.sections.append(Section(title, level, start, body, len(self.lines), parent))

    def _visit(self, node: SyntaxTreeNode, outer: tuple[Box, ...], groups: tuple[str, ...]) -> None:
        if _is_closed_quotation(node):
            self._quoted.update(range(*_span(node)))
        if node.type == "list_item":
            if box := self._box(node, outer, groups):
                for boxes in [each.nested for each in outer] or [self.boxes]:
                    boxes.append(box)
                outer = (*outer, box)
            elif words := _first_words(node):
                groups = (*groups, " ".join(words.split()))
        for child in node.children:
            self._visit(child, outer, groups)

    def _box(
        self, item: SyntaxTreeNode, outer: tuple[Box, ...], groups: tuple[str, ...]
    ) -> Box | None:
        found = _BOX.match(_first_words(item))
        if not found or not _is_mark(found["mark"], item):
            return None
        line = _span(item.children[0])[0]
        column = self.lines[line].index("[") + 1
        text = self._text(item, line, column)
        if not text:
            return None
        start, end = _span(item)
        return Box(found["mark"], line, column, start, end, text, self.sections[-1], groups, outer)

    def _text(self, item: SyntaxTreeNode, line: int, column: int) -> str:
        quotes = self.lines[line][:column].count(">")
        quote_marks = re.compile(rf"^(?:\s*> ?){{0,{quotes}}}")
        head, *below = (
            quote_marks.sub("", each).expandtabs(4).rstrip()
            for each in self.lines[line : _span(item)[1]]
        )
        title = self.lines[line][column + 2 :].strip()
        # A line that is not indented carries the sentence on.
        paragraph_lines = _span(item.children[0])[1] - line - 1
        while paragraph_lines and _indent(below[0]) <= _indent(head):
            title += " " + below.pop(0).strip()
            paragraph_lines -= 1
        detail = textwrap.dedent("\n".join(below)).strip("\n")
        return f"{title}\n\n{detail}".strip()


def _span(node: SyntaxTreeNode) -> tuple[int, int]:
    assert node.map
    return node.map


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _first_words(item: SyntaxTreeNode) -> str:
    if not item.children:
        return ""
    first = item.children[0]
    is_underlined = first.type == "heading" and first.markup in "-="
    if first.type == "paragraph" or is_underlined:
        return first.children[0].content
    return ""


def _is_mark(mark: str, item: SyntaxTreeNode) -> bool:
    """`[1]` and `[P]` are labels, unless they stand among boxes."""
    if mark in "xX" or not mark.isalnum():
        return True
    return any(_first_words(other).startswith(("[ ]", "[x]", "[X]")) for other in item.siblings)


def _is_closed_quotation(node: SyntaxTreeNode) -> bool:
    """One that is never closed hides the rest of the file, which nobody meant."""
    if node.type == "fence":
        start, end = _span(node)
        return end - start == node.content.count("\n") + 2
    if node.type == "html_block":
        return node.content.lstrip().startswith("<!--") and "-->" in node.content
    return False
