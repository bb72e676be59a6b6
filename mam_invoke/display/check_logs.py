"""A check's log, as the views show it."""

import os
from pathlib import Path

from mam_invoke.system.text import one_line, printable

_TAIL_BYTES = 4096


def last_line(log: Path) -> str:
    try:
        with log.open("rb") as file:
            start = file.seek(max(file.seek(0, os.SEEK_END) - _TAIL_BYTES, 0))
            text = file.read(_TAIL_BYTES).decode("utf-8", "replace")
    except OSError:  # not made yet, or deleted
        return ""
    if start:  # half a key would not be masked
        text = "".join(text.split(maxsplit=1)[1:])
    rows = [one_line(row) for row in printable(text.replace("\r", "\n")).split("\n")]
    return next(filter(None, reversed(rows)), "")


def short_path(log: Path) -> str:
    try:
        return os.path.relpath(log)
    except OSError:  # an agent may have deleted the current folder
        return str(log)
