"""Files that snapshots left out when a run began. They stay out, whatever is done to them."""

import contextlib
from collections.abc import Collection, Iterable
from functools import cached_property

from mam_invoke import limits
from mam_invoke.workspace.git import Git
from mam_invoke.workspace.user_work import left_out, line_edits
from mam_invoke.workspace.user_work.copies import Copies
from mam_invoke.workspace.user_work.left_out import LeftOut

_TELLING_BYTES = 8  # two files that are shorter may be alike by chance
_MOST_RENAMED = 100  # of the files that are gone, how many are looked for under another name


class PrivateFiles:
    def __init__(
        self,
        git: Git,
        files: LeftOut,
        copies: Copies,
        withheld: Iterable[str] = (),
        start_tree: str | None = None,
        user_files: Collection[str] = (),
    ) -> None:
        self.start_tree = start_tree
        self.withheld = set(withheld)  # those that git would have taken in
        self._git = git
        self._files = files
        self._copies = copies
        self._user_files = set(user_files)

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
        if others and self._by_size:
            gone = self._lines_of_gone()
            self.withheld.update(path for path in others if self._is_copy(path, gone))
        return self.withheld

    def _is_copy(self, path: str, gone: dict[str, list[bytes]]) -> bool:
        stamp = left_out.stamp(self._git.top / path)
        if not stamp:
            return False
        originals = [
            original
            for original in self._by_size.get(stamp.size, ())
            if (original in gone or stamp.size >= _TELLING_BYTES)
            and self._copies.is_same(original, path)
        ]
        if (gone or self._settings) and stamp.size <= limits.MERGED_FILE_BYTES:
            with contextlib.suppress(OSError):
                lines = (self._git.top / path).read_bytes().splitlines()
                originals += [name for name in gone if line_edits.holds_most(gone[name], lines)]
                if _is_settings(path):
                    settings = self._settings.items()
                    originals += [
                        name for name, own in settings if not line_edits.added(lines, own)
                    ]
        return not all(map(self._is_public, originals))

    def _is_public(self, path: str) -> bool:
        """An ignored file is often a copy of a tracked one, as .env is of .env.example."""
        blob = self._git("hash-object", "--no-filters", "--", str(self._copies.folder / path))
        return blob in self._start_listing

    def _lines_of_gone(self) -> dict[str, list[bytes]]:
        gone: dict[str, list[bytes]] = {}
        for path, stamp in self._files.files.items():
            if len(gone) < _MOST_RENAMED and not left_out.stamp(self._git.top / path):
                with contextlib.suppress(OSError):
                    if stamp.size <= limits.MERGED_FILE_BYTES:
                        gone[path] = (self._copies.folder / path).read_bytes().splitlines()
        return gone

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
        for path, stamp in self._files.files.items():
            if _is_settings(path) and _TELLING_BYTES <= stamp.size <= limits.MERGED_FILE_BYTES:
                with contextlib.suppress(OSError):
                    found[path] = (self._copies.folder / path).read_bytes().splitlines()
        return found

    @cached_property
    def _start_listing(self) -> str:
        return self._git("ls-tree", "-r", str(self.start_tree))


def _is_settings(path: str) -> bool:
    """Such as .env, prod.env and env.example."""
    return "env" in path.rpartition("/")[2].split(".")
