"""Changes that earlier runs left unapproved. A new run takes those still there for its own."""

import dataclasses
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from mam_invoke.git import trees
from mam_invoke.git.command import Git
from mam_invoke.git.snapshots import Snapshot
from mam_invoke.git.trees import Difference, Entry, Text
from mam_invoke.in_place import line_edits
from mam_invoke.in_place.ledger import Unapproved, trees_exist


class Leftover(NamedTuple):
    source: Unapproved
    paths: list[str]

    @property
    def doubtful(self) -> list[str]:
        return [path for path in self.paths if path in self.source.doubtful]


class Split(NamedTuple):
    """The files at a start, as the user's and the earlier runs'."""

    base: str  # without the leftovers
    user_files: list[str]
    leftovers: list[Leftover]  # newest first
    origin: str | None  # HEAD without the leftovers, where the user's work is on top of some


def list_changes(git: Git, entry: Unapproved) -> None:
    """Fill in `paths` and `committed`, so that a later start can skip it without git."""
    entry.paths, entry.superseded = list(trees.differences(git, entry.base, entry.tree)), {}
    commits = trees.differences(git, entry.head, entry.last_head)
    entry.committed = [path for path in entry.paths if path in commits or path in entry.committed]


def head_at(git: Git, entry: Unapproved, now: Snapshot, until: float) -> str | None:
    """The last commit made on top of the run's by that time."""
    known = entry.last_head
    if not now.head or now.head == known:
        return known
    last = git("rev-list", "--first-parent", "-1", f"--before=@{int(until)} +0000", now.head)
    if last and (not known or git.is_ancestor(known, last)):
        return last
    return known


def add_late_changes(git: Git, entry: Unapproved, now: Snapshot, until: float) -> list[str]:
    """Add what changed after the run's last look, up to `until`. Returns what changed later."""
    head = head_at(git, entry, now, until)
    commits = trees.differences(git, entry.last_head, head)
    late: dict[str, Entry | None] = {}
    later = []
    uncommitted = set(now.uncommitted)
    for path, change in trees.differences(git, entry.tree, now.tree).items():
        if path in uncommitted and changed_at(git.top / path) <= until:
            late[path] = change.new
        elif path in commits:
            late[path] = commits[path].new
        elif path in uncommitted:
            later.append(path)
    entry.tree, entry.last_head = trees.edited(git, entry.tree, late), head
    return later


def split(git: Git, entries: Iterable[Unapproved], now: Snapshot) -> Split:
    """Take the runs' changes out of the files, the newest first. The rest is the user's."""
    base, uncommitted = now.tree, set(now.uncommitted)
    leftovers = []
    shared: set[str] = set()
    joined: set[str] = set()
    for stored in entries:
        entry = _follow_renames(git, stored, base, uncommitted)
        paths = [path for path in entry.paths if path in uncommitted or path in entry.committed]
        made = [path for path in entry.made if os.path.lexists(git.top / path)]
        without: dict[str, Entry | None] = {}
        with_user_lines: list[str] = []
        if paths and trees_exist(git, entry):
            # An untracked file of the user's that the run renamed is in no list of git's any more.
            paths += [path for path in entry.user_files if not os.path.lexists(git.top / path)]
            without, with_user_lines = _take_out(git, entry, paths, base, now.head)
        if without or made:
            base = trees.edited(git, base, without)
            leftovers.append(Leftover(dataclasses.replace(entry, made=made), sorted(without)))
            joined.update(without)
            shared.update(with_user_lines, without.keys() & set(entry.user_files))
    if joined:
        committed = {path for leftover in leftovers for path in leftover.source.committed}
        unlike_head = trees.differences(git, now.head, base).keys() - committed
        uncommitted -= joined - unlike_head - shared - now.only_staged.keys()
        uncommitted |= joined & unlike_head
    return Split(base, sorted(uncommitted), leftovers, _origin(git, leftovers, uncommitted, now))


