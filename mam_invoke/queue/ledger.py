"""The runs of one checklist's items, as their journals and receipts tell of them."""

import contextlib
import json
import os
from collections.abc import Iterable
from dataclasses import dataclass
from io import BufferedReader
from pathlib import Path

import msgspec

from mam_invoke.git.repository import Repository
from mam_invoke.journal import event_file
from mam_invoke.journal.state import RunState
from mam_invoke.journal.store import Store, StoredRun
from mam_invoke.queue import receipts
from mam_invoke.queue.receipts import Receipt, Tag
from mam_invoke.system import locks
from mam_invoke.system.errors import MamError


@dataclass
class ItemRun:
    id: str
    tag: Tag
    state: RunState | None = None  # as last read
    is_stored: bool = False  # its journal is still there
    is_live: bool = False
    receipt: Receipt | None = None

    @property
    def is_closed(self) -> bool:
        return bool(self.receipt and self.receipt.step == "ticked")

    @property
    def cost(self) -> float:
        if self.state:
            return self.state.total_usage.cost_usd or 0.0
        return self.receipt.cost_usd if self.receipt else 0.0


class Ledger:
    """Each line of a journal is read once."""

    def __init__(self, repository: Repository, name: str, known: Iterable[Receipt] = ()) -> None:
        self.names = [name]  # more, once the checklist has been renamed
        self.runs: dict[str, ItemRun] = {}
        self._repository, self._store = repository, Store(repository.folder)
        self._seen: set[str] = set()  # the runs whose first line is read
        self._receipts: dict[Path, int] = {}  # each with the time of its version
        self._readers: dict[str, event_file.Reader] = {}
        self._held: dict[str, BufferedReader] = {}  # live journals, which --cleanup may delete
        for receipt in known:
            self._add(receipt)

    def refresh(self) -> None:
        folder = self._store.folder
        for name in set(os.listdir(folder) if folder.is_dir() else ()) - self._seen:
            self._look_for_tag(StoredRun(folder / name))
        for run in self.runs.values():
            if run.is_live or not run.is_closed:
                self._follow(run)
        # Last, since a run writes its receipt before it deletes its journal.
        for run in self._read_receipts():
            if not (run.state or run.is_closed):
                self._follow(run)

    def stored(self, run: str) -> StoredRun:
        return StoredRun(self._store.folder / run)

    def _look_for_tag(self, stored: StoredRun) -> None:
        if not stored.has_begun:
            return
        self._seen.add(stored.id)
        # A run that cannot be opened must not keep the queue from starting.
        with contextlib.suppress(OSError, ValueError, AttributeError, msgspec.ValidationError):
            with stored.journal.open("rb") as file:
                tag = msgspec.convert(json.loads(file.readline()).get("item"), Tag | None)
            if tag and tag.checklist in self.names:
                self.runs.setdefault(stored.id, ItemRun(stored.id, tag))

    def _follow(self, run: ItemRun) -> None:
        journal = self.stored(run.id).journal
        file = self._held.pop(run.id, None)
        with contextlib.suppress(FileNotFoundError):
            stale, file = file, journal.open("rb")
            if stale:
                stale.close()
        run.is_live = bool(file and locks.has_holder(file))  # first, so that an end is not missed
        run.is_stored = journal.exists()
        if not file:
            return
        self._held[run.id] = file
        reader = self._readers.setdefault(run.id, event_file.Reader(journal))
        for _ in reader.events_in(file):
            run.state = reader.state
        if not run.is_live:
            self._held.pop(run.id).close()

    def _read_receipts(self) -> list[ItemRun]:
        news = []
        for name in self.names:
            for path in receipts.folder_of(self._repository, name).glob("*.json"):
                version = path.stat().st_mtime_ns
                if self._receipts.get(path) != version:
                    news.append(self._add(receipts.read(path)))
                    self._receipts[path] = version
        return news

    def _add(self, receipt: Receipt) -> ItemRun:
        tag = msgspec.structs.replace(receipt.tag, checklist=self.names[0])
        run = self.runs.setdefault(receipt.run, ItemRun(receipt.run, tag))
        known = filter(None, (receipt, run.receipt))
        run.receipt = max(known, key=lambda each: (each.step == "ticked", each.told_of))
        return run


def tag_of(repository: Repository, state: RunState) -> Tag | None:
    """That of a run which the user resumes by hand, unless it has closed its item."""
    tag = msgspec.convert(state.item, Tag | None)
    own = repository.folder.glob(f"queues/*/{state.id if tag else '*'}.json")
    for path in own:
        with contextlib.suppress(MamError):  # its own queue tells of that
            receipt = receipts.read(path)
            if receipt.run == state.id and receipt.step == "ticked":
                return None
            if receipt.run == state.id and receipt.checklist:
                tag = tag or receipt.tag
    return tag
