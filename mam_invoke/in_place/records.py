"""What a folder remembers of its runs, in git's own folder, where `git clean` does not reach.

mam/own-work/RUN/record.json   whose each file is
mam/own-work/RUN/LABEL/        exact copies of files, for the snapshot of that label
mam/unapproved/RUN*.json       what a run changed, or what was restored from it
mam/withheld.json              files that were ignored until a run made git see them
"""

import json
import shutil
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from mam_invoke.git.copies import Copies
from mam_invoke.git.trees import Entry
from mam_invoke.git.workspace import Workspace
from mam_invoke.system import files, limits
from mam_invoke.system.enums import Word

# Labels of snapshots.
BASE, STAGED, START, END = "before-leftovers", "staged", "start", "end"
FROM = "from"  # with a round's label after it: what its checkout had started from

Stamp = tuple[int, int]  # a file's size and ctime, which no tool sets back
_Stored = TypeVar("_Stored")


class Hands(Word):
    """Who is taken to change the files."""

    CREATOR = "creator"
    CHECKS = "checks"
    OTHERS = "others"


class LeftOut(msgspec.Struct):
    """What snapshots leave out. The path of a folder ends in a slash."""

    files: dict[str, Stamp] = {}
    folders: set[str] = set()  # known only as a whole: large, or generated
    caches: set[str] = set()


class FolderRecord(msgspec.Struct):
    """Of one run in the folder."""

    head: str | None  # the commit that the user's edits start from
    tree: str  # has the user's latest version of each of their files
    base: str  # what the run's change starts from
    user_files: set[str]  # they hold, or may hold, uncommitted work of the user's
    only_staged: dict[str, Entry] = {}  # the user's versions that only the index holds
    left_out: LeftOut = msgspec.field(default_factory=LeftOut)  # the user's
    overlooked: dict[str, Stamp] = {}  # assume-unchanged, skip-worktree
    withheld: set[str] = set()  # ignored at the start, and seen by git now

    hands: Hands = Hands.CREATOR  # since the last look
    last_tree: str | None = None  # at the last look
    last_head: str | None = None
    last_stamps: dict[str, Stamp] | None = None  # of the files that snapshots leave out

    changed: set[str] = set()  # by the run, at any time
    committed: set[str] = set()  # by its creator
    made: set[str] = set()  # left out, and made or edited by the creator
    outputs: set[str] = set()  # written by the checks
    lost: set[str] = set()  # the run holds the last copy of the user's work in these
    unstaged: set[str] = set()  # and of these staged versions
    reworked: set[str] = set()  # and of these, which lack any part of the user's edit
    told: set[str] = set()  # what the user has been warned of


class Unapproved(msgspec.Struct):
    """A change that came into the folder with no approval."""

    run: str
    base: str  # the files without it
    tree: str  # and with it
    last_head: str | None
    opened_at: float
    is_open: bool = False  # its run is live or was killed, so only its record tells the rest
    paths: set[str] = set()
    superseded: dict[str, Any] = {}  # its keys were put back, and count only in this very version
    committed: set[str] = set()  # by the creator
    user_files: set[str] = set()  # these may hold work of the user's too
    findings: list[dict[str, Any]] = []
    stop: str = ""  # tells the entries of one run apart


class FolderRecords:
    def __init__(self, workspace: Workspace) -> None:
        self._top = workspace.top
        self._folder = workspace.git_folder / "mam"

    def folder_of(self, run: str) -> Path:
        return self._folder / "own-work" / run

    def make_folder(self, run: str) -> None:
        """Only the user may read it: it holds copies of files such as .env."""
        self.folder_of(run).mkdir(mode=0o700, parents=True, exist_ok=True)

    def copies(self, run: str, label: str) -> Copies:
        return Copies(self._top, self.folder_of(run) / label)

    def record(self, run: str) -> FolderRecord | None:
        return _read(self.folder_of(run) / "record.json", FolderRecord)

    def save(self, run: str, record: FolderRecord) -> None:
        self.make_folder(run)
        _write(self.folder_of(run) / "record.json", record)

    def ledger(self) -> list[Unapproved]:
        """Newest first."""
        latest = sorted(self._folder.glob("unapproved/*.json"))[-limits.UNAPPROVED_RUNS :]
        entries = filter(None, (_read(file, Unapproved) for file in latest))
        return sorted(entries, key=lambda entry: entry.opened_at, reverse=True)

    def entry(self, run: str) -> Unapproved | None:
        return _read(self._folder / f"unapproved/{run}.json", Unapproved)

    def enter(self, entry: Unapproved) -> None:
        file = self._folder / f"unapproved/{entry.run}{entry.stop}.json"
        if entry.is_open or entry.paths:
            _write(file, entry)
        else:
            file.unlink(missing_ok=True)

    def withheld(self) -> set[str]:
        return _read(self._folder / "withheld.json", set[str]) or set()

    def keep_withheld(self, paths: set[str]) -> None:
        if paths != self.withheld():
            _write(self._folder / "withheld.json", paths)

    def forget(self, run: str) -> None:
        for file in self._folder.glob(f"unapproved/{run}*.json"):
            file.unlink(missing_ok=True)
        shutil.rmtree(self.folder_of(run), ignore_errors=True)


def _read(file: Path, kind: type[_Stored]) -> _Stored | None:
    """None if it is not there, or if a power cut has left it empty."""
    try:
        return msgspec.convert(json.loads(file.read_bytes()), kind)
    except (FileNotFoundError, json.JSONDecodeError):
        return None


def _write(file: Path, value: object) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    # Unlike msgspec, `json` takes a file name that is not UTF-8.
    files.replace_file(file, json.dumps(msgspec.to_builtins(value)).encode())
