"""Merging two versions of a checklist, of which one has only had boxes ticked or cleared.

The queue ticks boxes in the user's file while creators edit their own copies. Git sees a conflict
in ticks on neighbouring lines, and in any uncommitted tick.
"""

import contextlib
import re
from collections import Counter
from collections.abc import Iterable

from mam_invoke.git.command import Git
from mam_invoke.system import files, limits, locks
from mam_invoke.system.errors import MamError
from mam_invoke.system.text import decode_exactly

_BOX = re.compile(
    rb"^(?:\xef\xbb\xbf)?[ \t>]*(?:(?:[-*+]|\d+[.)])[ \t]+)+\[(?P<mark>[ xX~/-])\](?P<text>.*)",
    re.MULTILINE,
)


def lock(git: Git) -> contextlib.AbstractContextManager[None]:
    """While this is held, no landing changes the user's files."""
    return locks.hold(git.common / "mam" / "files.lock")


def merge(base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    """Both changes in one text; None if both sides changed more than marks.

    The mark of a box that the other side has reworded or deleted has no place, and is dropped.
    """
    blank = _without_marks(base)
    if _without_marks(theirs) in (blank, _without_marks(ours)):
        return _carry_marks(base, theirs, ours)
    if _without_marks(ours) == blank:
        return _carry_marks(base, ours, theirs)
    return None


def only_marks_differ(git: Git, old_tree: str, new_tree: str, path: str) -> bool:
    """Whether both trees have the file, with no other difference than ticks."""
    versions = []
    for tree in (old_tree, new_tree):
        output = git.attempt("cat-file", "blob", f"{tree}:{path}")
        if output.status != 0:
            return False
        versions.append(output.stdout)
    old, new = map(_as_utf8, versions)
    return old != new and _without_marks(old) == _without_marks(new)


def without_ticked_checklists(git: Git, paths: Iterable[str]) -> list[str]:
    """Of these uncommitted files, those that differ from HEAD in more than ticks."""
    return [path for path in paths if not _is_only_ticked(git, path)]


def _is_only_ticked(git: Git, path: str) -> bool:
    file = git.top / path
    if file.suffix.lower() not in (".md", ".markdown", ".txt") or not file.is_file():
        return False
    with contextlib.suppress(MamError):
        now = _as_utf8(files.read_bytes(file, limits.TASK_BYTES))
        if _BOX.search(now):
            committed = _as_utf8(git.data("cat-file", "--filters", f"HEAD:{path}"))
            return now != committed and _without_marks(now) == _without_marks(committed)
    return False


def _as_utf8(data: bytes) -> bytes:
    with contextlib.suppress(UnicodeError):
        return decode_exactly(data).encode()
    return data


def _without_marks(text: bytes) -> bytes:
    blank = bytearray(text)
    for box in _BOX.finditer(text):
        blank[box.start("mark")] = ord(" ")
    return bytes(blank)


def _carry_marks(base: bytes, marked: bytes, edited: bytes) -> bytes:
    merged = bytearray(edited)
    places = _mark_positions(edited)
    before = _mark_positions(base)
    for box, position in _mark_positions(marked).items():
        if box in before and box in places and marked[position] != base[before[box]]:
            merged[places[box]] = marked[position]
    return bytes(merged)


def _mark_positions(text: bytes) -> dict[tuple[bytes, int], int]:
    """A box is known by its words, and by how many boxes above it have the same."""
    seen: Counter[bytes] = Counter()
    positions = {}
    for box in _BOX.finditer(text):
        words = box["text"].strip()
        positions[words, seen[words]] = box.start("mark")
        seen[words] += 1
    return positions
