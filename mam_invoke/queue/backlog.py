"""What is still to do: the checklist as it is now, with the runs saying what is done."""

import contextlib
import difflib
from collections.abc import Iterable
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from mam_invoke.git.command import Git
from mam_invoke.git.repository import Repository
from mam_invoke.journal.result import Result
from mam_invoke.journal.store import Store
from mam_invoke.landing.commits import has_commit_of
from mam_invoke.queue import checklist, creator_ticks
from mam_invoke.queue.checklist import Identity, Item
from mam_invoke.queue.records import ItemRecord, QueueRecords
from mam_invoke.system.errors import MamError
from mam_invoke.system.text import Say

_MOST_TITLES = 20  # by which a checklist is found again


class OpenItem(NamedTuple):
    """An item that is not done."""

    item: Item
    record: ItemRecord | None  # the latest, whose run is resumed if it has only started


class _Standing(Enum):
    OPEN = auto()
    DONE = auto()
    OWED_A_TICK = auto()  # its run is approved, and its box is still open


class Backlog:
    def __init__(
        self, repository: Repository, path: Path, by_heading: bool, warn: Say, dry: bool = False
    ) -> None:
        self.repository, self.path, self._warn, self._dry = repository, path, warn, dry
        self.records = QueueRecords(repository, path)
        self.store = Store(repository.folder)
        self.checklist = checklist.load(path, by_heading)
        self.only: Identity | None = None  # the one item that the user asked for
        self.land_on: str | None = None  # whatever branch the user switches to meanwhile
        self._taken: list[Identity] = []  # the items that this queue has started

    @property
    def name(self) -> str:
        """The file's name for an agent, whose work folder may be another checkout."""
        path = self.path.absolute()
        with contextlib.suppress(ValueError):
            return str((path.parent.resolve() / path.name).relative_to(self.repository.root))
        return str(path)

    def read(self) -> None:
        before = self.checklist
        self.checklist = checklist.load(self.path, before.by_heading)
        self._hold_back_reworded(before.items)

    def take(self, item: Item) -> None:
        """A queue starts no item twice, whatever becomes of its box."""
        self._taken.append(item.identity)

    def give_back(self, item: Item) -> None:
        self._taken.remove(item.identity)

    def entries(self) -> list[OpenItem]:
        """Those that this queue has not started, in the file's order."""
        return [entry for entry in self._not_taken() if self._standing(*entry) is _Standing.OPEN]

    def tick_approved(self) -> None:
        """Make up for the ticks that a killed queue did not get to, or that were undone."""
        for item, record in self._not_taken():
            if not record or self._standing(item, record) is not _Standing.OWED_A_TICK:
                continue
            if record.step == "ticked":
                self._warn(
                    f"'{item.title}' has lost its tick, but it landed as "
                    f"{str(record.landed)[:12]}, so it is done. To have it done again, clear its "
                    f"box and give --only {item.number}"
                )
            if not self._dry:
                self.tick(record)

    def replace_pointers(self) -> None:
        """Turn what the first release stored into records."""
        for pointer, record in self.records.from_pointers(self.checklist).items():
            self.records.save(record)
            pointer.unlink(missing_ok=True)

    def records_by_item(self) -> dict[str, ItemRecord]:
        pointers = self.records.from_pointers(self.checklist)
        found: dict[str, ItemRecord] = {}
        for record in (*pointers.values(), *self.records.all()):
            item = self.checklist.find(record.identity)
            if not item or not (record.is_unfinished or _has_same_twins(record, item)):
                continue
            if item.key not in found or item.key == record.identity.key:
                found[item.key] = record
        return found

    def tick(self, record: ItemRecord) -> bool:
        """False when the item is no longer in the file."""
        with creator_ticks.editing(self.repository):
            if not self.path.exists():
                return False
            now = checklist.load(self.path, record.by_heading)
            item = now.find(record.identity)
            if not item:
                return False
            now.set_marks(item.boxes_to_tick, "x")
        record.step = "ticked"
        self.records.save(record)
        return True

    def follow_move(self, results: Iterable[Result]) -> None:
        """The user may rename the checklist, and an item may say "move this plan to done/"."""
        if self.path.exists():
            return
        known = {item.identity.words for item in self.checklist.items}
        by_runs = [name for result in results for name in result.files]
        for name in by_runs + self._files_with_all_items():
            path = self.repository.checkout.tree / name
            if path.suffix == self.path.suffix and path.is_file():
                with contextlib.suppress(MamError):
                    items = checklist.load(path, self.checklist.by_heading).items
                    if any(item.identity.words in known for item in items):
                        self.path = path
                        return

    def _files_with_all_items(self) -> list[str]:
        """The one such file. Of several, none is known to be ours."""
        outline = self.checklist.outline
        if not (self.repository.top and outline.boxes):
            return []
        titles = [outline.lines[box.line][box.column + 2 :].strip() for box in outline.boxes]
        patterns = [part for title in titles[:_MOST_TITLES] for part in ("-e", title)]
        search = ("grep", "-l", "-z", "-F", "--all-match", "--untracked", *patterns)
        output = Git(self.repository.top).attempt(*search, "--", f"*{self.path.suffix}")
        names = output.text.split("\0")[:-1]
        return names if len(names) == 1 else []

    def _wanted(self) -> list[Item]:
        if not self.only:
            return self.checklist.items
        item = self.checklist.find(self.only)
        return [item] if item else []

    def _not_taken(self) -> list[OpenItem]:
        records = self.records_by_item()
        taken = {item.key for item in map(self.checklist.find, self._taken) if item}
        waiting = (item for item in self._wanted() if item.key not in taken)
        return [OpenItem(item, records.get(item.key)) for item in waiting]

    def _standing(self, item: Item, record: ItemRecord | None) -> _Standing:
        by_its_box = _Standing.DONE if item.done else _Standing.OPEN
        if not record:
            return by_its_box
        if record.is_unfinished:
            stored = self.store.get(record.run)
            if stored and item.done:
                state = stored.read()
                if creator_ticks.may_have_ticked(self.repository, self.path, record, state):
                    return _Standing.OPEN
            # The user may have finished its run by hand, with --cleanup.
            if stored or not self._has_commit_of(record.run):
                return by_its_box
        if item.done:
            return _Standing.DONE
        if record.step == "ticked":
            if self._is_ticked_by_now(item):
                return _Standing.DONE
            if self.only or not self._is_on_branch(record.landed):
                return _Standing.OPEN
        return _Standing.OWED_A_TICK

    def _is_ticked_by_now(self, item: Item) -> bool:
        """Another process may have finished it since the file was read."""
        now = checklist.load(self.path, item.is_heading).find(item.identity)
        return bool(now and now.done)

    def _is_on_branch(self, commit: str | None) -> bool:
        if not (commit and self.repository.top):
            return False
        return Git(self.repository.top).is_ancestor(commit, self._tip)

    def _has_commit_of(self, run: str) -> bool:
        if not self.repository.top:
            return False
        return has_commit_of(Git(self.repository.top), run, self._tip)

    @property
    def _tip(self) -> str:
        return f"refs/heads/{self.land_on}" if self.land_on else "HEAD"

    def _hold_back_reworded(self, before: list[Item]) -> None:
        """Or an agent that adds "(done)" to its item would be given it for ever."""
        gone = {each.key for each in self._taken if not self.checklist.find(each)}
        if not any(item.key in gone for item in before):
            return
        now = self.checklist.items
        old_words = [item.identity.words for item in before]
        new_words = [item.identity.words for item in now]
        matcher = difflib.SequenceMatcher(None, old_words, new_words, autojunk=False)
        for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes():
            pairs = zip(before[old_start:old_end], now[new_start:new_end], strict=False)
            for old, new in pairs:
                if kind == "replace" and old.key in gone:
                    self.take(new)


def _has_same_twins(record: ItemRecord, item: Item) -> bool:
    """Which of several twins was finished cannot be told once their number has changed."""
    return record.identity.twins == item.identity.twins
