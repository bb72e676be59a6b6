"""The record of what each unapproved run did to the files of one checkout."""

import dataclasses
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mam_invoke.git import trees
from mam_invoke.git.command import Git
from mam_invoke.git.trees import Entry
from mam_invoke.in_place import records
from mam_invoke.in_place.records import Records
from mam_invoke.system import limits

_MOST_SUPERSEDED = 10  # entries whose files are still watched after another run had them approved


@dataclass
class Unapproved:
    """What one run did to the files."""

    run: str
    base: str  # the tree that its change starts from
    head: str | None  # at its start
    tree: str  # the files as it last saw them
    last_head: str | None
    origin: str | None = None  # as in the record of its start
    opened_at: float = 0.0
    is_open: bool = True  # its loop or an agent may have changed more since
    paths: list[str] = field(default_factory=list)  # those that it changed
    # Of these, the version that has taken the change's place. What that lacks may still come back.
    superseded: dict[str, Entry | None] = field(default_factory=dict)
    committed: list[str] = field(default_factory=list)  # of these, by an agent
    user_files: list[str] = field(default_factory=list)  # these hold, or may hold, the user's work
    findings: list[dict[str, Any]] = field(default_factory=list)
    made: list[str] = field(default_factory=list)  # files that snapshots leave out
    doubtful: list[str] = field(default_factory=list)  # changed by the user, or by an agent
    stop: str = ""  # tells an entry for an earlier stop of the run from the run's own


class Ledger:
    """The unapproved runs of one checkout. An approved run is not in it, so it stays short."""

    def __init__(self, stored: Records) -> None:
        self._folder = stored.unapproved

    def newest_first(self) -> list[Unapproved]:
        files = sorted(self._folder.glob("*.json"), reverse=True)
        for file in files[limits.UNAPPROVED_RUNS :]:
            file.unlink()
        stored = map(records.read, files[: limits.UNAPPROVED_RUNS])
        return [_entry(fields) for fields in stored if fields]

    def get(self, run: str) -> Unapproved | None:
        fields = records.read(self._file(run))
        return _entry(fields) if fields else None

    def put(self, entry: Unapproved) -> None:
        if entry.is_open or entry.paths or entry.made:
            records.write(self._file(entry.run + entry.stop), vars(entry))
        else:
            self.drop(entry.run + entry.stop)

    def drop(self, run: str) -> None:
        self._file(run).unlink(missing_ok=True)

    def approve(self, git: Git, approved: Unapproved, paths: Collection[str]) -> None:
        """Reviewers have passed these files as they are, but not what lay in a stash meanwhile."""
        self.drop(approved.run)
        for position, entry in enumerate(self.newest_first()):
            passed = {path for path in entry.paths if path in paths}
            if passed and position < _MOST_SUPERSEDED and trees_exist(git, entry):
                passed -= _supersede(git, entry, passed, approved.tree)
            entry.paths = [path for path in entry.paths if path not in passed]
            entry.made = [path for path in entry.made if path not in paths]
            self.put(entry)

    def remember_stop(self, git: Git, entry: Unapproved, now: str) -> None:
        """The run goes on from other files, and the change that it had stopped with may return."""
        earlier = dataclasses.replace(entry, stop=f"-{entry.tree[:12]}", made=[])
        earlier.paths = sorted(_supersede(git, earlier, entry.paths, now))
        self.put(earlier)

    def _file(self, run: str) -> Path:
        return self._folder / f"{run}.json"


def _entry(stored: dict[str, Any]) -> Unapproved:
    """Another release may have stored other fields."""
    names = {each.name for each in dataclasses.fields(Unapproved)}
    entry = Unapproved(**{name: value for name, value in stored.items() if name in names})
    entry.superseded = {path: each and Entry(*each) for path, each in entry.superseded.items()}
    return entry


def _supersede(git: Git, entry: Unapproved, paths: Collection[str], tree: str) -> set[str]:
    """Those of `paths` that `tree` has in another version than the entry."""
    since = trees.differences(git, entry.tree, tree)
    others = {path: since[path].new for path in paths if path in since}
    entry.superseded = entry.superseded | others
    return set(others)


def trees_exist(git: Git, entry: Unapproved) -> bool:
    """The user may have deleted the run's refs, and git its trees."""
    sides = "".join(f"{tree}\n" for tree in (entry.base, entry.tree))
    return "missing" not in git("cat-file", "--batch-check", stdin=sides.encode())
