"""Lines of text with styles, which read just as well without them. No markup is ever parsed."""

from collections.abc import Container, Sequence
from typing import Literal, NamedTuple

from mam_invoke.system.text import one_line, printable, width

GOOD, BAD, WAITING, ACTIVE, QUIET, STRONG = "green", "red", "yellow", "cyan", "dim", "bold"
ALARM = "bold black on yellow"
_TONES = {
    **dict.fromkeys(("PASS", "approved", "planned", "built", "fixed"), GOOD),
    **dict.fromkeys(("FAIL", "REPLAN", "rejected", "stalled", "failed", "crashed"), BAD),
    **dict.fromkeys(("open", "upheld", "unreadable"), BAD),
    **dict.fromkeys(
        ("paused", "blocked", "uncommitted", "unlanded", "interrupted", "dismissed"), WAITING
    ),
    "live": ACTIVE,
}

# How a line meets the right edge. `whole` leaves it to the terminal, so that it can be copied,
# and `rule` is a heading that only a terminal gets a rule for.
Fit = Literal["wrap", "cut", "whole", "rule"]


class Part(NamedTuple):
    text: str
    style: str = ""
    ornament: bool = False  # left out of plain output


class Line(NamedTuple):
    parts: tuple[Part, ...]  # a wrapped line hangs under the end of the first
    fit: Fit

    @property
    def plain(self) -> str:
        return "".join(part.text for part in self.parts if not part.ornament)


def line(*parts: str | Part, fit: Fit = "wrap") -> Line:
    given = (Part(part) if isinstance(part, str) else part for part in parts)
    return Line(tuple(part._replace(text=printable(part.text)) for part in given), fit)


def quoted(text: str) -> list[Line]:
    """All of someone's words, marked so that none can pass for a line of ours."""
    return [line(Part("    | ", QUIET), row) for row in text.strip("\n").expandtabs(4).split("\n")]


def tone(word: str) -> str:
    """The style of a verdict, an outcome or a finding's fate."""
    return _TONES.get(word, QUIET)


def aligned(rows: Sequence[Sequence[Part]], right: Container[int] = ()) -> list[list[Part]]:
    """The rows with their cells padded into columns; `right` says which of those hold numbers."""
    widths = [max(width(cell.text) for cell in column) for column in zip(*rows, strict=True)]

    def padded(cell: Part, column: int) -> Part:
        gap = " " * (widths[column] - width(cell.text))
        text = gap + cell.text if column in right else cell.text + gap
        return cell._replace(text=text + "  " if column < len(widths) - 1 else text.rstrip())

    return [[padded(cell, column) for column, cell in enumerate(row)] for row in rows]


def columns(rows: Sequence[Sequence[str]]) -> str:
    """Rows of plain cells as aligned lines."""
    cells = [[Part(one_line(cell)) for cell in row] for row in rows]
    return "\n".join(line(*row).plain.rstrip() for row in aligned(cells))
