"""Lines as a terminal shows them.

It is imported at the first drawing: rich would put the first prompt past its target.
"""

import io
from functools import lru_cache

from rich.cells import cell_len, chop_cells
from rich.console import Console
from rich.text import Text

from mam_invoke.display.lines import Line, Part
from mam_invoke.display.styles import QUIET

_RICH = Console(file=io.StringIO(), force_terminal=True, color_system="standard", width=80)
_WIDEST_RULE = 100
_LONGEST_WRAPPED = 5000


def painted(line: Line, columns: int) -> str:
    """With colour codes, and with a newline wherever it has to wrap."""
    if line.fit == "whole" or len(line.plain) > _LONGEST_WRAPPED:
        return _coloured(_text(line.parts))
    if line.fit == "wrap":
        return "\n".join(map(_coloured, _wrapped(line, columns)))
    if line.fit == "cut" and cell_len("".join(part.text for part in line.parts)) <= columns:
        return "".join(map(_painted_part, line.parts))
    text = _text(line.parts)
    if line.fit == "rule":
        rest = min(columns, _WIDEST_RULE) - text.cell_len - 4
        text = Text.assemble(("── ", QUIET), text, (" " + "─" * rest, QUIET))
    text.truncate(columns, overflow="ellipsis")
    return _coloured(text)


def height(line: Line, columns: int) -> int:
    """The rows that a line takes on the screen."""
    if line.fit == "wrap":
        return len(_wrapped(line, columns))
    if line.fit == "whole":
        return max(len(chop_cells(_text(line.parts).plain, columns)), 1)
    return 1


def _wrapped(line: Line, columns: int) -> list[Text]:
    whole = _text(line.parts)
    if whole.cell_len <= columns and whole.plain.isprintable():
        return [whole]
    hang = cell_len(line.parts[0].text)
    if hang > columns // 2:
        return list(whole.wrap(_RICH, columns, overflow="fold"))
    rows = list(_text(line.parts[1:]).wrap(_RICH, columns - hang, overflow="fold"))
    heads = [_text(line.parts[:1]), *[Text(" " * hang)] * (len(rows) - 1)]
    return [head + row for head, row in zip(heads, rows, strict=True)]


@lru_cache(512)  # the board is drawn every second, and only its clocks change
def _painted_part(part: Part) -> str:
    return _coloured(_text((part,)))


def _text(parts: tuple[Part, ...]) -> Text:
    return Text.assemble(*((part.text, part.style) for part in parts))


def _coloured(text: Text) -> str:
    segments = text.render(_RICH)
    return "".join(style.render(words) if style else words for words, style, _ in segments)
