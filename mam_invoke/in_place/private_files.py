"""Files that snapshots left out when a run began. They stay out, whatever is done to them."""

import contextlib
import os
import stat
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from itertools import islice

from mam_invoke.git.command import Git
from mam_invoke.in_place import generated, left_out, line_edits, secrets
from mam_invoke.in_place.copies import Copies
from mam_invoke.in_place.left_out import LeftOut
from mam_invoke.system import limits

_TELLING_BYTES = 100  # two files that are shorter may be alike by chance
_MOST_COMPARED = 200  # of the private files, how many are read to find their lines elsewhere
_LARGEST_CONFIG = 64_000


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
        start_head: str | None = None,
    ) -> None:
        self.start_tree, self.start_head = start_tree, start_head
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
        if others:
            altered, settings = self._lines_of(self._altered()), self._lines_of(self._settings)
            copies = [
                path
                for path in others
                if self._is_copy(path, altered | settings if secrets.is_settings(path) else altered)
            ]
            self.withheld.update(self._without_tracked(copies + self._moved_without_copy(others)))
        return self.withheld

    def _is_copy(self, path: str, candidates: dict[str, list[bytes]]) -> bool:
        file = self._git.top / path
        stamp = left_out.stamp(file)
        if not stamp:
            return False
        originals = [
            original
            for original in self._by_size.get(stamp.size, ())
            if self._copies.is_same(original, path)
            and (self._is_gone(original) or self._is_telling(original))
        ]
        if candidates and stamp.size <= limits.MERGED_FILE_BYTES:
            with contextlib.suppress(OSError):
                lines = file.read_bytes().splitlines()
                originals += [
                    name for name, own in candidates.items() if self._is_made_of(name, own, lines)
                ]
        return not all(map(self._is_public, originals))

    def _lines_of(self, paths: Iterable[str]) -> dict[str, list[bytes]]:
        return {path: self._content(path).splitlines() for path in paths if self._is_telling(path)}

    def _is_made_of(self, original: str, own: list[bytes], lines: list[bytes]) -> bool:
        if self._is_gone(original):
            return line_edits.holds_most(own, lines)
        if original in self._settings:  # an example is often made of .env, with a few lines more
            return not line_edits.added(lines, own)
        return line_edits.holds_most(own, lines) and line_edits.holds_most(lines, own)

    def _is_telling(self, path: str) -> bool:
        """Whether a file with its content can only have come from it, and matters."""
        if secrets.is_sensitive(self._content(path)[:_LARGEST_CONFIG]):
            return True
        stamp, now = self._files.files[path], left_out.stamp(self._git.top / path)
        was_made_again = now != stamp and self._copies.is_same(path)  # as by a check
        return stamp.size >= _TELLING_BYTES and not was_made_again

    def _is_gone(self, path: str) -> bool:
        return not os.path.lexists(self._git.top / path)

    def _is_public(self, path: str) -> bool:
        """An ignored file is often a copy of a tracked one, as .env is of .env.example."""
        blob = self._git("hash-object", "--no-filters", "--stdin", stdin=self._content(path))
        return blob in self._start_blobs

    def _content(self, path: str) -> bytes:
        """As it was; or as it is now, if there is no copy, or only that of a link."""
        copy = self._copies.folder / path
        file = copy if self._copies.permissions(path) is not None else self._git.top / path
        with contextlib.suppress(OSError):
            if file.is_file() and file.stat().st_size <= limits.COPIED_FILE_BYTES:
                return file.read_bytes()
        return b""

    def _altered(self) -> list[str]:
        """Those that are gone or edited."""
        altered = (
            path
            for path, stamp in self._files.files.items()
            if stamp.size <= limits.MERGED_FILE_BYTES
            and left_out.stamp(self._git.top / path) != stamp
            and not self._copies.is_same(path)
        )
        return list(islice(altered, _MOST_COMPARED))

    def _moved_without_copy(self, paths: Sequence[str]) -> list[str]:
        """Large files and folders are known by their age, which a move does not change."""
        top, caches = self._git.top, generated.Caches(self._git.top)
        has_lost_folder = any(
            self._is_gone(folder)
            and not (generated.is_build_folder(folder) or caches.holding(folder))
            for folder in self._files.folders
        )
        sizes = {
            stamp.size
            for path, stamp in self._files.files.items()
            if stamp.size > limits.MIB and not self._copies.has(path) and self._is_gone(path)
        }
        old = []
        for path in paths if has_lost_folder or sizes else ():
            with contextlib.suppress(OSError):
                status = (top / path).lstat()
                was_in_folder = has_lost_folder and status.st_ctime_ns < self._began_at
                was_file = status.st_size in sizes and status.st_mtime_ns < self._began_at
                if stat.S_ISREG(status.st_mode) and (was_in_folder or was_file):
                    old.append(path)
        return old

    def _without_tracked(self, paths: Sequence[str]) -> set[str]:
        """A tracked file that was moved may look like a private one, but is none."""
        top = self._git.top
        files = [path for path in paths if "\n" not in path and (top / path).is_file()]
        listing = os.fsencode("".join(f"./{path}\n" for path in files))
        private = set(paths)
        for filters in ((), ("--no-filters",)) if files else ():
            blobs = self._git("hash-object", *filters, "--stdin-paths", stdin=listing).split()
            pairs = zip(files, blobs, strict=True)
            private.difference_update(path for path, blob in pairs if blob in self._start_blobs)
        return private

    @cached_property
    def _by_size(self) -> dict[int, list[str]]:
        by_size: dict[int, list[str]] = {}
        for path, stamp in self._files.files.items():
            if stamp.size and self._copies.permissions(path) is not None:
                by_size.setdefault(stamp.size, []).append(path)
        return by_size

    @cached_property
    def _settings(self) -> list[str]:
        return list(islice(filter(secrets.is_settings, self._files.files), _MOST_COMPARED))

    @cached_property
    def known_secrets(self) -> dict[bytes, str]:
        """Each with the file that has it."""
        small = (path for path, stamp in self._files.files.items() if stamp.size <= _LARGEST_CONFIG)
        sources = islice(filter(secrets.may_hold_some, small), _MOST_COMPARED)
        return {each: path for path in sources for each in secrets.found_in(self._content(path))}

    @cached_property
    def _start_blobs(self) -> set[str]:
        listing = self._git("ls-tree", "-r", "-z", str(self.start_tree)).split("\0")[:-1]
        return {entry.partition("\t")[0].split(" ")[2] for entry in listing}
