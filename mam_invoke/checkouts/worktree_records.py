"""What is known of each checkout of ours, kept in git's folder where `git clean` cannot reach."""

import contextlib
import fcntl
import itertools
import json
import os
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from mam_invoke.system import files, locks

_held: set[tuple[int, Path]] = set()  # by thread, which may take its own lock again


class Record(NamedTuple):
    """Written before the checkout's first file, and deleted after its last."""

    name: str
    top: str
    number: int
    scratch: bool
    ready: bool = False  # false while it is being made or removed
    head: str = ""  # the commit or branch that it was made on
    new_branch: tuple[str, str] | None = None  # and its commit, until the checkout is ready
    submodules: dict[str, str] = {}  # noqa: RUF012
    maker: int | None = None  # the id of the process that made it
    branch: str | None = None
    tree: str = ""  # the files that it was made with
    ignore: Sequence[str] = ()  # what its snapshots leave out

    @property
    def holds_no_work(self) -> bool:
        return self.scratch or not self.ready


class Records:
    def __init__(self, common_folder: Path) -> None:
        self.folder = common_folder / "mam-checkouts"

    def support_folder(self, name: str) -> Path:
        return self.folder / name

    def get(self, name: str) -> Record | None:
        try:
            return Record(**json.loads((self.folder / f"{name}.json").read_bytes()))
        except FileNotFoundError:
            return None

    def all(self) -> list[Record]:
        found = (self.get(file.stem) for file in sorted(self.folder.glob("[!.]*.json")))
        return [record for record in found if record]

    def lock_file(self, name: str) -> Path:
        return self.folder / f"{name}.lock"

    def add(
        self, name: str, top: Path, scratch: bool, new_branch: tuple[str, str] | None
    ) -> Record:
        """Call it `alone`. The checkout gets the lowest number that no other has."""
        taken = {record.number for record in self.all()}
        number = next(number for number in itertools.count(1) if number not in taken)
        record = Record(name, str(top), number, scratch, new_branch=new_branch, maker=os.getpid())
        self.save(record)
        return record

    def save(self, record: Record) -> None:
        data = json.dumps(record._asdict()).encode()
        files.replace_file(self.folder / f"{record.name}.json", data)

    def delete(self, name: str) -> None:
        (self.folder / f"{name}.json").unlink(missing_ok=True)

    @contextlib.contextmanager
    def alone(self) -> Iterator[None]:
        """Git fails when it reads its list of worktrees while another git adds to it."""
        with locks.hold(self.folder / "list.lock"):
            yield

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
            with path.open("a") as file:
                try:
                    fcntl.flock(file, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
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
