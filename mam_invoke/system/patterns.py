"""Path patterns, for `protect`, `tests`, `ignore` and `.worktreeinclude`.

Paths are relative to the top of the checkout, with `/` between their parts.
"""

import re
import unicodedata
from collections.abc import Container, Iterable
from fnmatch import fnmatchcase
from functools import cached_property

from pathspec import GitIgnoreSpec

from mam_invoke.system.errors import MamError


class Patterns:
    """Patterns as the lines of a `.gitignore`. One that matches a folder matches all within."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._lines = [_composed(pattern) for pattern in patterns]

    def matches(self, path: str) -> bool:
        return self._spec.match_file(_composed(path))

    def validate(self) -> None:
        """Refuse a broken pattern now, not when the first path is matched."""
        self._spec.match_file("any")

    @cached_property
    def _spec(self) -> GitIgnoreSpec:
        try:
            return GitIgnoreSpec.from_lines(self._lines)
        except (ValueError, re.error) as error:
            raise MamError(
                f"A path pattern cannot be read ({error}). Write it as in .gitignore."
            ) from None


class IgnorePatterns(Patterns):
    """The `ignore` option, whose patterns are shell globs: `*` also matches slashes.

    They are matched without pathspec, which has no such syntax: it would read `#*#` as a comment,
    and stop `build/*.o` at the next slash.
    """

    def matches(self, path: str) -> bool:
        parts = _composed(path).rstrip("/").split("/")
        leading = ["/".join(parts[:count]) for count in range(1, len(parts) + 1)]
        for pattern in self._lines:
            is_anchored = "/" in pattern.rstrip("/")
            names = leading if is_anchored else parts
            if any(fnmatchcase(name, pattern.strip("/")) for name in names):
                return True
        return False


def is_among(path: str, paths: Container[str]) -> bool:
    """Whether it is one of `paths`, or lies in one. The path of a folder ends in a slash."""
    end = 0
    while end := path.find("/", end) + 1:
        if path[:end] in paths:
            return True
    return path in paths


def _composed(text: str) -> str:
    """macOS may give a name with its accents apart (NFD)."""
    return unicodedata.normalize("NFC", text)
