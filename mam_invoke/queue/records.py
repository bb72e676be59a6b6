"""Which run belongs to which item of a checklist: one small file for each item."""

import contextlib
import hashlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import msgspec

from mam_invoke.git.repository import Repository
from mam_invoke.journal.store import Store
from mam_invoke.queue.checklist import Checklist, Identity, digest, words_of
from mam_invoke.system import files
from mam_invoke.system.errors import MamError

Need = Literal["approval", "commit", "landing"]


class ItemRecord(msgspec.Struct, omit_defaults=True):
    identity: Identity
    title: str
    run: str
    by_heading: bool = False
    step: Literal["started", "approved", "ticked"] = "started"
    landed: str | None = None
    examined_turn: str = ""  # the creator's latest turn after which we looked for its ticks
    closed_boxes: list[str] | None = None  # those that were not open when its turn began
    told_of: bool = False  # whether the user knows that its run is left unfinished
    checklist: bytes = b""  # its path, which need not be UTF-8; from the work folder if inside
    needs: Need = "approval"  # for its tick, by the options of the queue that last had it

    @property
    def is_unfinished(self) -> bool:
        return self.step == "started"


class QueueRecords:
    def __init__(self, repository: Repository, checklist: Path) -> None:
        self._repository = repository
        self._checklist = checklist.resolve()
        name = self._checklist
        if name.is_relative_to(repository.root):
            name = name.relative_to(repository.root)
        self.name = os.fsencode(name)
        self.folder = repository.folder / "queues" / digest(str(name))

    def lock_name(self, key: str = "") -> str:
        """For an item, or with no key for the whole checklist."""
        return f"queue {self.folder} {key}"

    def log_file(self, run: str) -> Path:
        """What the process of an item prints."""
        return self.folder / f"{run}.log"

    def report_file(self, run: str) -> Path:
        return self.folder / f"{run}.report"

    def all(self) -> Iterator[ItemRecord]:
        for path in sorted(self.folder.glob("*.json")):
            if record := self.get(path.stem):
                yield record

    def get(self, key: str) -> ItemRecord | None:
        return _read(self.folder / f"{key}.json")

    def save(self, record: ItemRecord) -> None:
        self.make_folder()
        files.replace_file(self.folder / f"{record.identity.key}.json", msgspec.json.encode(record))

    def delete(self, record: ItemRecord) -> None:
        (self.folder / f"{record.identity.key}.json").unlink(missing_ok=True)

    def make_folder(self) -> None:
        self._repository.make_folder()
        self.folder.parent.mkdir(mode=0o700, exist_ok=True)
        self.folder.mkdir(exist_ok=True)

    def from_pointers(self, checklist: Checklist) -> dict[Path, ItemRecord]:
        """Version 0.1.0 kept a run's id in a file named after the checklist, a twin and a task."""
        store = Store(self._repository.folder)
        found = {}
        for pointer in store.folder.glob("queue-*"):
            stored = store.get(pointer.read_text().strip())
            if not stored or checklist.by_heading:
                continue
            task = stored.read().task
            words = words_of(task)
            alike = [item for item in checklist.items if item.identity.words == words]
            for twin, item in enumerate(alike):
                key = os.fsencode(f"{self._checklist} {twin} ") + task.encode()
                if pointer.name == f"queue-{hashlib.sha256(key).hexdigest()[:16]}":
                    found[pointer] = ItemRecord(item.identity, item.title, stored.id)
        return found


def record_of_run(repository: Repository, run: str) -> ItemRecord | None:
    """In whichever checklist's records."""
    for path in repository.folder.glob("queues/*/*.json"):
        with contextlib.suppress(MamError):  # its own queue tells of that
            record = _read(path)
            if record and record.run == run:
                return record
    return None


def _read(path: Path) -> ItemRecord | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=ItemRecord)
    except FileNotFoundError:
        return None
    except msgspec.DecodeError:
        raise MamError(f"{path} is damaged. Delete it, and its item starts again.") from None
