"""The items that this queue has started or watches, and those that wait."""

import difflib
from collections import Counter

from mam_invoke.journal import locks
from mam_invoke.journal.words import Outcome
from mam_invoke.queue.attempt import ItemAttempt
from mam_invoke.queue.backlog import Backlog
from mam_invoke.queue.checklist import Identity, Item
from mam_invoke.queue.states import ItemEntry, ItemState
from mam_invoke.system.text import Say

_MOST_RETURNS = 3  # of an item that other processes keep taking, or leave unlanded


class Roster:
    """A queue starts no item twice, whatever becomes of its box."""

    def __init__(self, backlog: Backlog, say: Say) -> None:
        self.attempts: list[ItemAttempt] = []
        self.waiting: list[ItemEntry] = []
        self._backlog, self._say = backlog, say
        self._returns: Counter[str] = Counter()
        self._reworded: list[Identity] = []
        self._items = backlog.checklist.items

    @property
    def live(self) -> list[ItemAttempt]:
        return [attempt for attempt in self.attempts if attempt.is_live]

    def add(self, entry: ItemEntry, run_id: str, is_ours: bool = False) -> ItemAttempt:
        attempt = ItemAttempt(entry.item, self._backlog.ledger.stored(run_id), is_ours=is_ours)
        if entry.run and entry.run.state and entry.run.id == run_id:
            attempt.state = entry.run.state
            attempt.since = attempt.state.clock.updated_at
            attempt.old_warnings = len(attempt.state.warnings)
        self.attempts.append(attempt)
        self.waiting = [each for each in self.waiting if each is not entry]
        return attempt

    def holder(self, item: Item) -> int | None:
        """The queue's process that has the item, from before its run until after."""
        return locks.holder_pid(self._backlog.lock_name(item.key))

    def follow(self, busy: set[str]) -> None:
        """After a look at the backlog. `busy` has the items with a holder just before that."""
        entries = {entry.item.key: entry for entry in self._backlog.entries}
        taken = set()
        for attempt in list(self.attempts):
            item = self._backlog.checklist.find(attempt.item.identity)
            entry = entries.get(item.key) if item else None
            self._update(attempt, entry, attempt.item.key in busy)
            if self._goes_back(attempt, entry):
                self._returns[attempt.item.key] += 1
                self.attempts.remove(attempt)
            elif item:
                taken.add(item.key)
        taken |= self._keys_of_reworded()
        self.waiting = [e for key, e in entries.items() if e.is_open and key not in taken]
        for entry in self.waiting:
            # A killed queue has left it, --only has it, or the user has resumed it.
            if entry.state is ItemState.AT_WORK or entry.item.key in busy:
                self._say(f"Item {entry.item.number} is at work already: {entry.item.title}")
                self.add(entry, entry.run.id if entry.run else "").is_live = True

    def _update(self, attempt: ItemAttempt, entry: ItemEntry | None, is_busy: bool) -> None:
        ledger = self._backlog.ledger
        if entry and entry.run and entry.run.id > attempt.stored.id:
            attempt.stored = ledger.stored(entry.run.id)
        run = ledger.runs.get(attempt.stored.id)
        attempt.learn(run.state if run else None)
        attempt.is_live = bool(attempt.worker or is_busy or (run and run.is_live))
        if run and run.is_closed:
            attempt.since = 0.0  # whenever it ended

    def _goes_back(self, attempt: ItemAttempt, entry: ItemEntry | None) -> bool:
        """Another process had it and died, or the user has had it approved, but not landed."""
        if attempt.is_live or self._returns[attempt.item.key] >= _MOST_RETURNS:
            return False
        if attempt.outcome is Outcome.APPROVED:
            return bool(attempt.has_moved_on and entry and entry.state is ItemState.UNFINISHED)
        return not (attempt.is_ours or attempt.outcome)

    def _keys_of_reworded(self) -> set[str]:
        """Or an agent that adds "(done)" to its item would be given it for ever."""
        checklist = self._backlog.checklist
        before, self._items = self._items, checklist.items
        started = [*(attempt.item.identity for attempt in self.attempts), *self._reworded]
        gone = {each.words for each in started if not checklist.find(each)}
        old, new = ([item.identity.words for item in items] for items in (before, self._items))
        if not gone.isdisjoint(old):
            matcher = difflib.SequenceMatcher(None, old, new, autojunk=False)
            for kind, old_start, old_end, start, end in matcher.get_opcodes():
                for words, item in zip(
                    old[old_start:old_end], self._items[start:end], strict=False
                ):
                    if kind == "replace" and words in gone:
                        self._reworded.append(item.identity)
        return {item.key for item in map(checklist.find, self._reworded) if item}
