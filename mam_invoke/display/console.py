"""Where words go. No control character gets through, and a closed terminal is no error."""

import contextlib
import json
import os
import re
import sys
from typing import TextIO

from mam_invoke.text import printable


class Console:
    """With `json_only`, stdout is kept for one JSON value. With `script`, advice names `mam`."""

    def __init__(self, json_only: bool = False, script: bool = False) -> None:
        self._json_only = json_only
        self._script = script
        self._warned: set[str] = set()

    @property
    def stream(self) -> TextIO:
        """The stream for progress."""
        return sys.stderr if self._json_only else sys.stdout

    def say(self, text: str = "") -> None:
        _write(self.stream, text)

    def advise(self, text: str) -> None:
        """Our own words, which may name our commands."""
        self.say(self.spell(text))

    def complain(self, text: str) -> None:
        _write(sys.stderr, self.spell(text))

    def warn(self, text: str) -> None:
        """Each warning is given once."""
        if text not in self._warned:
            self._warned.add(text)
            self.complain(f"[!] {text}")

    def json(self, value: object) -> None:
        _write(sys.stdout, json.dumps(value, indent=2))

    def spell(self, text: str) -> str:
        """Messages say `inv mam.resume`; where no such task is mounted, `mam resume` works."""
        return re.sub(r"\binv (?:mam\.|(?=loop\b))", "mam ", text) if self._script else text


def _write(stream: TextIO | None, text: str) -> None:
    if stream is None:
        return
    encoding = stream.encoding or "utf-8"
    try:
        stream.write(printable(text).encode(encoding, "replace").decode(encoding) + "\n")
        stream.flush()
    except OSError:
        # The reader has gone, and the run goes on. Python would fail on this stream at exit.
        with contextlib.suppress(OSError), open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())
