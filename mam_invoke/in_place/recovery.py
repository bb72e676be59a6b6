"""Putting the user's own work back into the files as they are now, beside the run's."""

from collections.abc import Callable
from typing import NamedTuple

from mam_invoke.git import trees
from mam_invoke.git.command import Git
from mam_invoke.git.trees import Difference, Entry
from mam_invoke.in_place import line_edits, losses
from mam_invoke.in_place.own_work import OwnWork


class Recovery(NamedTuple):
    tree: str  # the files now, with the user's work back in them
    whole: list[str]  # these come back exactly as they were
    replaced: list[str]  # in these, later lines give way to the user's


def plan(own: OwnWork, is_wanted: Callable[[str], bool]) -> Recovery:
    git, record = own.git, own.record
    now = own.snapshots.take().tree
    damaged = losses.of_uncommitted(own, now).damaged
    since = trees.differences(git, record.tree, now)
    entries: dict[str, Entry | None] = {}
    replaced = []
    for path in filter(is_wanted, sorted(damaged)):
        entries[path] = since[path].new
        for edit in damaged[path]:
            entries[path], gave_way = _put_back(git, edit, entries[path])
            if gave_way and path not in replaced:
                replaced.append(path)
    ignored = list(filter(is_wanted, losses.of_ignored(own).undone))
    replaced += [path for path in ignored if (git.top / path).exists()]
    whole = [path for path, entry in entries.items() if entry == since[path].old]
    return Recovery(trees.edited(git, now, entries), [*whole, *ignored], replaced)


def _put_back(git: Git, edit: Difference, present: Entry | None) -> tuple[Entry | None, bool]:
    """The file with the edit, and whether later lines gave way to it."""
    if present is None or present == edit.old:
        return edit.new, False
    text = trees.read_lines(git, (edit.old, edit.new, present))
    if not edit.new or not {edit.old, edit.new, present} <= text.keys():
        return edit.new, True
    lines, gave_way = line_edits.put_back(text[edit.old], text[edit.new], text[present])
    return trees.store(git, edit.new.mode, lines), gave_way


def still_lost(own: OwnWork, now: str) -> list[str]:
    """What the run undid, and the user has not got back: its records may be the last copy."""
    record = own.record
    if not (record.lost or record.only_staged):
        return []
    missing = {*losses.of_uncommitted(own, now).undone, *losses.of_ignored(own).undone}
    unstaged = record.unstaged.intersection(losses.of_staged(own, now))
    return sorted((missing & record.lost) | unstaged)
