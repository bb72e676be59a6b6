"""What has become of the user's own work since a run began."""

import contextlib
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from mam_invoke.git import trees
from mam_invoke.git.command import Git
from mam_invoke.git.trees import Difference, Entry, Text
from mam_invoke.in_place import generated, left_out, line_edits
from mam_invoke.in_place.left_out import Stamp
from mam_invoke.in_place.own_work import OwnWork
from mam_invoke.system import limits

_TICK = re.compile(rb"^(\s*(?:[-*+]|\d+[.)])\s+\[)[xX]\]")


class Uncommitted(NamedTuple):
    damaged: dict[str, list[Difference]]  # the user's edits of which something is missing
    # Those that hold none of it any more, each as HEAD had it. A diff from these shows none of it.
    reverted: dict[str, Entry | None]
    wiped: list[str]  # all is missing of work that a commit had taken in, or that is doubtful

    @property
    def undone(self) -> list[str]:
        return sorted(self.damaged)


class Ignored(NamedTuple):
    undone: list[str]  # there are copies of these
    gone: list[str]  # there are none of these
    edited: list[str]  # these have only gained lines


def of_uncommitted(own: OwnWork, tree: str) -> Uncommitted:
    record = own.record
    found = Uncommitted({}, {}, [])
    if record.user_files or record.in_commits or record.doubtful:
        since = trees.differences(own.git, record.tree, tree)
        _add_other_edits(found, own, record.in_commits, since, only_if_wiped=False)
        _add_user_files(found, own, since)
        _add_other_edits(found, own, record.doubtful, since, only_if_wiped=True)
    return found


def intact(
    git: Git, edits: Mapping[str, Difference], versions: Mapping[str, Entry | None]
) -> dict[str, Difference]:
    """Those of the edits of which the file's version has all."""
    sides = [side for edit in edits.values() for side in edit[1:]]
    text = trees.read_lines(git, [*sides, *versions.values()])
    return {
        path: edit
        for path, edit in edits.items()
        if not _is_damaged(edit, Difference("M", edit.new, versions.get(path)), text)
    }


def _add_other_edits(
    found: Uncommitted,
    own: OwnWork,
    edits: Mapping[str, Difference],
    since: Mapping[str, Difference],
    only_if_wiped: bool,
) -> None:
    """Edits that are no difference between HEAD and the run's base."""
    versions = {path: (edit, since[path]) for path, edit in edits.items() if path in since}
    entries = [entry for pair in versions.values() for each in pair for entry in each[1:]]
    text = trees.read_lines(own.git, entries)
    for path, (edit, later) in versions.items():
        if later.new is None and _is_still_on_disk(own, path, later.old):
            continue
        if not _is_damaged(edit, later, text):
            continue
        is_text = {edit.old, edit.new, later.new} <= text.keys()
        if not is_text or line_edits.is_reverted(text[edit.old], text[edit.new], text[later.new]):
            found.wiped.append(path)
        if path in found.wiped or not only_if_wiped:
            found.damaged.setdefault(path, []).append(edit)


def _add_user_files(found: Uncommitted, own: OwnWork, since: Mapping[str, Difference]) -> None:
    record, git = own.record, own.git
    touched = [path for path in record.user_files if path in since]
    if not touched:
        return
    work = trees.differences(git, record.origin or record.head, record.base)
    versions = {path: (work[path], since[path]) for path in touched if path in work}
    arrivals = []
    if any(later.status == "D" for _, later in versions.values()):
        arrivals = [each.new for each in since.values() if each.status == "A"]
    entries = [entry for pair in versions.values() for each in pair for entry in each[1:]]
    text = trees.read_lines(git, [*entries, *arrivals])
    outputs = own.check_outputs()
    for path, (edit, later) in versions.items():
        if later.new is None and _is_still_on_disk(own, path, later.old):
            if edit.old is None:
                found.reverted[path] = None  # git only ignores it now
            continue
        if later.new is None and own.is_only_ticked(path):
            continue  # a checklist that the run has moved or deleted
        is_output = path in outputs or generated.is_rewritten_by_tools(path)
        if edit.old is None and later.new and is_output:
            continue
        if not _is_damaged(edit, later, text):
            continue
        if _is_reverted(edit, later.new, arrivals, text):
            found.reverted[path] = edit.old
        if path in found.reverted or path not in record.approved:
            found.damaged.setdefault(path, []).append(edit)


