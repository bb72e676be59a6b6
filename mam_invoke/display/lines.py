"""Lines of text with styles, which read just as well without them. No markup is ever parsed."""

from collections.abc import Container, Sequence
from typing import Literal, NamedTuple

from mam_invoke.display.styles import QUIET, STRONG
from mam_invoke.system.text import one_line, printable, width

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


def fact(label: str, *words: str | Part, fit: Fit = "wrap") -> Line:
    return line(Part(f"  {label}: ", QUIET), *words, fit=fit)


def quoted(text: str, fit: Fit = "wrap") -> list[Line]:
    """All of someone's words, marked so that none can pass for a line of ours."""
    rows = text.strip("\n").expandtabs(4).split("\n")
    return [line(Part("    | ", QUIET), row, fit=fit) for row in rows]


def aligned(rows: Sequence[Sequence[Part]], right: Container[int] = ()) -> list[list[Part]]:
    """The rows with their cells padded into columns; `right` says which of those hold numbers."""
    widths = [max(width(cell.text) for cell in column) for column in zip(*rows, strict=True)]

    def padded(cell: Part, column: int) -> Part:
        gap = " " * (widths[column] - width(cell.text))
        text = gap + cell.text if column in right else cell.text + gap
        return cell._replace(text=text + "  " if column < len(widths) - 1 else text.rstrip())

    return [[padded(cell, column) for column, cell in enumerate(row)] for row in rows]


def table(
    rows: Sequence[Sequence[str | Part]], right: Container[int] = (), fit: Fit = "whole"
) -> list[Line]:
    """The first row holds the titles."""
    cells = [
        [c if isinstance(c, Part) else Part(one_line(c), "" if at else STRONG) for c in row]
        for at, row in enumerate(rows)
    ]
    return [line(*row, fit=fit) for row in aligned(cells, right)]
