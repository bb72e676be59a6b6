"""Entering what a run did in the ledger: at its end, or at the next start if it never saw that."""

import contextlib
import os
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple, Protocol

from mam_invoke.git import trees
from mam_invoke.git.command import Git
from mam_invoke.git.ignore_rules import ignored_in
from mam_invoke.git.snapshots import Snapshot, Snapshots
from mam_invoke.in_place import committed_work, deaths, leftovers, losses, records, stashes
from mam_invoke.in_place.ledger import Ledger, Unapproved, trees_exist
from mam_invoke.in_place.own_work import END, OwnWork
from mam_invoke.in_place.records import Records
from mam_invoke.landing.commit_attempt import Attempt
from mam_invoke.system.errors import MamError

_UNKNOWN_TURN = 3600.0  # seconds that a run is taken to have gone on for, if its journal is gone
_CHECK_OR_HOOK = 60.0  # seconds in which one may have gone on after the last event


class Journaled(NamedTuple):
    """What a run's journal says."""

    last_event_at: float
    approved: Collection[str] | None = None  # the paths that its reviewers passed
    findings: Sequence[dict[str, Any]] = ()  # the open ones
    kept_trees: Collection[str] = ()
    # For a turn whose work the loop has not seen: the time of its reply, or else of its timeout.
    turn_ends_by: float | None = None
    is_creators_turn: bool = True
    has_reply: bool = False
    check_outputs: Collection[str] = ()  # untracked, and written anew on every pass


class Unrecorded(NamedTuple):
    """An unapproved run of a release that kept no ledger."""

    entry: Unapproved
    journaled: Journaled
    approved_since: Collection[str]


class History(Protocol):
    def journal_of(self, run: str) -> Journaled | None: ...

    def runs_after(self, run: str) -> Iterable[str]:
        """The latest ids, newest first."""

    def unapproved_among(self, runs: list[str]) -> Iterable[Unrecorded]: ...


class Late(NamedTuple):
    """News about a run whose agents went on after its loop had stopped."""

    run: str
    undone: Sequence[str]  # the user's work, and nobody has been told
    gone: Sequence[str]
    changed_later: Sequence[str]  # after its last turn, so they count as the user's
    committed: Sequence[str] = ()  # the user's work that its commits took in
    unstaged: Sequence[str] = ()
    withheld: Sequence[str] = ()


def close(own: OwnWork, entry: Unapproved, journaled: Journaled) -> None:
    ledger = Ledger(own.records)
    if own.record.withheld:
        known = records.read(own.records.withheld) or ()
        records.write(own.records.withheld, own.record.withheld.union(known))
    own.drop_intact_copies()
    committed_work.remember(own, entry.last_head)
    if journaled.approved is not None:
        ledger.approve(own.git, entry, {*journaled.approved, *own.record.made})
        by_runs = set(journaled.approved).difference(own.record.user_files)
        paths = by_runs.union(own.record.approved)
        records.write(own.records.approved, {"tree": entry.tree, "paths": paths})
        return
    leftovers.list_changes(own.git, entry)
    entry.is_open, entry.findings = False, list(journaled.findings)
    entry.made = sorted(own.record.made)
    ledger.put(entry)


def close_open(snapshots: Snapshots, history: History) -> None:
    enter_unrecorded_runs(snapshots, history)
    for entry in Ledger(Records(snapshots)).newest_first():
        if entry.is_open:
            ends_by = entry.opened_at + _UNKNOWN_TURN
            unknown = Journaled(entry.opened_at, turn_ends_by=ends_by)
            _close_late(snapshots, entry, history.journal_of(entry.run) or unknown)


def as_approved(snapshots: Snapshots, tree: str, uncommitted: Sequence[str]) -> list[str]:
    """Those that hold only the work of approved runs, which the next may well build on."""
    last = records.read(Records(snapshots).approved) if uncommitted else None
    paths = set(uncommitted).intersection(last["paths"] if last else ())
    with contextlib.suppress(MamError):  # the tree may be gone
        if last and paths:
            return sorted(paths - trees.differences(snapshots.git, last["tree"], tree).keys())
    return []


def still_withheld(snapshots: Snapshots) -> list[str]:
    """Private files that an earlier run has made git see. They stay out until committed."""
    file = Records(snapshots).withheld
    known = records.read(file)
    if not known:
        return []
    committed = snapshots.git.attempt("ls-tree", "-r", "-z", "--name-only", "HEAD").stdout
    paths = set(known).difference(os.fsdecode(committed).split("\0"))
    staged = set(snapshots.git("ls-files", "-z").split("\0"))
    present = sorted(p for p in paths if p in staged or os.path.lexists(snapshots.git.top / p))
    records.write(file, present)
    return present


