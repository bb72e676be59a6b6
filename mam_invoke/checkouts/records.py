"""What is known of each checkout of ours, kept in git's folder where `git clean` cannot reach."""

import contextlib
import itertools
import json
import os
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from mam_invoke.config.value import DEFAULT_IGNORE
from mam_invoke.system import files, locks

_held: set[tuple[int, Path]] = set()  # by thread, which may take its own lock again


class Record(NamedTuple):
    """Written before the checkout's first file, and deleted after its last."""

    name: str
    top: str
    scratch: bool
    number: int = 0
    ready: bool = False  # false while it is being made or removed
    maker: int | None = None  # the id of the process that made it
    head: str = ""  # the commit that it was last put on
    branch: str | None = None
    tree: str = ""  # the files that it was made with
    ignore: Sequence[str] = DEFAULT_IGNORE  # what its snapshots leave out
    copy_of: str = ""  # for a reviewer's copy: the run whose checkout it lasts as long as

    @property
    def holds_no_work(self) -> bool:
        return (self.scratch and not self.copy_of) or not self.ready


class Records:
    def __init__(self, common_folder: Path) -> None:
        self.folder = common_folder / "mam-checkouts"

    def get(self, name: str) -> Record | None:
        try:
            fields = json.loads((self.folder / f"{name}.json").read_bytes())
        except (FileNotFoundError, NotADirectoryError):
            return None
        return Record(**{key: fields[key] for key in Record._fields if key in fields})

    def all(self) -> list[Record]:
        found = (self.get(file.stem) for file in sorted(self.folder.glob("[!.]*.json")))
        return [record for record in found if record]

    def lock_file(self, name: str) -> Path:
        return self.folder / f"{name}.lock"

    def add(self, record: Record) -> Record:
        """The checkout gets the lowest number that no other has."""
        with locks.hold(self.folder / "list.lock"):
            taken = {other.number for other in self.all()}
            number = next(number for number in itertools.count(1) if number not in taken)
            record = record._replace(number=number, maker=os.getpid())
            self.save(record)
        return record

    def save(self, record: Record) -> None:
        data = json.dumps(record._asdict()).encode()
        files.replace_file(self.folder / f"{record.name}.json", data)

    def delete(self, name: str) -> None:
        (self.folder / f"{name}.json").unlink(missing_ok=True)

    def is_used_here(self, name: str) -> bool:
        return (threading.get_ident(), self.lock_file(name)) in _held

    @contextlib.contextmanager
    def using(self, name: str, wait: bool = True) -> Iterator[bool]:
        """Whether we got the lock that keeps others from removing a checkout."""
        self.folder.mkdir(exist_ok=True)
        path = self.lock_file(name)
        held = (threading.get_ident(), path)
        if self.is_used_here(name):
            yield True
            return
        while True:
            with path.open("ab") as file:
                if wait:
                    locks.take(file)
                elif not locks.try_to_take(file):
                    break
                if not os.fstat(file.fileno()).st_nlink:
                    continue  # its last holder removed it meanwhile
                _held.add(held)
                try:
                    yield True
                finally:
                    _held.remove(held)
                    path.unlink(missing_ok=True)
                return
        yield False
