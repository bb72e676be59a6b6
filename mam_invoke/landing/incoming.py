"""What a change does to the files and the index of the user's checkout, and what is in its way.

Nothing here changes either. The number of git processes does not depend on the number of files.
"""

import contextlib
import os
import shutil
import stat
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from mam_invoke.git import trees
from mam_invoke.git.command import Git, nul_separated
from mam_invoke.git.trees import DIFF_TREE, SUBMODULE, Entry, scratch_index
from mam_invoke.landing import merges
from mam_invoke.landing.swaps import Stamp, Swap, stamp


class Update(NamedTuple):
    path: str
    old: Entry | None
    new: Entry | None


class Plan(NamedTuple):
    tree: str
    stamps: dict[str, Stamp | None]  # of the user's files, from before they were read
    remove: list[str]
    write: list[Update]
    with_crlf: set[str]  # git would write these with other line ends than they have
    submodules: list[str]  # new ones, which get an empty folder
    in_the_way: set[str]  # the user's work


def _updates(git: Git, old: str, new: str) -> list[Update]:
    """Unlike `trees.differences`, with the files that a project tracks under `.mam/`."""
    fields = git(*DIFF_TREE, "-z", "--no-renames", old, new).split("\0")
    found = []
    for details, path in zip(fields[:-1:2], fields[1::2], strict=True):
        old_mode, new_mode, old_blob, new_blob, _ = details[1:].split(" ")
        found.append(Update(path, trees.entry(old_mode, old_blob), trees.entry(new_mode, new_blob)))
    return found


def sparse_paths(git: Git) -> set[str]:
    """Those that the user keeps out of the working tree."""
    return {line[2:] for line in git("ls-files", "-z", "-t").split("\0") if line.startswith("S")}


def write_index(git: Git, old: str, new: str, sparse: Collection[str], index: Path) -> list[str]:
    """Write the user's index as it is after HEAD has moved. Or give the paths that conflict."""
    with contextlib.suppress(FileNotFoundError):
        shutil.copy2(git.path("index"), index)
    if unmerged := merges.unmerged_in(git, index):
        return unmerged
    staged = git.write_tree(index)
    merge = merges.merge(git, git.tree_of(old), staged, new)
    if merge.conflicts:
        return merge.conflicts
    entries = {update.path: update.new for update in _updates(git, staged, merge.tree)}
    trees.stage(git, entries, index)
    hidden = [path for path, entry in entries.items() if entry and path in sparse]
    if hidden:
        mark = ("update-index", "--skip-worktree", "-z", "--stdin")
        git(*mark, index=index, stdin=nul_separated(hidden))
    return []


def plan(git: Git, old_tree: str, new_tree: str, sparse: Collection[str]) -> Plan:
    changed = _updates(git, old_tree, new_tree)
    wanted = [Update(path, _as_file(old), _as_file(new)) for path, old, new in changed]
    blockers = _files_above(git.top, [update.path for update in wanted])
    stamps = {u.path: None if u.path in blockers else stamp(git.top / u.path) for u in wanted}
    present = [update for update in wanted if stamps[update.path]]
    as_old, with_crlf = _on_disk(git, {u.path: u.old for u in present if u.old})
    as_new, _ = _on_disk(git, {u.path: u.new for u in present if u.new and u.path not in as_old})
    remove = [update.path for update in wanted if update.path in as_old and not update.new]
    going = set(remove)
    # On a file system that ignores case, the old name's file also answers to the new name.
    old_names = {(path.casefold(), stamps[path]) for path in remove}
    submodules = [u.path for u in changed if u.new and u.new.mode == SUBMODULE]
    made = Plan(new_tree, stamps, remove, [], with_crlf, submodules, set())
    for update in wanted:
        path, old, new = update
        if not old and (path.casefold(), stamps[path]) in old_names:
            stamps[path] = None
        if stamps[path]:
            if path in as_old and new:
                made.write.append(update)
            elif path not in as_old and path not in as_new:
                made.in_the_way.add(path)
        elif new and old and path not in sparse:
            made.in_the_way.add(path)  # the user has deleted it
        elif new and not old:
            others = [blockers[path]] if path in blockers else _files_below(git.top, path)
            buried = next((name for name in others if name not in going), None)
            if buried:
                made.in_the_way.add(buried)
            else:
                made.write.append(update)
    return made


def prepare(git: Git, made: Plan, slots: Path) -> list[Swap]:
    """Write the new versions into `slots`, as the user's filters and permissions have them."""
    swaps = [
        Swap(f"{git.top}/{path}", f"{slots}/{number}", made.stamps[path], None)
        for number, path in enumerate(made.remove)
    ]
    if made.write:
        paths = [update.path for update in made.write]
        trees.check_out(git, made.tree, paths, f"--prefix={slots}/files/")
    for update in made.write:
        slot, before = slots / "files" / update.path, made.stamps[update.path]
        if before and stat.S_ISREG(before.mode) and not slot.is_symlink():
            _keep_form(made, update, slot, stat.S_IMODE(before.mode))
        swaps.append(Swap(f"{git.top}/{update.path}", str(slot), before, stamp(slot)))
    return swaps


def _keep_form(made: Plan, update: Update, file: Path, permissions: int) -> None:
    path, old, new = update
    assert old and new
    if path in made.with_crlf:
        content = file.read_bytes()
        if b"\r" not in content and b"\0" not in content:
            file.write_bytes(content.replace(b"\n", b"\r\n"))
    if new.mode != old.mode:
        executable = (permissions & 0o444) >> 2 if new.mode == "100755" else 0
        permissions = permissions & ~0o111 | executable
    file.chmod(permissions)


def _as_file(entry: Entry | None) -> Entry | None:
    return None if entry and entry.mode == SUBMODULE else entry


def _on_disk(git: Git, entries: Mapping[str, Entry]) -> tuple[set[str], set[str]]:
    """The paths whose files are as given, and those of them that have CRLF only on disk.

    The user's index may overlook edits; this one cannot.
    """
    if not entries:
        return set(), set()
    with scratch_index() as index:
        trees.stage(git, entries, index)
        git.attempt("update-index", "-q", "--refresh", index=index)
        differ = git("diff-files", "-z", "--name-only", index=index).split("\0")
        listing = git("ls-files", "-z", "--eol", index=index).split("\0")[:-1]
    crlf = {line.split("\t", 1)[1] for line in listing if line.split()[:2] == ["i/lf", "w/crlf"]}
    return set(entries).difference(differ), crlf


def _files_above(top: Path, paths: list[str]) -> dict[str, str]:
    """For each path that leads through a file or a link, that one."""
    known: dict[str, str] = {"": ""}

    def first_file(name: str) -> str:
        if name not in known:
            known[name] = first_file(os.path.dirname(name)) or (name if stamp(top / name) else "")
        return known[name]

    return {path: name for path in paths if (name := first_file(os.path.dirname(path)))}


def _files_below(top: Path, path: str) -> Iterator[str]:
    """Also ignored ones."""
    for folder, folders, names in os.walk(top / path):
        inside = (os.path.join(folder, name) for name in folders + names)
        yield from (os.path.relpath(file, top) for file in inside if stamp(file))
