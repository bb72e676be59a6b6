"""The reply file: when it is complete, and whether it says anything."""

import os
import re
import stat
import time
from pathlib import Path

from mam_invoke.protocol.banners import is_error_banner
from mam_invoke.protocol.lines import is_rule, undecorated
from mam_invoke.system import limits
from mam_invoke.system.text import decode, one_line

AT_REST = 1.0  # seconds after which a file that can never be a proper reply is taken as it is
_FENCE = re.compile(r"\s*(`{3,}|~{3,})(markdown|md|text)?\s*")


class ReplyFile:
    """Polled while a turn is open. It costs one `lstat` while nothing changes."""

    def __init__(self, path: Path, turn: str) -> None:
        self.started = self.has_end_mark = self.complete = False
        self.text = ""
        self._path = str(path)
        self._end = f"[end {turn}]"
        self._fault = ""
        self._signature: tuple[int, int, int] | None = None
        self._complete_at: float | None = None

    def refresh(self) -> bool:
        """Look at the file again, and say whether it changed."""
        try:
            status = os.lstat(self._path)
            signature = (status.st_ino, status.st_size, status.st_ctime_ns)
        except OSError:
            signature = None
        changed = signature != self._signature
        if changed:
            self._signature, self.started = signature, signature is not None
            self._read()
        if self._complete_at and time.monotonic() >= self._complete_at:
            self.complete, self._complete_at, changed = True, None, True
        return changed

    @property
    def problem(self) -> str:
        """Why the reply cannot be used, if it cannot."""
        if self._fault:
            return self._fault
        if not self.text:
            return "was empty"
        return (
            f"held only an error ({one_line(self.text, 80)})" if is_error_banner(self.text) else ""
        )

    def _read(self) -> None:
        self._fault, self._complete_at = "", None
        self.has_end_mark = self.complete = False
        self.text = self._content().replace("\0", "").rstrip() if self.started else ""
        body, _, last = self.text.rpartition("\n")
        if undecorated(last[:200]).lower() == self._end:
            self.text, self.has_end_mark, self.complete = body, True, True
        elif self._cut_at_end_mark():
            self.has_end_mark = True
            self._complete_at = time.monotonic() + AT_REST
        elif self._fault or is_error_banner(self.text):
            self._complete_at = time.monotonic() + AT_REST
        self.text = self.text.rstrip().lstrip("\n")

    def _cut_at_end_mark(self) -> bool:
        """For a mark that shares its line with other text, or has more lines below it."""
        mark = rf"[*_`\\]{{0,3}}{re.escape(self._end[:-1])}\\?\][*_`]{{0,3}}"
        found = list(re.finditer(rf"(?im)^[ #]{{0,6}}{mark}|{mark}\.?[ \t]*$", self.text))
        if not found:
            return False
        body, after = self.text[: found[-1].start()], self.text[found[-1].end() :].split("\n")
        first, _, inside = body.lstrip().partition("\n")
        fence = _FENCE.fullmatch(first)
        if fence and fence[1] in map(str.strip, after) and inside.count(fence[1]) % 2 == 0:
            body = inside  # the whole reply was put in a code block
        # An afterthought may be a correction, so it is kept.
        more = "\n".join(line for line in after if not _FENCE.fullmatch(line))
        if is_rule(more.replace("\n", "").lstrip(".")):
            more = ""
        self.text = f"{body.rstrip()}\n\n[END]\n\n{more.strip()}" if more else body
        return True

    def _content(self) -> str:
        try:
            descriptor = os.open(self._path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
        except OSError:
            self._fault = "was a link, or could not be opened"
            return ""
        try:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode):
                self._fault = "was not a regular file"
            elif status.st_size > limits.REPLY_BYTES:
                self._fault = f"was larger than the limit of {limits.REPLY_BYTES // limits.MIB} MiB"
            else:
                return decode(os.read(descriptor, status.st_size), errors="replace")
            return ""
        finally:
            os.close(descriptor)
