"""Comparing, reading and editing git trees, without the user's index or files."""

import contextlib
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from mam_invoke.git.command import OBJECT_ID, Git, nul_separated
from mam_invoke.git.memory import Memory
from mam_invoke.system import limits, scratch
from mam_invoke.system.programs import TooMuchOutput

DIFF_TREE = ("diff-tree", "-r", "--ignore-submodules=none")  # whatever .gitmodules says
SUBMODULE, LINK = "160000", "120000"


class Entry(NamedTuple):
    mode: str
    blob: str


class Difference(NamedTuple):
    status: str  # A, M, D or T
    old: Entry | None
    new: Entry | None


_DIFFERENCES = Memory[dict[str, Difference]](8)


@contextlib.contextmanager
def scratch_index() -> Iterator[Path]:
    with scratch.folder() as folder:
        yield folder / "index"


@contextlib.contextmanager
def index_of(git: Git, tree: str) -> Iterator[Path]:
    with scratch_index() as index:
        git("read-tree", "--no-sparse-checkout", "--no-recurse-submodules", tree, index=index)
        yield index


def is_ours(path: str) -> bool:
    return "/.mam/" in f"/{path}"


def differences(git: Git, old: str | None, new: str | None) -> dict[str, Difference]:
    """By path. Each side is a tree, a commit, or None for an unborn branch."""
    if old == new:
        return {}
    sides = (old or git.tree_of(None), new or git.tree_of(None))
    key = sides if all(map(OBJECT_ID.fullmatch, sides)) else None
    return dict(_DIFFERENCES.get(key, lambda: _compare(git, sides)))


def _compare(git: Git, sides: tuple[str, str]) -> dict[str, Difference]:
    with scratch_index() as none:  # git would load the user's, which this does not need
        fields = git(*DIFF_TREE, "-z", "--no-renames", *sides, index=none).split("\0")
    found = {}
    for detail, path in zip(fields[:-1:2], fields[1::2], strict=True):
        old_mode, new_mode, old_blob, new_blob, status = detail[1:].split(" ")
        if not is_ours(path):
            found[path] = Difference(status, entry(old_mode, old_blob), entry(new_mode, new_blob))
    return found


def patch(git: Git, *arguments: str) -> str | None:
    """That of `git diff-tree` with these arguments, or None when it is past the limit."""
    try:
        with scratch_index() as none:
            text = git.text(*DIFF_TREE, "-p", *arguments, index=none, most_output=limits.DIFF_BYTES)
    except TooMuchOutput:
        return None
    return text if text.count("\n") <= limits.DIFF_LINES else None


def entry(mode: str, blob: str) -> Entry | None:
    """Git prints zeros for a file that is not there."""
    if mode == "000000":
        return None
    return Entry(mode, blob)


def existing(git: Git, objects: Iterable[str]) -> set[str]:
    """Those that git still has."""
    ids = "".join(f"{each}\n" for each in objects).encode()
    return set(git("cat-file", "--batch-check=%(objectname)", stdin=ids).split("\n"))


def paths_of(git: Git, tree: str) -> list[str]:
    return git("ls-tree", "-r", "-z", "--name-only", tree).split("\0")[:-1]


def read_small(git: Git, entries: Iterable[Entry | None]) -> dict[Entry | None, bytes]:
    """The content of each file that is not too large to compare. A missing file is empty."""
    files = [each for each in set(entries) if each and each.mode not in (SUBMODULE, LINK)]
    contents: dict[Entry | None, bytes] = {None: b""}
    if not files:
        return contents
    sizes = git("cat-file", "--batch-check=%(objectsize)", stdin=_ids(files)).split("\n")
    small = {
        each: int(size)
        for each, size in zip(files, sizes, strict=True)
        if size.isdigit() and int(size) <= limits.MERGED_FILE_BYTES
    }
    data = git.data("cat-file", "--batch=", stdin=_ids(small))
    position = 1  # each content stands between two newlines
    for each, size in small.items():
        contents[each] = data[position : position + size]
        position += size + 2
    return contents


def edited(git: Git, tree: str, entries: Mapping[str, Entry | None]) -> str:
    """`tree` with these files in place of its own. None deletes a file."""
    if not entries:
        return tree
    with index_of(git, tree) as index:
        stage(git, entries, index)
        return git.write_tree(index)


def holding(git: Git, entries: Mapping[str, Entry]) -> str:
    """A tree of only these files."""
    with scratch_index() as index:
        stage(git, entries, index)
        return git.write_tree(index)


def stage(git: Git, entries: Mapping[str, Entry | None], index: Path) -> None:
    """Put these files into an index. None deletes one."""
    no_blob = "0" * len(git.tree_of(None)) if None in entries.values() else ""
    deleted = [f"0 {no_blob}\t{path}\0" for path, new in entries.items() if not new]
    written = [f"{new.mode} {new.blob}\t{path}\0" for path, new in entries.items() if new]
    script = os.fsencode("".join(deleted + written))
    git("update-index", "--replace", "-z", "--index-info", index=index, stdin=script)


def check_out(git: Git, tree: str, paths: Sequence[str], *options: str) -> None:
    with index_of(git, tree) as index:
        command = ("checkout-index", "-f", *options, "-z", "--stdin")
        git(*command, index=index, stdin=nul_separated(paths))


def _ids(entries: Iterable[Entry]) -> bytes:
    return "".join(f"{each.blob}\n" for each in entries).encode()
