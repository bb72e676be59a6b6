"""Files that snapshots left out when a run began. They stay out, whatever is done to them."""

import contextlib
import os
import re
import stat
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from pathlib import Path

from mam_invoke import limits
from mam_invoke.lazy_regex import regex
from mam_invoke.workspace.git import Git
from mam_invoke.workspace.user_work import left_out, line_edits
from mam_invoke.workspace.user_work.copies import Copies
from mam_invoke.workspace.user_work.left_out import LeftOut

_TELLING_BYTES = 8  # two files that are shorter may be alike by chance
_MOST_RENAMED = 100  # of those that are gone or edited, how many are looked for elsewhere
_SECRET = regex(
    rb"(?:export )?\w*(?:KEY|SECRET|TOKEN|PASSWORD|PASSWD|PASS) ?= ?(?!\$)\S{7}"
    rb"|\S+://[^\s/:]+:[^\s/]+@",
    re.IGNORECASE,
)


class PrivateFiles:
    def __init__(
        self,
        git: Git,
        files: LeftOut,
        copies: Copies,
        withheld: Iterable[str] = (),
        start_tree: str | None = None,
        user_files: Collection[str] = (),
        began_at: int = 0,
    ) -> None:
        self.start_tree = start_tree
        self.withheld = set(withheld)  # those that git would have taken in
        self._git = git
        self._files = files
        self._copies = copies
        self._user_files = set(user_files)
        self._began_at = began_at

    def __bool__(self) -> bool:
        return bool(self._files or self.withheld)

    def holds(self, path: str) -> bool:
        return path in self.withheld or self._files.holds(path)

    def withhold(self, new_paths: Iterable[str]) -> set[str]:
        """Add those of `new_paths` that are private, or a private file under another name."""
        others = []
        for path in new_paths:
            if path in self._user_files or path.endswith("/"):
                continue
            if self.holds(path):
                self.withheld.add(path)
            else:
                others.append(path)
        if others and (self._by_size or self._settings):
            altered = self._lines_of_altered()
            self.withheld.update(path for path in others if self._is_copy(path, altered))
        if others:
            self.withheld.update(self._moved_without_copy(others))
        return self.withheld

    def _is_copy(self, path: str, altered: dict[str, list[bytes]]) -> bool:
        stamp = left_out.stamp(self._git.top / path)
        if not stamp:
            return False
        originals = [
            original
            for original in self._by_size.get(stamp.size, ())
            if (original in altered or stamp.size >= _TELLING_BYTES)
            and self._copies.is_same(original, path)
        ]
        if (altered or self._settings) and stamp.size <= limits.MERGED_FILE_BYTES:
            with contextlib.suppress(OSError):
                lines = (self._git.top / path).read_bytes().splitlines()
                if any(map(self._is_secret, lines)):
                    return True
                originals += [name for name in altered if self._is_from(name, altered[name], lines)]
                if _is_settings(path):
                    settings = self._settings.items()
                    originals += [
                        name for name, own in settings if not line_edits.added(lines, own)
                    ]
        return not all(map(self._is_public, originals))

    def _is_from(self, original: str, own: list[bytes], lines: list[bytes]) -> bool:
        """A short log that checks rewrite may share a line with any file, so it must be alike."""
        if not line_edits.holds_most(own, lines):
            return False
        return not os.path.lexists(self._git.top / original) or line_edits.holds_most(lines, own)

    def _is_secret(self, line: bytes) -> bool:
        """A line of .env that sets a key or a password, unless it is a tracked placeholder."""
        line = line.strip()
        if line not in self._secret_lines:
            return False
        search = ("grep", "-q", "-F", "-f", "-", str(self.start_tree))
        return self._git.attempt(*search, stdin=line).status != 0

    def _moved_without_copy(self, paths: Sequence[str]) -> list[str]:
        """Large files and folders are known by their age, which a move does not change."""
        top = self._git.top
        has_lost_folder = any(not (top / folder).exists() for folder in self._files.folders)
        sizes = {
            stamp.size
            for path, stamp in self._files.files.items()
            if stamp.size > limits.MIB and not (self._copies.has(path) or (top / path).exists())
        }
        if not (has_lost_folder or sizes):
            return []
        old = []
        for path in paths:
            with contextlib.suppress(OSError):
                status = (top / path).lstat()
                was_in_folder = has_lost_folder and status.st_ctime_ns < self._began_at
                was_file = status.st_size in sizes and status.st_mtime_ns < self._began_at
                can_hash = stat.S_ISREG(status.st_mode) and "\n" not in path
                if can_hash and (was_in_folder or was_file):
                    old.append(path)
        listing = os.fsencode("".join(f"./{path}\n" for path in old))
        blobs = self._git("hash-object", "--stdin-paths", stdin=listing).split()
        tracked = self._start_blobs  # a tracked folder may have been moved too
        return [path for path, blob in zip(old, blobs, strict=True) if blob not in tracked]

    def _is_public(self, path: str) -> bool:
        """An ignored file is often a copy of a tracked one, as .env is of .env.example."""
        blob = self._git("hash-object", "--no-filters", "--", str(self._original(path)))
        return blob in self._start_blobs

    def _original(self, path: str) -> Path:
        """Of a link there is only the link, which may lead nowhere from among the copies."""
        copy = self._copies.folder / path
        return self._git.top / path if copy.is_symlink() else copy

    def _lines_of_altered(self) -> dict[str, list[bytes]]:
        """Those that are gone or edited, as they were."""
        altered: dict[str, list[bytes]] = {}
        for path, stamp in self._files.files.items():
            now = left_out.stamp(self._git.top / path)
            is_edited = now and now != stamp and not self._copies.is_same(path)
            if not now or (is_edited and stamp.size >= _TELLING_BYTES):
                with contextlib.suppress(OSError):
                    if len(altered) < _MOST_RENAMED and stamp.size <= limits.MERGED_FILE_BYTES:
                        altered[path] = (self._copies.folder / path).read_bytes().splitlines()
        return altered

    @cached_property
    def _by_size(self) -> dict[int, list[str]]:
        by_size: dict[int, list[str]] = {}
        for path, stamp in self._files.files.items():
            if stamp.size and self._copies.permissions(path) is not None:
                by_size.setdefault(stamp.size, []).append(path)
        return by_size

    @cached_property
    def _settings(self) -> dict[str, list[bytes]]:
        """An example is often made of .env, with a few lines more."""
        found = {}
        for path in filter(_is_settings, self._files.files):
            with contextlib.suppress(OSError):
                file = self._original(path)
                if file.is_file() and _TELLING_BYTES <= file.stat().st_size <= limits.MIB:
                    found[path] = file.read_bytes().splitlines()
        return found

    @cached_property
    def _secret_lines(self) -> set[bytes]:
        lines = (line.strip() for own in self._settings.values() for line in own)
        return set(filter(_SECRET.match, lines))

    @cached_property
    def _start_blobs(self) -> set[str]:
        listing = self._git("ls-tree", "-r", "-z", str(self.start_tree)).split("\0")[:-1]
        return {entry.partition("\t")[0].split(" ")[2] for entry in listing}


def _is_settings(path: str) -> bool:
    """Such as .env, prod.env and env.example."""
    return "env" in path.rpartition("/")[2].split(".")