def _follow_renames(git: Git, entry: Unapproved, tree: str, uncommitted: set[str]) -> Unapproved:
    """The run's change, as if its files had always had the names that they have in `tree`."""
    missing = [path for path in entry.paths if not os.path.lexists(git.top / path)]
    if not (missing and uncommitted and trees_exist(git, entry)):
        return entry
    since = trees.differences(git, entry.tree, tree)
    left = {path: since[path].old for path in missing if path in since}
    if not left:
        return entry
    arrivals = {
        path: change.new
        for path, change in since.items()
        if change.status == "A" and path in uncommitted
    }
    names = trees.renames(git, left, arrivals)
    if not names:
        return entry
    change = trees.differences(git, entry.base, entry.tree)
    before: dict[str, Entry | None] = dict.fromkeys(names)
    after = dict(before)
    for old_name in names.keys() & change.keys():
        before[names[old_name]], after[names[old_name]] = change[old_name][1:]
    return dataclasses.replace(
        entry,
        base=trees.edited(git, entry.base, before),
        tree=trees.edited(git, entry.tree, after),
        paths=[names.get(path, path) for path in entry.paths],
        user_files=[names.get(path, path) for path in entry.user_files],
        superseded={names.get(path, path): each for path, each in entry.superseded.items()},
    )


def _origin(
    git: Git, leftovers: Sequence[Leftover], user_files: set[str], now: Snapshot
) -> str | None:
    versions: dict[str, Entry | None] = {}
    for source, paths in leftovers:
        mixed = user_files.intersection(paths, source.committed)
        if mixed:
            commits = trees.differences(git, source.origin or source.head, now.head)
            versions.update({path: commits[path].old for path in mixed if path in commits})
    if not versions:
        return None
    return trees.edited(git, git.tree_of(now.head), versions)


def _take_out(
    git: Git, entry: Unapproved, paths: Sequence[str], tree: str, head: str | None
) -> tuple[dict[str, Entry | None], list[str]]:
    """Each file that still has some of the change, without it; and those edited on top of it."""
    change = trees.differences(git, entry.base, entry.tree)
    since = trees.differences(git, entry.tree, tree)
    commits = trees.differences(git, entry.last_head, head) if head != entry.last_head else {}
    paths = [path for path in paths if path in change]
    mixed = [path for path in paths if path in since or path in commits or path in entry.superseded]
    versions = (each[path] for each in (change, since, commits) for path in mixed if path in each)
    sides = [side for each in versions for side in each[1:]]
    text = trees.read_lines(git, [*sides, *map(entry.superseded.get, mixed)])
    without: dict[str, Entry | None] = {}
    edited_on_top = []
    for path in paths:
        edit: Difference | None = change[path]
        present = since[path].new if path in since else change[path].new
        if edit and path in entry.superseded:
            edit = _rest(git, edit, entry.superseded[path], present, text)
        by_user = path in commits and path not in entry.committed
        if edit and by_user and _is_in(edit, commits[path].new, text):
            edit = _rest(git, edit, commits[path].new, present, text)
        if not (edit and _is_in(edit, present, text)):
            continue
        without[path] = edit.old
        if present and present != edit.new:
            lines, took_more = line_edits.take_out(text[edit.old], text[edit.new], text[present])
            if lines != text[edit.old]:
                without[path] = trees.store(git, (edit.old or present).mode, lines)
            # Other lines of the user's show as a difference from HEAD, unless HEAD has the change.
            if took_more or (lines != text[edit.old] and path in entry.committed):
                edited_on_top.append(path)
    return without, edited_on_top


def _is_in(edit: Difference, version: Entry | None, text: Text) -> bool:
    if version == edit.new:
        return True
    if version == edit.old or not version or not edit.new:
        return False
    if not {edit.old, edit.new, version} <= text.keys():
        return False
    sides = (text[edit.old], text[edit.new], text[version])
    return not line_edits.is_gone(*sides) or line_edits.is_reformatted(*sides)


def _rest(
    git: Git, edit: Difference, accepted: Entry | None, present: Entry | None, text: Text
) -> Difference | None:
    """What the accepted version lacks of `edit`, as an edit of it. None unless that is present."""
    if accepted in (edit.new, present):
        return None
    if not (edit.new and present and {edit.old, edit.new, accepted, present} <= text.keys()):
        return edit._replace(old=accepted) if present == edit.new else None
    sides = (text[edit.old], text[edit.new], text[accepted])
    if not line_edits.has_the_rest(*sides, text[present]):
        return None
    if present == edit.new:
        return edit._replace(old=accepted)
    lines, _ = line_edits.put_back(*sides)
    combined = trees.store(git, edit.new.mode, lines)
    text[combined] = lines
    return edit._replace(old=accepted, new=combined)


def changed_at(file: Path) -> float:
    """For a file that is gone, when its folder last changed."""
    return next(each for each in (file, *file.parents) if os.path.lexists(each)).lstat().st_ctime
