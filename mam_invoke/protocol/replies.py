"""The reply file: when it is complete, and whether it says anything."""

import os
import re
import stat
import time
from pathlib import Path

from mam_invoke import limits
from mam_invoke.protocol.lines import undecorated
from mam_invoke.text import decode, one_line

AT_REST = 1.0  # seconds after which a file that can never be a proper reply is taken as it is
_ERRORS = (
    r"api error(\W{1,3}[45]\d\d\b|\s*\(|:(?!\s*[45]\d\d)|$)",
    r"(http )?error( code)?\W{1,3}[45]\d\d\b",
    r"(http )?[45]\d\d\W{1,3}(internal server|too many|bad gateway|service unavail|gateway time)",
    r"you['’]ve (hit|reached) your [\w ]*limit",
    r"([\w-]+ ){0,2}(usage|rate|session|hour|weekly) limit (reached|exceeded)",
    r"quota exceeded|resource.exhausted|overloaded(_error)?\W*$|credit balance is too low",
    r"request timed out|stream (disconnected|error)|connection error|invalid api key",
    r"internal server error|service unavailable",
    r'(type":\s*")?error"\s*[:,]',
)
# A summary may well start with such words: "API error 500 is now retried".
_BANNER = re.compile(
    rf"\W{{0,6}}(error\W{{1,3}})?({'|'.join(_ERRORS)})"
    r"(?!s\b|\s+(is|are|was|now|no longer|errors?|responses?|handling)\b)",
    re.IGNORECASE,
)
_TALK_OF_WORK = re.compile(
    r"verdict|\[finding|\b(added|fixed|handled|implemented|removed|updated|created|changed)\b",
    re.IGNORECASE,
)


def is_error_banner(text: str) -> bool:
    """Whether the text is only what a CLI prints when its model call fails."""
    lines = text.strip().split("\n", 4)
    is_short = len(text) < 1000 and len(lines) <= 3
    return is_short and bool(_BANNER.match(lines[0])) and not _TALK_OF_WORK.search(text)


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
        elif last.lower().endswith(self._end):
            self.text, self.has_end_mark = self.text[: -len(self._end)], True
            self._complete_at = time.monotonic() + AT_REST
        elif self._fault or is_error_banner(self.text):
            self._complete_at = time.monotonic() + AT_REST
        self.text = self.text.rstrip().lstrip("\n")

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
