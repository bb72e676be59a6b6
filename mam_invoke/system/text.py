"""Text from users and agents, made safe to read, store and show."""

import json
import os
import re
import unicodedata
from collections.abc import Callable

from mam_invoke.system import keys

Say = Callable[[str], None]  # how the layers below `display` reach the user

_ESCAPE_SEQUENCE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)")
# Control characters, marks that reverse the direction of text, and bytes that were not UTF-8.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_UNDECODED = re.compile("[\udc80-\udcff]")


def decode_exactly(data: bytes, errors: str = "strict") -> str:
    """The text of a file in UTF-8, UTF-16 or UTF-32, with its newlines as they are."""
    return data.decode(json.detect_encoding(data), errors)


def decode(data: bytes, errors: str = "strict") -> str:
    """The text of a file, with plain newlines."""
    return decode_exactly(data, errors).replace("\r\n", "\n").replace("\r", "\n")


def encode_like(original: bytes, text: str) -> bytes:
    """The edited text of a file, in the encoding that the file had."""
    encoding = json.detect_encoding(original)
    # These two codecs read either byte order, but write only this machine's.
    if encoding in ("utf-16", "utf-32") and original.startswith("\ufeff".encode(f"{encoding}-be")):
        return f"\ufeff{text}".encode(f"{encoding}-be")
    return text.encode(encoding, "surrogateescape")


def newline_of(data: bytes) -> str:
    return "\r\n" if "\r\n" in decode_exactly(data, "replace") else "\n"


def appended(data: bytes, lines: str) -> bytes:
    """A file with more lines at its end, saved as it was."""
    text = decode_exactly(data, "surrogateescape")
    if text and not text.endswith("\n"):
        lines = "\n" + lines
    return encode_like(data, text + lines.replace("\n", newline_of(data)))


def from_os(value: str) -> str:
    """An argument or variable as UTF-8, which Python misreads under an ASCII locale."""
    if value.isascii() or not _UNDECODED.search(value):
        return value
    return value.encode("utf-8", "surrogateescape").decode("utf-8", "replace")


def to_os(value: str) -> str:
    """`value` in the form that reaches a program as UTF-8, whatever the locale."""
    return os.fsdecode(value.encode("utf-8", "surrogateescape"))


def printable(text: str) -> str:
    """`text` without anything that a terminal would act on, or keys. Newlines and tabs stay."""
    return keys.masked(_UNPRINTABLE.sub("", _ESCAPE_SEQUENCE.sub("", from_os(text))))


def one_line(text: str, most: int = 200) -> str:
    """The start of `text` as a single printable line."""
    line = " ".join(printable(text[: most * 20]).split())
    return line if len(line) <= most else line[: most - 3].rstrip() + "..."


def width(text: str) -> int:
    """The columns that `text` takes."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def plain_key(key: object) -> str:
    """A key as people type it (`Max-Loop `), in the one spelling that we compare."""
    return re.sub(r"[\s-]+", "_", unicodedata.normalize("NFKC", str(key)).strip().lower())


def counted(number: int, noun: str) -> str:
    """`1 round`, `2 rounds`."""
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def listed(names: list[str], most: int = 5) -> str:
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