def of_ignored(own: OwnWork) -> Ignored:
    record, top = own.record, own.git.top
    found = Ignored([], [], [])
    outputs: set[str] | None = None
    for path, before in (record.left_out.files | record.overlooked).items():
        now = left_out.stamp(top / path)
        if now == before or not before.size or own.copies.is_same(path):
            continue
        if outputs is None:
            outputs = own.check_outputs()
        if now and (path in outputs or generated.is_rewritten_by_tools(path)):
            continue
        if not own.copies.has(path):
            if not now or now.size < before.size:
                found.gone.append(path)
        elif now and _has_only_grown(own.copies.folder / path, top / path, now):
            found.edited.append(path)
        else:
            found.undone.append(path)
    caches = generated.Caches(top)
    missing = (folder for folder in record.left_out.folders if not (top / folder).exists())
    found.gone.extend(sorted({caches.holding(folder) or folder for folder in missing}))
    return found


def of_staged(own: OwnWork, tree: str) -> list[str]:
    """The files whose staged version is now neither in the index nor on disk."""
    record = own.record
    if not record.only_staged:
        return []
    index = set(own.git("ls-files", "-z", "--stage").split("\0"))
    since = trees.differences(own.git, record.tree, tree)
    return [
        path
        for path, entry in record.only_staged.items()
        if f"{entry.mode} {entry.blob} 0\t{path}" not in index
        and not (path in since and since[path].new == entry)
    ]


def _is_damaged(edit: Difference, later: Difference, text: Text) -> bool:
    if later.new == edit.old or later.new is None or edit.new is None:
        return True
    if edit.old and edit.old.mode != edit.new.mode != later.new.mode:
        return True
    if later.new.blob == edit.new.blob:
        return False
    if not {*edit[1:], *later[1:]} <= text.keys():
        return True
    before, after, first, now = (_unticked(text[each]) for each in (*edit[1:], *later[1:]))
    # An earlier run may have done some before this one began.
    return bool(line_edits.damage(before, after, now) - line_edits.damage(before, after, first))


def _unticked(lines: list[bytes]) -> list[bytes]:
    """To tick a box of the user's checklist takes nothing from it."""
    return [_TICK.sub(rb"\1 ]", line) for line in lines]


def _is_reverted(
    edit: Difference, now: Entry | None, arrivals: list[Entry | None], text: Text
) -> bool:
    """Not if it was reworked or renamed: what stands now would then still be the user's."""
    if now is None:
        mine = text.get(edit.new, [])
        is_renamed = any(
            other == edit.new or line_edits.holds_most(mine, text.get(other, []))
            for other in arrivals
        )
        return edit.old is None and not is_renamed
    if now == edit.old:
        return True
    if not (edit.old and edit.new and {edit.old, edit.new, now} <= text.keys()):
        return False
    return line_edits.is_reverted(text[edit.old], text[edit.new], text[now])


def _is_still_on_disk(own: OwnWork, path: str, entry: Entry | None) -> bool:
    if not entry or not (own.git.top / path).is_file():
        return False
    return own.git.attempt("hash-object", "--", path).text.strip() == entry.blob


def _has_only_grown(copy: Path, file: Path, now: Stamp) -> bool:
    with contextlib.suppress(OSError):
        if copy.is_symlink() or file.is_symlink():
            return False
        before = copy.read_bytes()
        with file.open("rb") as content:
            if content.read(len(before)) == before:
                return True
        if max(now.size, os.path.getsize(copy)) <= limits.MERGED_FILE_BYTES and b"\0" not in before:
            return not line_edits.added(file.read_bytes().splitlines(), before.splitlines())
    return False
