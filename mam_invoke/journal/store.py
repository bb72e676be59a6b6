"""The folders of runs, under `.mam/runs`."""

import contextlib
import itertools
import os
import re
import shutil
import time
from collections.abc import Iterator
from datetime import datetime
from functools import cached_property
from pathlib import Path

from mam_invoke.git.folders import all_tops, maker_of, nearest_top, run_of
from mam_invoke.journal import event_file
from mam_invoke.journal.locks import private_folder
from mam_invoke.journal.state import RunState
from mam_invoke.system import files, keys, limits, locks
from mam_invoke.system.errors import MamError
from mam_invoke.system.naming import invocation
from mam_invoke.system.text import from_os, listed

_RUN_ID = re.compile(r"\d{8}-\d{6}-[0-9a-f]{4}")
_STAMP = "%Y%m%d-%H%M%S"
_TICKS_A_SECOND = 0x10000


class StoredRun:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.id = folder.name
        self.journal = folder / "journal.jsonl"
        self.plan_file = folder / "plan.md"
        self.tests_patch = folder / "tests.patch"
        self._inbox = folder / "guidance"

    @property
    def root(self) -> Path:
        """The folder of the checkout where its command was typed."""
        return self.folder.parents[2]

    @property
    def is_live(self) -> bool:
        """The lock of a crashed run died with it."""
        return locks.is_held(self.journal)

    @property
    def has_begun(self) -> bool:
        try:
            with self.journal.open("rb") as file:
                return file.readline().endswith(b"\n")
        except OSError:
            return False

    def read(self) -> RunState:
        return event_file.Reader(self.journal).catch_up()

    def make_folder(self) -> None:
        Store(self.folder.parent.parent).make_folder()
        self.folder.mkdir(mode=0o700, exist_ok=True)
        self.folder.chmod(0o700)  # after `git clean`, an agent may have made it for its reply

    def say(self, text: str) -> None:
        """Leave guidance for the run, which alone may write its journal."""
        self._inbox.mkdir(mode=0o700, exist_ok=True)
        note = self._inbox / f"{time.time_ns()}-{os.getpid()}.txt"
        files.replace_file(note, from_os(keys.masked(text)).encode(), mode_if_new=0o600)

    def unread_guidance(self, state: RunState) -> dict[str, str]:
        names = sorted(os.listdir(self._inbox)) if self._inbox.is_dir() else []
        return {
            name: files.read_text(self._inbox / name, limits.TASK_BYTES)
            for name in names
            if name.endswith(".txt") and name not in state.user.guidance
        }

    def delete(self) -> None:
        self.journal.unlink(missing_ok=True)
        shutil.rmtree(self.folder, ignore_errors=True)


class Store:
    """The runs of a repository. Each is kept in the checkout where its command was typed."""

    def __init__(self, mam_folder: Path) -> None:
        self.folder = mam_folder / "runs"  # for new runs

    def make_folder(self) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        rules = self.folder / ".gitignore"
        if files.is_missing_or_empty(rules):
            files.write_private(rules, "*\n")

    def get(self, run_id: str) -> StoredRun | None:
        if not _RUN_ID.fullmatch(run_id):
            return None
        runs = (StoredRun(folder / run_id) for folder in self._folders)
        return next((run for run in runs if run.has_begun), None)

    def new(self) -> StoredRun:
        """A run that is not on disk yet. Ids sort by age, so no old run has to be read."""
        seconds, fraction = divmod(_unique_tick(after=self._newest_tick()), _TICKS_A_SECOND)
        stamp = time.strftime(_STAMP, time.gmtime(seconds))
        return StoredRun(self.folder / f"{stamp}-{fraction:04x}")

    def newest_first(self) -> Iterator[StoredRun]:
        folders_by_id: dict[str, list[Path]] = {}
        for folder in self._folders:
            with contextlib.suppress(FileNotFoundError, NotADirectoryError):
                for name in filter(_RUN_ID.fullmatch, os.listdir(folder)):
                    folders_by_id.setdefault(name, []).append(folder)
        for name in sorted(folders_by_id, reverse=True):
            # A run's own checkout has a folder of that name too, for the turns.
            runs = (StoredRun(folder / name) for folder in folders_by_id[name])
            yield from itertools.islice((run for run in runs if run.has_begun), 1)

    def _newest_tick(self) -> int:
        """That of the newest run, if it is not in the past: the clock may have been set back."""
        now = time.strftime(_STAMP, time.gmtime())
        for run in itertools.takewhile(lambda run: run.id > now, self.newest_first()):
            with contextlib.suppress(ValueError):  # a folder that is named after no date
                began = datetime.strptime(f"{run.id[:-5]}Z", f"{_STAMP}%z")
                return int(began.timestamp()) * _TICKS_A_SECOND + int(run.id[-4:], 16)
        return 0

    def is_local(self, run: StoredRun) -> bool:
        """Whether the run was started in this checkout, or this checkout was made for it."""
        if run.folder.parent == self.folder:
            return True
        return self._top is not None and run_of(self._top) == run.id

    def latest(self) -> StoredRun | None:
        """This checkout's newest run; if it has none, the repository's."""
        local = next(filter(self.is_local, self.newest_first()), None)
        return local or next(self.newest_first(), None)

    @cached_property
    def _top(self) -> Path | None:
        return nearest_top(self.folder.parent.parent)

    @property
    def _folders(self) -> list[Path]:
        if not self._top:
            return [self.folder]
        inside = self.folder.relative_to(self._top)
        folders = [self.folder, *(top / inside for top in all_tops(self._top))]
        maker = maker_of(self._top)
        if maker:
            folders.append(maker / "runs")
        return list(dict.fromkeys(folders))

    def find(self, wanted: str | None) -> StoredRun:
        """The latest run, or the one whose id starts or ends with `wanted`."""
        if wanted is None:
            latest = self.latest()
            if latest:
                return latest
            raise MamError(
                f"There is no run in {self.folder}. Start one with `{invocation('loop')}`."
            )
        wanted = wanted.strip()
        if run := self.get(wanted):
            return run
        runs = [r for r in self.newest_first() if fits(r.id, wanted)]
        if not runs:
            raise MamError(f"There is no run '{wanted}'. `{invocation('runs')}` lists them.")
        if len(runs) > 1:
            raise MamError(f"'{wanted}' fits {listed([r.id for r in runs], 3)}. Give a whole id.")
        return runs[0]


def fits(run_id: str, wanted: str) -> bool:
    """The start or the end of an id is enough to name a run."""
    return bool(wanted) and (run_id.startswith(wanted) or run_id.endswith(wanted))


def _unique_tick(after: int) -> int:
    """The time, or just after `after` or the last tick that any process of this user's took."""
    descriptor = os.open(private_folder() / "last-run-id", os.O_RDWR | os.O_CREAT, 0o600)
    try:
        locks.take(descriptor)
        tick = max(int(time.time() * _TICKS_A_SECOND), after + 1)
        last = int.from_bytes(os.read(descriptor, 8), "big")
        if tick <= last < tick + _TICKS_A_SECOND:  # further ahead, the clock has been set back
            tick = last + 1
        os.pwrite(descriptor, tick.to_bytes(8, "big"), 0)
        return tick
    finally:
        os.close(descriptor)
