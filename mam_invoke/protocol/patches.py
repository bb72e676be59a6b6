"""Choosing which files of a patch stand in a request, and saying where the others are."""

import codecs
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from mam_invoke.system.text import counted, one_line

_HEADER = "diff --git "
_MOST_LINES = 20


class FilePatch(NamedTuple):
    path: str
    text: str
    first_line: int  # in the whole patch


def split_patch(patch: str) -> list[FilePatch]:
    """The text of each file stays as git wrote it, which a diff parser would not promise."""
    parts, line = [], 1
    for text in re.split(f"(?m)^(?={_HEADER})", patch):
        if text.startswith(_HEADER):
            parts.append(FilePatch(_path_of(text), text, line))
        line += text.count("\n")
    return parts


def lay_out(
    parts: Sequence[FilePatch], generated: Collection[str], patch_file: str, room: int
) -> tuple[str, list[str]]:
    """The source that fits in `room` bytes, and a line for each other file, source first."""
    shown, long, made = [], [], []
    for part in parts:
        size = len(part.text.encode(errors="replace"))
        if part.path in generated:
            made.append(_where(part, "generated", patch_file))
        elif size <= room:
            shown.append(part.text)
            room -= size
        else:
            long.append(_where(part, "source", patch_file))
    lines = _first_of(long, "source file", patch_file) + _first_of(
        made, "generated file", patch_file
    )
    return "".join(shown), lines


def _where(part: FilePatch, kind: str, patch_file: str) -> str:
    hunks = part.text.partition("\n@@")[2]
    added, removed = hunks.count("\n+"), hunks.count("\n-")
    last_line = part.first_line + part.text.count("\n") - 1
    return (
        f"{one_line(part.path, 300)} ({kind}; {added:,} added, {removed:,} removed): "
        f"lines {part.first_line} to {last_line} of {patch_file}"
    )


def _first_of(lines: list[str], noun: str, patch_file: str) -> list[str]:
    if len(lines) <= _MOST_LINES:
        return lines
    more = counted(len(lines) - _MOST_LINES, f"more {noun}")
    return [*lines[:_MOST_LINES], f"and {more}, further down in {patch_file}"]


def _path_of(text: str) -> str:
    header = text[:20_000].partition("\n@@")[0]
    renamed = re.search(r"^rename to (.*)$", header, re.MULTILINE)
    if renamed:
        return _unquoted(renamed[1])
    both = header.partition("\n")[0].removeprefix(_HEADER)  # "a/path b/path"
    return _unquoted(both[len(both) // 2 + 1 :]).removeprefix("b/")


def _unquoted(path: str) -> str:
    if not path.startswith('"'):
        return path
    escaped = path[1:-1].encode(errors="replace")
    return codecs.decode(escaped, "unicode_escape").encode("latin-1").decode(errors="replace")
