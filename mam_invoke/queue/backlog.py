"""The checklist and its runs as they are now. Looking at them changes nothing."""

import dataclasses
import time
from functools import cached_property
from pathlib import Path

from mam_invoke.engine.job import Job
from mam_invoke.git.repository import Repository
from mam_invoke.journal.store import Store
from mam_invoke.queue import checklist, receipts, states
from mam_invoke.queue.checklist import Checklist, Identity, Item
from mam_invoke.queue.ledger import Ledger
from mam_invoke.queue.receipts import Need, Tag
from mam_invoke.queue.states import ItemEntry, ItemState

_MOST_TITLES = 20  # by which a checklist is found again


class Backlog:
    def __init__(self, repository: Repository, path: Path, by_heading: bool, needs: Need) -> None:
        self.repository, self.needs = repository, needs
        self.store = Store(repository.folder)
        self.checklist = checklist.load(path, by_heading)
        self.only: Identity | None = None  # the one item that the user asked for
        self.land_on: str | None = None  # whatever branch the user switches to meanwhile
        self.all: list[ItemEntry] = []
        self._began_at = time.time()

    @property
    def path(self) -> Path:
        return self.checklist.path

    @property
    def name(self) -> str:
        root, path = self.repository.root, self.path.resolve()
        return str(path.relative_to(root) if path.is_relative_to(root) else path)

    @property
    def path_in_git(self) -> str | None:
        top, path = self.repository.top, self.path.resolve()
        return str(path.relative_to(top)) if top and path.is_relative_to(top) else None

    @cached_property
    def ledger(self) -> Ledger:
        pointers = receipts.from_pointers(self.store, self.checklist)
        return Ledger(self.repository, self.name, pointers)

    @property
    def entries(self) -> list[ItemEntry]:
        """Those that the user asked for."""
        if not self.only:
            return self.all
        item = self.checklist.find(self.only)
        asked = (entry for entry in self.all if entry.item is item)
        return [
            e._replace(state=ItemState.NEW) if e.state is ItemState.LANDED else e for e in asked
        ]

    def look(self) -> None:
        """The runs first: one that has closed its item by then has ticked its box too."""
        self.ledger.refresh()
        self.read()
        if self.name not in self.ledger.names:
            self.ledger.names.append(self.name)
        runs = self.ledger.runs.values()
        self.all = states.entries(self.checklist, runs, self.needs, self._is_on_branch)

    def read(self) -> Checklist:
        path = self.path if self.path.exists() else self._new_path()
        self.checklist = self.checklist.read_again(path)
        return self.checklist

    def tag_for(self, item: Item) -> Tag:
        return Tag(
            checklist=self.name, identity=item.identity, title=item.title,
            by_heading=item.is_heading, needs=self.needs,
        )  # fmt: skip

    def lock_name(self, key: str = "") -> str:
        """For an item, or with no key for the whole checklist."""
        return f"queue {receipts.folder_of(self.repository, self.ledger.names[0])} {key}"

    def spent(self, but: str = "") -> float:
        """By the items in the file, and by those that this queue has seen at work and are gone."""
        runs = (run for run in self.ledger.runs.values() if run.id != but)
        return sum(
            run.cost
            for run in runs
            if self.checklist.find(run.tag.identity)
            or (run.state and run.state.clock.updated_at > self._began_at)
        )

    def with_budget(self, job: Job) -> Job:
        """The job's --max-cost is then for all items together."""

        def spent_by_others() -> float:
            self.ledger.refresh()
            return self.spent(but=job.stored.id)

        return dataclasses.replace(job, spent_by_others=spent_by_others)

    def _new_path(self) -> Path:
        """The one file that has all the items. Of several, none is known to be ours."""
        outline, top = self.checklist.outline, self.repository.top
        if not (top and outline.boxes):
            return self.path
        titles = [outline.lines[box.line][box.column + 2 :].strip() for box in outline.boxes]
        patterns = [part for title in titles[:_MOST_TITLES] for part in ("-e", title)]
        search = ("grep", "-l", "-z", "-F", "--all-match", "--untracked", *patterns)
        found = self.repository.git.attempt(*search, "--", f"*{self.path.suffix}")
        names = found.text.split("\0")[:-1]
        return top / names[0] if len(names) == 1 else self.path

    def _is_on_branch(self, commit: str) -> bool:
        tip = f"refs/heads/{self.land_on}" if self.land_on else "HEAD"
        return bool(self.repository.top and self.repository.git.is_ancestor(commit, tip))
