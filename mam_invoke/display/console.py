"""Where words go. No control character gets through, and a closed terminal is no error."""

import contextlib
import json
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import TextIO

from mam_invoke.display.lines import Line, Part, line
from mam_invoke.display.styles import WAITING
from mam_invoke.system.text import printable


class Console:
    """With `json_only`, stdout is kept for one JSON value."""

    def __init__(self, json_only: bool = False) -> None:
        self._json_only = json_only
        self._warned: set[str] = set()
        # While the live view holds the terminal, it takes the lines that are meant for there.
        self.live: Callable[[Sequence[Line]], None] | None = None

    @property
    def stream(self) -> TextIO:
        """The stream for progress."""
        return sys.stderr if self._json_only else sys.stdout

    def show(self, shown: Iterable[Line], stream: TextIO | None = None) -> None:
        """In colour on a terminal, and otherwise plain."""
        lines, stream = list(shown), stream or self.stream
        if not lines:
            return
        if not takes_colour(stream):
            write(stream, "".join(f"{each.plain}\n" for each in lines))
        elif live := self.live:
            live(lines)
        else:
            from mam_invoke.display.paint import painted

            columns = size_of(stream).columns
            write(stream, "".join(f"{painted(each, columns)}\n" for each in lines))

    def say(self, text: str = "") -> None:
        self._words(self.stream, text)

    def complain(self, text: str) -> None:
        self._words(sys.stderr, text, WAITING)

    def warn(self, text: str) -> None:
        """Each warning is given once."""
        if text not in self._warned:
            self._warned.add(text)
            self.complain(f"[!] {text}")

    def remark(self, text: str) -> None:
        """Give a warning among the progress lines, in place of on stderr."""
        self._warned.add(text)
        self.say(f"[!] {text}")

    def data(self, data: bytes) -> None:
        """A program gets the very bytes, and a terminal only what is safe to show."""
        if is_terminal(sys.stdout):
            write(sys.stdout, printable(data.decode(errors="replace")))
            return
        # Past Python's buffer, which would fail once more at exit when the reader has gone.
        with (
            contextlib.suppress(BrokenPipeError),
            open(sys.stdout.fileno(), "wb", closefd=False) as pipe,
        ):
            pipe.write(data)

    def json(self, value: object) -> None:
        write(sys.stdout, json.dumps(value, indent=2) + "\n")

    def _words(self, stream: TextIO, text: str, style_when_live: str = "") -> None:
        words = line(Part(text, style_when_live), fit="whole")
        if (live := self.live) and takes_colour(stream):
            live([words])
        else:
            write(stream, f"{words.plain}\n")


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and not stream.closed and stream.isatty()


def takes_colour(stream: TextIO) -> bool:
    return (
        is_terminal(stream)
        and not os.environ.get("NO_COLOR")
        and os.environ.get("TERM", "") not in ("", "dumb", "unknown")
        and stream.encoding.lower().startswith("utf")
    )


def in_foreground(stream: TextIO) -> bool:
    """False after `&` or `bg`, when the terminal is the shell's."""
    try:
        return os.tcgetpgrp(stream.fileno()) == os.getpgrp()
    except OSError:
        return is_terminal(stream)  # not the controlling terminal, so there is no job control


def size_of(stream: TextIO) -> os.terminal_size:
    with contextlib.suppress(OSError, ValueError):
        size = os.get_terminal_size(stream.fileno())
        if min(size) > 1:
            return size
    return os.terminal_size((80, 24))


def write(stream: TextIO | None, text: str) -> None:
    """`text` goes out as it is, so it must be ours or have been through `line`."""
    if stream is None:
        return
    encoding = stream.encoding or "utf-8"
    try:
        stream.write(text.encode(encoding, "replace").decode(encoding))
        stream.flush()
    except OSError:
        # The reader has gone, and the run goes on. Python would fail on this stream at exit.
        with contextlib.suppress(OSError), open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())