def _close_late(snapshots: Snapshots, entry: Unapproved, journaled: Journaled) -> None:
    git = snapshots.git
    own = OwnWork.recall(snapshots, entry.run)
    if not own or not trees_exist(git, entry):
        Ledger(Records(snapshots)).drop(entry.run)
        return
    Attempt(git, entry.run).wait_for_earlier()  # a hook may have set the user's edits aside
    own.guard()
    now, seen = snapshots.take(), entry.tree
    until = journaled.turn_ends_by or journaled.last_event_at
    was_building = bool(journaled.turn_ends_by) and journaled.is_creators_turn
    built_until = until if was_building else journaled.last_event_at
    later = leftovers.add_late_changes(git, entry, now, built_until)
    if was_building:
        _add_stashed(snapshots, entry, now, journaled.last_event_at)
    if was_building and not journaled.has_reply:
        alive_at = deaths.last_alive_at(own.records.killed(entry.run), journaled.last_event_at)
        _add_doubtful(git, entry, seen, alive_at)
    uncommitted, ignored = losses.of_uncommitted(own, entry.tree), losses.of_ignored(own)
    entry.base = own.base_with(uncommitted.reverted)
    still_users = [path for path in entry.user_files if path not in uncommitted.reverted]
    entry.user_files = [*still_users, *uncommitted.wiped, *entry.doubtful]
    if journaled.approved is None and entry.tree != own.record.tree:
        snapshots.store.keep(entry.run, END, entry.tree)
    if entry.base != own.record.base:
        snapshots.store.keep(entry.run, f"base/{entry.base}", entry.base)
    still_undone = losses.of_uncommitted(own, now.tree).undone
    # What is missing from a file that changed later may be the user's doing; its copy stays.
    overwritten = [
        path
        for path in (*still_undone, *ignored.undone)
        if not os.path.lexists(git.top / path)
        or leftovers.changed_at(git.top / path) <= until + _CHECK_OR_HOOK
    ]
    own.record.lost.update(overwritten)
    own.record.made.update(own.new_left_out(now, built_until))
    own.record.unstaged = set(losses.of_staged(own, now.tree))
    own.save()
    committed = committed_work.find(own, entry.last_head).keys() - uncommitted.damaged.keys()
    late = Late(
        entry.run,
        undone=sorted(overwritten),
        gone=ignored.gone,
        changed_later=later if was_building else [],
        committed=_untold(own, "committed", committed),
        unstaged=_untold(own, "unstaged", own.record.unstaged),
        withheld=_untold(own, "withheld", own.record.withheld - own.record.known_withheld),
    )
    if any(late[1:]):
        untold = records.read(own.records.late_news) or []
        records.write(own.records.late_news, [*untold, late])
    close(own, entry, journaled)


def _untold(own: OwnWork, topic: str, paths: Iterable[str]) -> list[str]:
    return sorted(path for path in paths if f"{topic} {path}" not in own.record.told)


def _add_stashed(snapshots: Snapshots, entry: Unapproved, now: Snapshot, since: float) -> None:
    """Add what was stashed before the run saw it, so that it is known when it is back."""
    git, private = snapshots.git, snapshots.private
    stashed = stashes.changes_since(git, since)
    if not stashed:
        return
    present = {*now.uncommitted, *trees.differences(git, entry.head, entry.last_head)}
    away = {
        path: change.new
        for path, change in stashed.items()
        if path not in present and not (private and private.holds(path))
    }
    entry.tree = trees.edited(git, entry.tree, away)


def _add_doubtful(git: Git, entry: Unapproved, seen: str, alive_at: float) -> None:
    """Once the loop had stopped, the user may as well have been at work as the creator."""
    unseen = trees.differences(git, seen, entry.tree)
    entry.doubtful += [path for path in unseen if leftovers.changed_at(git.top / path) > alive_at]


def enter_unrecorded_runs(snapshots: Snapshots, history: History) -> None:
    stored = Records(snapshots)
    latest = history.runs_after(records.read(stored.entered) or "")
    runs = [run for run in latest if not stored.own_work(run).exists()]
    if runs:
        now = cache(snapshots.take)
        for each in history.unapproved_among(runs):
            _enter_unrecorded(snapshots, each, now())
        records.write(stored.entered, runs[0])


def _enter_unrecorded(snapshots: Snapshots, run: Unrecorded, now: Snapshot) -> None:
    git, entry, journaled = snapshots.git, run.entry, run.journaled
    stored = Records(snapshots)
    if Ledger(stored).get(entry.run) or not trees_exist(git, entry):
        return
    if journaled.turn_ends_by and journaled.is_creators_turn:
        seen = entry.tree
        leftovers.add_late_changes(git, entry, now, journaled.turn_ends_by)
        if not journaled.has_reply:
            _add_doubtful(git, entry, seen, journaled.last_event_at)
    else:
        entry.last_head = leftovers.head_at(git, entry, now, journaled.last_event_at)
    own = OwnWork.infer(snapshots, entry.run, entry.head, entry.base)
    reverted = losses.of_uncommitted(own, entry.tree).reverted
    entry.user_files = [path for path in own.record.user_files if path not in reverted]
    entry.user_files += entry.doubtful
    changes = trees.differences(git, entry.base, entry.tree)
    if any(os.path.basename(path) == ".gitignore" for path in changes):
        added = [path for path, change in changes.items() if change.status == "A"]
        old = [path for path in added if leftovers.changed_at(git.top / path) < entry.opened_at]
        own.record.withheld = ignored_in(git, entry.base, old)
    entry.base = trees.edited(git, entry.base, reverted)
    hidden = {*own.record.withheld, *run.approved_since}
    close(own, entry, journaled)
    entry.paths = [path for path in entry.paths if path not in hidden]
    Ledger(stored).put(entry)
