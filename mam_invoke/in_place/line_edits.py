"""Telling whether an edit is still in a file, and putting one into a file or taking it out.

`git merge-file` does not serve: it calls two edits a conflict when they merely touch, as when the
user and an agent have each added a line at the end.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

_ALIKE = 0.6  # what difflib calls a close match
_MOST_PAIRS = 10_000  # of lines to compare
_LAYOUT = re.compile(rb"[\s'\",;()]")  # what formatters add and take away
_WORD = re.compile(rb"\w+|[^\s'\",;()\\]")

Lines = Sequence[bytes]
# Given the original lines of a place that both sides changed, and each side's, says what stands.
_Settle = Callable[[Lines, Lines, Lines], Lines]


class _Hunk(NamedTuple):
    start: int  # in the original
    end: int
    side: int
    lines: Lines


def added(before: Lines, after: Lines) -> Counter[bytes]:
    """The lines that an edit added, wherever they stand. Blank ones do not count."""
    return _counted(after) - _counted(before)


def damage(before: Lines, after: Lines, now: Lines) -> Counter[bytes]:
    """Of the edit from `before` to `after`, the lines that `now` lacks, or has again."""
    missing = added(before, after) & added(now, after)
    returned = added(after, before) & added(after, now)
    kept = _counted(after)
    # Anybody may add a line such as `}`, or one that the file has elsewhere.
    return missing + Counter(x for x in returned if x not in kept and _says_something(x))


def is_gone(before: Lines, after: Lines, now: Lines) -> bool:
    """Whether nothing is left in `now` of the edit from `before` to `after`."""
    wrote, removed = added(before, after), added(after, before)
    if not wrote and not removed:
        return now == before
    stayed = wrote & added(before, now)
    if any(map(_says_something, wrote)):
        stayed = Counter(filter(_says_something, stayed))
    return not stayed and not removed & added(now, before)


def is_reformatted(before: Lines, after: Lines, now: Lines) -> bool:
    """Whether `now` has the edit from `before` to `after`, or a line of it, in another layout."""
    before, after, now = ([_LAYOUT.sub(b"", x) for x in lines] for lines in (before, after, now))
    if b"".join(before) != b"".join(after) == b"".join(now):
        return True
    return any(map(_says_something, added(before, after) & added(before, now)))


def has_same_words(before: Lines, after: Lines) -> bool:
    """In any layout and order, as after a formatter that also sorts imports."""
    return Counter(_WORD.findall(b"".join(before))) == Counter(_WORD.findall(b"".join(after)))


def is_reverted(before: Lines, after: Lines, now: Lines) -> bool:
    """Whether the edit is gone, and no new line of `now` looks like a reworking of its lines."""
    if not is_gone(before, after, now):
        return False
    wrote, others = added(before, after), list(added(before, now))
    if len(wrote) * len(others) > _MOST_PAIRS:
        return False
    return not any(
        SequenceMatcher(None, line.strip(), other.strip()).ratio() > _ALIKE
        for line in wrote
        for other in others
    )


def has_the_rest(before: Lines, after: Lines, accepted: Lines, now: Lines) -> bool:
    """Whether `now` has most of what `accepted` lacks of the edit from `before` to `after`."""
    wrote = added(before, after) - added(before, accepted)
    if any(map(_says_something, wrote)):
        return holds_most(list(wrote.elements()), list(added(accepted, now).elements()))
    removed = added(after, before) - added(accepted, before)
    return any(map(_says_something, removed)) and removed <= added(now, accepted)


def holds_most(part: Lines, whole: Lines) -> bool:
    """Whether `whole` has more than half of the text of `part`, as a renamed file does."""
    shared = _counted(part) & _counted(whole)
    return 2 * sum(map(len, shared.elements())) > sum(map(len, _counted(part).elements()))


def is_copy_with_edit(before: Lines, after: Lines, other: Lines) -> bool:
    """Whether `other` and `after` are mostly the same, and most of the edit is in both."""
    before, after, other = ([x.strip() for x in lines] for lines in (before, after, other))
    wrote = list(added(before, after).elements())
    return holds_most(wrote, other) and holds_most(after, other) and holds_most(other, after)


def put_back(before: Lines, after: Lines, now: Lines) -> tuple[list[bytes], bool]:
    """`now` with the edit from `before` to `after`, and whether lines of `now` gave way to it."""
    gave_way = False

    def settle(original: Lines, edit: Lines, present: Lines) -> Lines:
        nonlocal gave_way
        lines: list[bytes] = []
        for tag, start, end, present_start, present_end in _opcodes(edit, present):
            lines += edit[start:end]
            # Where the whole file is new, other lines in place of its own are an overwriting.
            if tag == "insert" or (tag == "replace" and before and not original):
                lines += present[present_start:present_end]
            elif tag == "replace":
                gave_way = True
        return lines

    return _merge(before, after, now, settle), gave_way


def take_out(before: Lines, after: Lines, now: Lines) -> tuple[list[bytes], bool]:
    """`now` without the edit from `before` to `after`, and whether later lines went with it."""
    took_more = False

    def settle(original: Lines, undone: Lines, present: Lines) -> Lines:
        nonlocal took_more
        took_more = took_more or bool(added([*original, *undone], present))
        return undone

    return _merge(after, before, now, settle), took_more


def _merge(original: Lines, first: Lines, second: Lines, settle: _Settle) -> list[bytes]:
    hunks = [
        _Hunk(start, end, side, lines[new_start:new_end])
        for side, lines in enumerate((first, second))
        for tag, start, end, new_start, new_end in _opcodes(original, lines)
        if tag != "equal"
    ]
    merged: list[bytes] = []
    position = 0
    for group in _overlapping(sorted(hunks)):
        start, end = group[0].start, max(hunk.end for hunk in group)
        merged += original[position:start]
        position = end
        if len(group) == 1:
            merged += group[0].lines
            continue
        sides = ([hunk for hunk in group if hunk.side == side] for side in (0, 1))
        versions = (_applied(original, start, end, side) for side in sides)
        merged += settle(original[start:end], *versions)
    merged += original[position:]
    # A last line without its newline may no longer be the last.
    ended = [line if line.endswith((b"\n", b"\r")) else line + b"\n" for line in merged[:-1]]
    return ended + merged[-1:]


def _overlapping(hunks: Sequence[_Hunk]) -> list[list[_Hunk]]:
    groups: list[list[_Hunk]] = []
    start = end = -1
    for hunk in hunks:
        if hunk.start < end or start == end == hunk.start == hunk.end:
            groups[-1].append(hunk)
            end = max(end, hunk.end)
        else:
            groups.append([hunk])
            start, end = hunk.start, hunk.end
    return groups


def _applied(original: Lines, start: int, end: int, hunks: Sequence[_Hunk]) -> list[bytes]:
    lines: list[bytes] = []
    for hunk in hunks:
        lines += [*original[start : hunk.start], *hunk.lines]
        start = hunk.end
    return lines + list(original[start:end])


def _opcodes(old: Lines, new: Lines) -> Sequence[tuple[str, int, int, int, int]]:
    return SequenceMatcher(None, old, new).get_opcodes()


def _counted(lines: Lines) -> Counter[bytes]:
    return Counter(line.rstrip(b"\r\n") for line in lines if line.strip())


def _says_something(line: bytes) -> bool:
    return any(character.isalnum() for character in line.decode(errors="replace"))
