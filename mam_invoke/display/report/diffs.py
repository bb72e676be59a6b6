"""A stored patch, as files of numbered and coloured rows.

Not read with unidiff, which refuses a patch that was cut short, and some whole ones that git
writes, such as one with " b/" in a path.
"""

import re
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup, escape

from mam_invoke.display.report.code import Highlighter
from mam_invoke.system.text import printable

MOST_BYTES, MOST_ROWS, MOST_FILES = 500_000, 5000, 300  # of each patch; a browser slows beyond
_HUNK = re.compile(r"@@ -(\d{1,12})(?:,\d+)? \+(\d{1,12})")
_NAMES = re.compile(r'diff --git "?a/(.*) "?b/\1$')
_NOT_ASCII_TEXT = re.compile(r"[^\t\n -~]")
_WORTH_SAYING = ("new file", "deleted file", "new mode", "rename from", "Binary files")
_KINDS = {"+": "add", "-": "del", " ": "same"}


class DiffRow(NamedTuple):
    kind: str  # add, del, same, or hunk for git's own remarks
    number: int | None  # in the new file; for a deleted row, in the old one
    code: Markup


class File(NamedTuple):
    name: str
    remark: str
    rows: list[DiffRow]

    def count_of(self, kind: str) -> int:
        return sum(row.kind == kind for row in self.rows)


class Patch(NamedTuple):
    files: list[File]
    cut_from: str  # the name of the file that holds all of it, when this is only its start


def read_patch(path: Path, highlighter: Highlighter) -> Patch | None:
    if path.is_symlink() or not path.is_file():
        return None
    with path.open("rb") as file:
        data = file.read(MOST_BYTES + 1)
    text = data[:MOST_BYTES].decode("utf-8", "replace").replace("\r\n", "\n")
    rows = _NOT_ASCII_TEXT.sub(_visible, text).removesuffix("\n").split("\n")
    sections = _split(rows[:MOST_ROWS], "diff --git ")[1:]
    is_cut = len(data) > MOST_BYTES or len(rows) > MOST_ROWS or len(sections) > MOST_FILES
    files = [_file(section, highlighter) for section in sections[:MOST_FILES]]
    return Patch(files, path.name if is_cut else "")


def _visible(match: re.Match[str]) -> str:
    """In code, a control character or a mark that reverses text is worth seeing."""
    return printable(match[0]) or f"<U+{ord(match[0]):04X}>"


def _split(rows: list[str], start: str) -> list[list[str]]:
    """What comes before the first row that has this start, and then a group from each such row."""
    groups: list[list[str]] = [[]]
    for row in rows:
        if row.startswith(start):
            groups.append([])
        groups[-1].append(row)
    return groups


def _file(section: list[str], highlighter: Highlighter) -> File:
    header, *hunks = _split(section, "@@ ")
    same_name = _NAMES.match(header[0])
    renamed = (row.removeprefix("rename to ") for row in header if row.startswith("rename to "))
    name = next(renamed, same_name[1] if same_name else header[0])
    if name.endswith('"'):  # git quoted it
        name = re.sub(r'\\(["\\])', r"\1", name.removeprefix('"').removesuffix('"'))
    remarks = (_remark(row) for row in header if row.startswith(_WORTH_SAYING))
    rows = [row for hunk in hunks for row in _rows(hunk, name.rpartition("/")[2], highlighter)]
    return File(name, ", ".join(remarks), rows)


def _remark(row: str) -> str:
    if row.startswith("Binary"):
        return "binary"
    return row.partition(" file mode")[0].replace("rename from", "renamed from", 1)


def _rows(hunk: list[str], file_name: str, highlighter: Highlighter) -> list[DiffRow]:
    title, *body = hunk
    start = _HUNK.match(title)
    old, new = (int(start[1]), int(start[2])) if start else (0, 0)
    # Each side is coloured as the code that it is, so that a changed quote cannot spoil the other.
    before, after = (
        iter(highlighter.lines(code, file_name=file_name) if code else ())
        for code in ([row[1:] for row in body if row[:1] in (" ", sign)] for sign in "-+")
    )
    rows = [DiffRow("hunk", None, escape(title))]
    for row in body:
        kind = _KINDS.get(row[:1])
        if kind == "del":
            rows.append(DiffRow(kind, old, next(before)))
        elif kind:
            rows.append(DiffRow(kind, new, next(after)))
        else:
            rows.append(DiffRow("hunk", None, escape(row)))
        if kind == "same":
            next(before)
        old, new = old + (kind in ("del", "same")), new + (kind in ("add", "same"))
    return rows
