"""Text from users and agents, made safe to read, store and show."""

import codecs
import os
import re
import unicodedata
from collections.abc import Callable

Say = Callable[[str], None]  # how the layers below `display` reach the user

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_ESCAPE_SEQUENCE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)")
# Control characters, marks that reverse the direction of text, and bytes that were not UTF-8.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_UNDECODED = re.compile("[\udc80-\udcff]")


def detect_encoding(data: bytes) -> tuple[bytes, str]:
    """The byte order mark that `data` starts with, if any, and its encoding."""
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return mark, encoding
    if len(data) >= 4 and len(data) % 2 == 0:
        if data[1] == data[3] == 0 and data[0] and data[2]:
            return b"", "utf-16-le"
        if data[0] == data[2] == 0 and data[1] and data[3]:
            return b"", "utf-16-be"
    return b"", "utf-8"


def decode(data: bytes, errors: str = "strict") -> str:
    """The text of a file however it was saved, with plain newlines."""
    mark, encoding = detect_encoding(data)
    return data[len(mark) :].decode(encoding, errors).replace("\r\n", "\n").replace("\r", "\n")


def from_os(value: str) -> str:
    """An argument or variable as UTF-8, which Python misreads under an ASCII locale."""
    if value.isascii() or not _UNDECODED.search(value):
        return value
    return value.encode("utf-8", "surrogateescape").decode("utf-8", "replace")


def to_os(value: str) -> str:
    """`value` in the form that reaches a program as UTF-8, whatever the locale."""
    return os.fsdecode(value.encode("utf-8", "surrogateescape"))


def printable(text: str) -> str:
    """`text` without anything that a terminal would act on; newlines and tabs stay."""
    return _UNPRINTABLE.sub("", _ESCAPE_SEQUENCE.sub("", from_os(text)))


def one_line(text: str, most: int = 200) -> str:
    """The start of `text` as a single printable line."""
    line = " ".join(printable(text[: most * 20]).split())
    return line if len(line) <= most else line[: most - 3].rstrip() + "..."


def width(text: str) -> int:
    """The columns that `text` takes."""
    if text.isascii():
        return len(text)
    return sum(
        0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1
        for c in text
    )


def plain_key(key: object) -> str:
    """A key as people type it (`Max-Loop `), in the one spelling that we compare."""
    return re.sub(r"[\s-]+", "_", unicodedata.normalize("NFKC", str(key)).strip().lower())


def counted(number: int, noun: str) -> str:
    """`1 round`, `2 rounds`."""
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def listed(names: list[str], most: int = 10) -> str:
    """Names for a message, cut short when they are many."""
    shown = ", ".join(one_line(name) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most} more"


def duration(seconds: float) -> str:
    """`0.4s`, `42s`, `3m05s`, `2h10m`."""
    if seconds < 10:
        return f"{seconds:.1f}s"
    minutes, rest = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    if hours:
        return f"{hours}h{minutes:02}m"
    return f"{minutes}m{rest:02}s" if minutes else f"{rest}s"
