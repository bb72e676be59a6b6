"""A live run: what every step works with."""

import contextlib
import shutil
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path

from mam_invoke.checkouts.checkouts import Checkouts, Source
from mam_invoke.checks.setup import recipe_of
from mam_invoke.engine.job import Job, Services, Team
from mam_invoke.engine.under_way import UnderWay
from mam_invoke.git import branches
from mam_invoke.git.checkout import Checkout
from mam_invoke.git.command import Git
from mam_invoke.git.snapshots import Change, Snapshot, Snapshots
from mam_invoke.git.store import SnapshotStore
from mam_invoke.git.workspace import Workspace
from mam_invoke.in_place.folder import Folder
from mam_invoke.journal.event_file import Writer
from mam_invoke.journal.events.event import Event
from mam_invoke.journal.events.run import Noted, PhaseStarted
from mam_invoke.journal.parts import Start
from mam_invoke.journal.round import Round
from mam_invoke.journal.turn import Turn
from mam_invoke.journal.words import Place, Until
from mam_invoke.protocol.requests import Templates
from mam_invoke.system import files

_DELETING_TAKES = 1.0  # seconds, at the most


class Run:
    def __init__(
        self,
        job: Job,
        services: Services,
        checkout: Checkout,
        writer: Writer,
        templates: Templates,
        team_at_start: Team,
        team: Callable[[], Team],
    ) -> None:
        self.job = job
        self.services = services
        self.options = job.options
        self.repository = job.repository
        self.users_top = job.repository.checkout.tree
        self.stored = job.stored
        self.checkout = checkout
        self.state = writer.state
        self.templates = templates
        self.team_at_start = team_at_start
        self.team = team  # found when first needed, since a decided run may need nobody
        self.gates = services.gates_for(job.options, job.task_commands)
        self._workspace = services.open_workspace(
            job.repository, checkout, job.options.ignore, self.warn
        )
        self.folder: Folder | None = None  # whose each file is, if it works among the user's
        self.under_way: dict[str, UnderWay] = {}  # by turn
        self.copies: dict[str, Checkout] = {}  # the reviewers' own, by name
        self.copying: list[Future[Checkout]] = []  # those that were begun ahead of time
        self.resolving = contextlib.ExitStack()  # holds others off its files, until it lands
        self.using_snapshots = contextlib.ExitStack()
        self._writer = writer
        self._registry = b""
        with contextlib.suppress(OSError):
            self._registry = job.repository.registry.read_bytes()

    @property
    def in_git(self) -> bool:
        return self._workspace is not None

    @property
    def workspace(self) -> Workspace:
        """Only in git. Whoever has a tree need not ask, since outside git there is none."""
        assert self._workspace
        return self._workspace

    @property
    def git(self) -> Git:
        """In the folder that the run works in. It sees the snapshots."""
        return self.workspace.snapshots.git

    @property
    def store(self) -> SnapshotStore:
        return self.workspace.snapshots.store

    @property
    def start(self) -> Start:
        """Only in git."""
        assert self.state.start
        return self.state.start

    @property
    def round(self) -> Round:
        return self.state.rounds[-1]

    @property
    def in_checkout(self) -> bool:
        return self.state.place is not Place.FOLDER

    @property
    def commits(self) -> bool:
        """Whether an approved change is to be committed."""
        return bool(self.options.commit or self.state.branch)

    def record(self, event: Event) -> None:
        self.restore_folder()
        recorded = self._writer.append(event)
        for listener in self.services.listeners:
            listener(recorded, self.state)

    def warn(self, text: str, advice: str = "", until: Until = Until.END) -> None:
        """Warn the user, once in a run. `advice` follows the text for as long as it applies."""
        if text and advice:
            advice = f". {advice}"
        if text + advice not in self.state.warnings:
            self.record(Noted(text=text + advice, advice=advice, until=until))

    def enter(self, phase: str) -> None:
        if self.state.phase != phase:
            self.record(PhaseStarted(phase=phase))

    def write(self, name: str, text: str) -> None:
        """A file of the run's folder."""
        self.restore_folder()
        files.write_private(self.stored.folder / name, text)

    def snapshot(self, for_checks: bool = False) -> Snapshot | None:
        """The files now, with those that are no part of the change as they were. None outside git.

        `for_checks` also puts the left-out paths back in a checkout.
        """
        if not self.in_git:
            return None
        snapshot = self.workspace.take()
        tree = self.without_left_out(snapshot.tree)
        if for_checks and self.in_checkout and tree != snapshot.tree:
            self.checkouts.set_files(self.checkout, tree)
        return snapshot._replace(tree=self.without_outputs(tree))

    def tree_now(self) -> str | None:
        snapshot = self.snapshot()
        return snapshot.tree if snapshot else None

    def without_left_out(self, tree: str) -> str:
        return self.workspace.with_paths_from(tree, self.start.tree, self.state.left_out)

    def without_outputs(self, tree: str) -> str:
        return self.workspace.with_paths_from(tree, self.state.base, self.state.checks.outputs)

    def changes(self, old: str | None, new: str | None) -> list[Change]:
        return self.workspace.changes(old, new) if old and new else []

    def changed_paths(self, old: str | None, new: str | None) -> list[str]:
        return [change.path for change in self.changes(old, new)]

    def users_workspace(self) -> Workspace | None:
        """The user's own folder, wherever the run works."""
        users = self.repository.checkout
        return self.services.open_workspace(self.repository, users, self.options.ignore, self.warn)

    def snapshots_of(self, top: Path) -> Snapshots:
        return Snapshots(self.store, top, self.options.ignore)

    @cached_property
    def checkouts(self) -> Checkouts:
        return Checkouts(self.repository)

    def scratch(self, tree: str, with_ignored: bool = False) -> AbstractContextManager[Checkout]:
        """A throwaway checkout of `tree`, with the dependencies that the run has now."""
        head = self.start.head or branches.scratch_commit(self.git, tree)
        recipe = recipe_of(self.options, self.repository.tasks_folder, self.warn)
        own = self.checkout if self.in_checkout else None
        return self.checkouts.scratch(
            Source(head, self.start.branch, tree), recipe, own, with_ignored
        )

    def as_checks_see_it(self) -> AbstractContextManager[object]:
        """Meanwhile a checkout holds no file that a clone with the same dependencies lacks."""
        if not (self.in_checkout and self.gates.commands):
            return contextlib.nullcontext()
        return self.checkouts.only_snapshot(self.checkout, self.options.ignore)

    def turns_folder(self, session: str, copy: str) -> Path:
        """A tmux session stays in the user's folder, also when it reviews a checkout."""
        if copy:
            return Path(copy, ".mam/runs", self.stored.id)
        return self.agents_folder if session in self.state.team.headless else self.stored.folder

    def turn_folder(self, turn: Turn) -> Path:
        return self.turns_folder(turn.session, turn.copy) / turn.folder

    @property
    def agents_folder(self) -> Path:
        """Where agents read and write this run's files: they cannot leave their checkout."""
        return (
            self.checkout.folder / "runs" / self.stored.id
            if self.in_checkout
            else self.stored.folder
        )

    def make_agents_folder(self) -> None:
        self.restore_folder()
        if self.in_checkout:
            self.checkout.make_folder()
            self.agents_folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    def path_for_agents(self, name: str) -> Path:
        """A file of the run's folder, such as a log, at a path that agents may read."""
        if self.in_checkout:
            self.make_agents_folder()
            with contextlib.suppress(FileNotFoundError):
                shutil.copy(self.stored.folder / name, self.agents_folder / name)
        return self.agents_folder / name

    def restore_folder(self) -> None:
        """Put back what `git clean -x` takes from under us."""
        if not self._writer.was_deleted:
            return
        wait_until_gone(self.repository.folder)
        self.repository.make_folder()
        self.stored.make_folder()
        self._writer.write_again()
        if self._registry and not self.repository.registry.exists():
            files.replace_file(self.repository.registry, self._registry)
        self.warn("Something deleted .mam/ during the run; the journal and registry are back")


def wait_until_gone(folder: Path) -> None:
    """Whatever we wrote while `git clean` is still deleting would go too, or make it fail."""
    deadline = time.monotonic() + _DELETING_TAKES
    while folder.exists() and time.monotonic() < deadline:
        time.sleep(0.005)
