"""Work of the user's that a run has brought into other files, where it would pass for the run's."""

from pathlib import PurePosixPath

from mam_invoke.git import trees
from mam_invoke.in_place import line_edits, losses, stashes
from mam_invoke.in_place.line_edits import Lines
from mam_invoke.in_place.own_work import OwnWork

_PATCHES = (".patch", ".diff")
_TELLING_BYTES = 32  # less than that may be the same by chance
_MOST_PAIRS = 2_000  # of files to compare; past that, only exact copies and patches are found


def of_stash(own: OwnWork, stash: str, tree: str) -> list[str]:
    """The files into which it has been popped."""
    since = trees.differences(own.git, own.record.tree, tree)
    edits = {path: edit for path, edit in stashes.changes(own.git, stash).items() if path in since}
    return list(losses.intact(own.git, edits, {path: since[path].new for path in edits}))


def of_uncommitted(own: OwnWork, tree: str) -> list[str]:
    """The new files that are a copy of the user's, even an edited one, or a patch of their edit."""
    record, git = own.record, own.git
    users = set(record.user_files).difference(record.approved)
    since = trees.differences(git, record.tree, tree) if users else {}
    new = {path: each.new for path, each in since.items() if each.new and each.status == "A"}
    if not new:
        return []
    work = trees.differences(git, record.origin or record.head, record.base)
    blobs = {entry.blob for entry in new.values()}
    patches = {path: entry for path, entry in new.items() if path.endswith(_PATCHES)}
    compared = new if len(new) * len(users) <= _MOST_PAIRS else patches
    edits = {
        path: edit
        for path, edit in work.items()
        if path in users and edit.new and (compared or edit.new.blob in blobs)
        if not own.is_only_ticked(path)
    }
    text = trees.read_lines(
        git, [*compared.values(), *(side for e in edits.values() for side in e[1:])]
    )
    found: set[str] = set()
    for original, edit in edits.items():
        if not (edit.new and {edit.old, edit.new} <= text.keys()):
            continue
        lines = line_edits.added(text[edit.old], text[edit.new])
        if not lines:
            continue  # any two empty files are alike
        found.update(
            path
            for path, entry in new.items()
            if _is_copy(text[edit.old], text[edit.new], text.get(entry, []), original, path)
        )
        in_patch = [b"+" + line for line in lines.elements()]
        found.update(
            path
            for path, entry in patches.items()
            if line_edits.holds_most(in_patch, text.get(entry, []))
        )
    return sorted(found.difference(record.user_files))


def _is_copy(before: Lines, after: Lines, other: Lines, original: str, path: str) -> bool:
    """Boilerplate makes files alike too, so a loose likeness needs a name such as app_v2.py."""
    if not other:
        return False
    name, new_name = PurePosixPath(original), PurePosixPath(path)
    if new_name.name != name.name and new_name.name.startswith(name.stem):
        return line_edits.is_copy_with_edit(before, after, other)
    wrote = sum(map(len, line_edits.added(before, after)))
    if other == after:
        return sum(map(len, after)) >= _TELLING_BYTES // 4
    is_whole = not line_edits.added(other, after)
    return is_whole and wrote >= _TELLING_BYTES and line_edits.holds_most(other, after)
