"""What outlasts a run's journal, which --cleanup and pruning delete: that it closed its item."""

import hashlib
import os
from pathlib import Path
from typing import Literal

import msgspec

from mam_invoke.git.repository import Repository
from mam_invoke.journal.store import Store
from mam_invoke.queue.checklist import Checklist, Identity, digest, words_of
from mam_invoke.system import files
from mam_invoke.system.errors import MamError

Need = Literal["approval", "commit", "landing"]


class Tag(msgspec.Struct, kw_only=True):
    """Which item a run is for. It is in the first line of the run's journal."""

    checklist: str  # from the work folder, if it is inside
    identity: Identity
    title: str
    by_heading: bool
    needs: Need  # for its tick, if the user finishes the run by hand


class Receipt(msgspec.Struct, kw_only=True, omit_defaults=True):
    """Earlier versions wrote one as a run started, and had no tag in its journal."""

    run: str
    identity: Identity
    title: str
    by_heading: bool = False
    needs: Need = "approval"
    step: Literal["started", "approved", "ticked"] = "started"
    landed: str | None = None
    cost_usd: float = 0.0
    with_steps: bool = False  # the boxes under the item were ticked too
    told_of: bool = False  # the user knows that the run is left unfinished
    checklist: bytes = b""

    @property
    def tag(self) -> Tag:
        return Tag(
            checklist=os.fsdecode(self.checklist), identity=self.identity, title=self.title,
            by_heading=self.by_heading, needs=self.needs,
        )  # fmt: skip


def folder_of(repository: Repository, name: str) -> Path:
    return repository.folder / "queues" / digest(name)


def make_folder(repository: Repository, name: str) -> Path:
    folder = folder_of(repository, name)
    repository.make_folder()
    folder.parent.mkdir(mode=0o700, exist_ok=True)
    folder.mkdir(exist_ok=True)
    return folder


def write(repository: Repository, run: str, tag: Tag, **facts: object) -> None:
    fields = {**msgspec.structs.asdict(tag), "checklist": os.fsencode(tag.checklist), **facts}
    path = make_folder(repository, tag.checklist) / f"{run}.json"
    files.replace_file(path, msgspec.json.encode(Receipt(run=run, **fields)))


def read(path: Path) -> Receipt:
    try:
        return msgspec.json.decode(path.read_bytes(), type=Receipt)
    except msgspec.DecodeError:
        raise MamError(f"{path} is damaged. Delete it, and its item may start again.") from None


def from_pointers(store: Store, checklist: Checklist) -> list[Receipt]:
    """Version 0.1.0 kept a run's id in a file named after the checklist, a twin and a task."""
    found = []
    for pointer in store.folder.glob("queue-*"):
        stored = store.get(pointer.read_text().strip())
        task = stored.read().task if stored else ""
        for item in (each for each in checklist.items if each.identity.words == words_of(task)):
            key = os.fsencode(f"{checklist.path.resolve()} {item.identity.twin} ") + task.encode()
            if stored and pointer.name == f"queue-{hashlib.sha256(key).hexdigest()[:16]}":
                found.append(Receipt(run=stored.id, identity=item.identity, title=item.title))
    return found
