"""What a new commit does to a checkout that may hold the user's work, and what is in its way."""

import contextlib
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from mam_invoke.git import ticks, trees
from mam_invoke.git.command import Git, nul_separated
from mam_invoke.git.trees import DIFF_TREE, SUBMODULE, Entry, scratch_index
from mam_invoke.system import files

_PLAIN_FILES = ("100644", "100755")


class Update(NamedTuple):
    path: str
    old: Entry | None
    new: Entry | None


class Plan(NamedTuple):
    entries: dict[str, Entry | None]  # for the index
    sparse: list[str]  # of those, the ones that the user keeps out of the working tree
    remove: list[str]
    write: list[str]
    ticked: dict[str, bytes]  # checklists, with the user's marks carried over
    in_the_way: dict[str, str]  # for a path of the commit, the path of the user's work


def updates(git: Git, old: str, new: str) -> list[Update]:
    """Unlike `trees.differences`, with the files that a project tracks under `.mam/`."""
    fields = git(*DIFF_TREE, "-z", "--no-renames", old, new).split("\0")
    found = []
    for details, path in zip(fields[:-1:2], fields[1::2], strict=True):
        old_mode, new_mode, old_blob, new_blob, _ = details[1:].split(" ")
        found.append(Update(path, trees.entry(old_mode, old_blob), trees.entry(new_mode, new_blob)))
    return found


def plan(git: Git, wanted: Sequence[Update], cut_short: bool = False) -> Plan:
    """What is left to do. `cut_short`: it was begun, so a missing file is our own doing."""
    staged, sparse = _read_index(git, {update.path for update in wanted})
    as_old = _on_disk(git, {update.path: update.old for update in wanted if update.old})
    as_new = _on_disk(git, {u.path: u.new for u in wanted if u.new and u.path not in as_old})
    going = {update.path for update in wanted if not update.new}
    made = Plan({}, [], [], [], {}, {})
    for update in wanted:
        path, old, new = update
        if staged.get(path) not in (old, new):
            ticked_entry = _ticked_entry(git, update, staged.get(path))
            if not ticked_entry:
                made.in_the_way[path] = path
                continue
            made.entries[path] = ticked_entry
        else:
            made.entries[path] = new
        present = _is_file(git.top, path)
        if path in sparse and new:
            made.sparse.append(path)
        if new and not old and present and _is_renamed_by_case(git.top, path, going & as_old):
            made.write.append(path)
            continue
        if path in as_new or (path in sparse and not present):
            continue
        if path in as_old and not new:
            made.remove.append(path)
        elif path in as_old:
            made.write.append(path)
        elif present:
            _carry_ticks(git, update, made)
        elif old and new and old.mode != SUBMODULE and not cut_short:
            made.in_the_way[path] = path  # the user has deleted it
        elif new:
            made.write.append(path)
    writing = set(made.write)
    for path, old, new in wanted:
        stays_submodule = old and new and old.mode == new.mode == SUBMODULE
        if path in writing and not stays_submodule:
            buried = [name for name in _beneath(git.top, path, staged) if name not in going]
            if buried:
                made.write.remove(path)
                made.in_the_way[path] = buried[0]
    return made


def update_index(git: Git, made: Plan, index: Path) -> None:
    _set_entries(git, made.entries, index)


def update_files(git: Git, made: Plan, index: Path) -> None:
    """`index` already holds the new entries."""
    for path in made.remove:
        (git.top / path).unlink(missing_ok=True)
        with contextlib.suppress(OSError):
            for folder in Path(path).parents[:-1]:
                (git.top / folder).rmdir()
    if made.write:
        command = ("checkout-index", "-f", "-u", "-z", "--stdin")
        git(*command, index=index, stdin=nul_separated(made.write))
    if made.sparse:
        mark = ("update-index", "--skip-worktree", "-z", "--stdin")
        git(*mark, index=index, stdin=nul_separated(made.sparse))
    for path, content in made.ticked.items():
        files.replace_file(git.top / path, content)


