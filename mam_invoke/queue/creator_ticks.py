"""Creators like to tick boxes. Only an approved run or the user may, so those are taken back."""

import contextlib
from pathlib import Path

from mam_invoke.git import ticks
from mam_invoke.git.command import Git
from mam_invoke.git.repository import Repository
from mam_invoke.git.store import SnapshotStore
from mam_invoke.journal.events.event import Event
from mam_invoke.journal.events.turns import TurnOpened
from mam_invoke.journal.state import RunState
from mam_invoke.journal.turn import Turn
from mam_invoke.journal.words import Place, RoundOutcome, TurnKind
from mam_invoke.queue import checklist
from mam_invoke.queue.checklist import Checklist
from mam_invoke.queue.outline import Box
from mam_invoke.queue.records import ItemRecord, QueueRecords
from mam_invoke.system.errors import MamError
from mam_invoke.system.text import Say, listed

_EDITING_TURNS = (TurnKind.BUILD, TurnKind.FIX, TurnKind.REBUT)


class Guard:
    """A listener. It acts as each turn of the creator ends, before the files are checked."""

    def __init__(
        self,
        repository: Repository,
        path: Path,
        records: QueueRecords,
        record: ItemRecord,
        warn: Say,
    ) -> None:
        self._repository, self._path, self._warn = repository, path, warn
        self._records, self._record = records, record

    def __call__(self, event: Event, state: RunState) -> None:
        turn, record = _latest_turn(state), self._record
        if not turn or turn.id == record.examined_turn:
            return
        if isinstance(event, TurnOpened) and event.turn == turn.id:
            now = self._load(state)
            record.closed_boxes = list(_closed_boxes(now)) if now else None
            self._records.save(record)
        elif not turn.is_open and _files_may_change(state, turn):
            self.take_back(state)

    def take_back(self, state: RunState) -> None:
        record = self._record
        with editing(self._repository):
            now = self._load(state)
            if now:
                self._clear(now, is_users_file=not state.worktree)
            now = None if state.worktree else self._load(state)
            if now:
                self._tick_again(now)
        turn = _latest_turn(state)
        if turn and not turn.is_open:
            record.examined_turn, record.closed_boxes = turn.id, None
        self._records.save(record)

    def _clear(self, now: Checklist, is_users_file: bool) -> None:
        record = self._record
        item = now.find(record.identity)
        own = {box.line for box in item.all_boxes} if item else set()
        if record.closed_boxes is None:
            # The turn began where we did not see it, so only the item's own tick is in doubt.
            new = item.boxes if item and item.done else []
        else:
            before = set(record.closed_boxes)
            new = [box for key, box in _closed_boxes(now).items() if key not in before]
        if not new:
            return
        names = listed([box.text.split("\n")[0] for box in new], 3)
        # A creator that ticks boxes ticks its own. The user may well tick others meanwhile.
        if is_users_file and item and not any(box.line in own for box in new):
            self._warn(
                f"Ticked while the creator worked on '{record.title}', and counted as your own "
                f"tick: {names}. If it is not done, clear its box"
            )
        elif item or any(box.text.startswith(record.title[:20]) for box in new):
            now.set_marks(new, " ")
            if is_users_file:
                self._warn(f"Ticked during the creator's turn, and open until approved: {names}")

    def _tick_again(self, now: Checklist) -> None:
        """`git checkout .` by the creator takes our uncommitted ticks with it."""
        keyed = now.box_keys()
        before = [keyed[key] for key in self._record.closed_boxes or () if key in keyed]
        reopened = {box.line for box in before if box.is_open}
        if not reopened:
            return
        ticked = (each for each in self._records.all() if each.step == "ticked")
        items = filter(None, (now.find(each.identity) for each in ticked))
        now.set_marks([box for i in items for box in i.all_boxes if box.line in reopened], "x")

    def _load(self, state: RunState) -> Checklist | None:
        """The creator's copy, unless it has none."""
        path: Path | None = self._path
        if state.worktree:
            inside = path_in_git(self._repository, self._path)
            path = Path(state.worktree, inside) if inside else None
        with contextlib.suppress(MamError):
            return checklist.load(path, self._record.by_heading) if path else None
        return None


def may_have_ticked(
    repository: Repository, path: Path, record: ItemRecord, state: RunState
) -> bool:
    """Whether an item's tick may be from a turn that no guard saw to its end."""
    turn, round_ = _latest_turn(state), state.round
    if not (turn and round_) or turn.id == record.examined_turn:
        return False
    if state.place is not Place.FOLDER or round_.outcome is RoundOutcome.APPROVED:
        return False
    tree, inside = round_.seen or round_.tree, path_in_git(repository, path)
    if turn.is_open or not (tree and inside and repository.top):
        return True
    with contextlib.suppress(MamError):
        data = SnapshotStore(repository.top).git().data("cat-file", "blob", f"{tree}:{inside}")
        item = Checklist(path, data, record.by_heading).find(record.identity)
        return bool(item and item.done)
    return True


def path_in_git(repository: Repository, path: Path) -> str | None:
    path = path.resolve()
    if repository.top and path.is_relative_to(repository.top):
        return str(path.relative_to(repository.top))
    return None


def editing(repository: Repository) -> contextlib.AbstractContextManager[None]:
    """Keep landings and other items from changing the checklist meanwhile."""
    if repository.top:
        return ticks.lock(Git(repository.top))
    return contextlib.nullcontext()


def _latest_turn(state: RunState) -> Turn | None:
    return next((t for t in reversed(state.turns.values()) if t.kind in _EDITING_TURNS), None)


def _files_may_change(state: RunState, turn: Turn) -> bool:
    """Not once they are checked, or a review of them would be void."""
    round_ = state.rounds[-1]
    if round_.outcome:
        return round_.outcome is not RoundOutcome.APPROVED
    return round_.checked_with is None or round_.awaiting is turn.kind


def _closed_boxes(now: Checklist) -> dict[str, Box]:
    return {key: box for key, box in now.box_keys().items() if not box.is_open}