def _read_index(git: Git, paths: set[str]) -> tuple[dict[str, Entry], set[str]]:
    """The entries at, above and below `paths`, and those of them marked skip-worktree."""
    above = {str(folder) for path in paths for folder in Path(path).parents}
    below = tuple(f"{path}/" for path in paths)
    entries, sparse = {}, set()
    for record in git("ls-files", "-z", "--stage", "-t").split("\0")[:-1]:
        details, path = record.split("\t", 1)
        if path in paths or path in above or path.startswith(below):
            tag, mode, blob, stage = details.split(" ")
            entries[path] = Entry(mode if stage == "0" else "unmerged", blob)
            if tag == "S":
                sparse.add(path)
    return entries, sparse


def _on_disk(git: Git, entries: dict[str, Entry]) -> set[str]:
    """The paths whose files are as given. The user's index may overlook edits; this one cannot."""
    present = {
        path: entry
        for path, entry in entries.items()
        if entry.mode != SUBMODULE and _is_file(git.top, path)
    }
    if not present:
        return set()
    with scratch_index() as index:
        _set_entries(git, dict(present), index)
        git.attempt("update-index", "-q", "--refresh", index=index)
        return set(present) - set(git("diff-files", "-z", "--name-only", index=index).split("\0"))


def _set_entries(git: Git, entries: dict[str, Entry | None], index: Path) -> None:
    no_blob = "0" * len(git.tree_of(None)) if None in entries.values() else ""
    lines = [f"0 {no_blob}\t{path}" for path, entry in entries.items() if not entry]
    lines += [f"{entry.mode} {entry.blob}\t{path}" for path, entry in entries.items() if entry]
    git("update-index", "--replace", "-z", "--index-info", index=index, stdin=nul_separated(lines))


def _carry_ticks(git: Git, update: Update, made: Plan) -> None:
    path, old, new = update
    merged = None
    if old and new and _are_plain(old, new) and not (git.top / path).is_symlink():
        before = git.data("cat-file", "--filters", f"--path={path}", old.blob)
        after = git.data("cat-file", "--filters", f"--path={path}", new.blob)
        merged = ticks.merge(before, (git.top / path).read_bytes(), after)
    if merged is None:
        made.in_the_way[path] = path
    else:
        made.ticked[path] = merged


def _ticked_entry(git: Git, update: Update, staged: Entry | None) -> Entry | None:
    """The same for a checklist that the user has staged."""
    if not (update.old and update.new and staged and _are_plain(update.old, update.new, staged)):
        return None
    versions = (git.data("cat-file", "blob", e.blob) for e in (update.old, staged, update.new))
    merged = ticks.merge(*versions)
    if merged is None:
        return None
    return Entry(staged.mode, git("hash-object", "-w", "--stdin", stdin=merged))


def _are_plain(*entries: Entry) -> bool:
    modes = {entry.mode for entry in entries}
    return len(modes) == 1 and modes.pop() in _PLAIN_FILES


def _is_renamed_by_case(top: Path, path: str, removed: set[str]) -> bool:
    """On a file system that ignores case, the old name's file also answers to the new name."""
    return any(
        name.casefold() == path.casefold()
        and os.path.samestat((top / name).lstat(), (top / path).lstat())
        for name in removed
    )


def _is_file(top: Path, path: str) -> bool:
    """As git sees it: a link is a file, and nothing is beyond one."""
    if any((top / folder).is_symlink() for folder in Path(path).parents[:-1]):
        return False
    return os.path.lexists(top / path) and ((top / path).is_symlink() or not (top / path).is_dir())


def _beneath(top: Path, path: str, staged: Iterable[str]) -> list[str]:
    """The other files, also ignored or staged ones, that git would delete to write `path`."""
    above = [str(folder) for folder in Path(path).parents[:-1]]
    found = [name for name in staged if name in above or name.startswith(f"{path}/")]
    found += [name for name in above if _is_file(top, name)]
    if not _is_file(top, path) and not any(_is_file(top, name) for name in above):
        for folder, folders, names in os.walk(top / path):
            inside = (os.path.relpath(os.path.join(folder, name), top) for name in folders + names)
            found += [name for name in inside if _is_file(top, name)]
    return found
