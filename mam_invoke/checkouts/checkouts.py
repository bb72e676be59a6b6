"""Making, reopening and removing private checkouts of a tree."""

import contextlib
import json
import os
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from mam_invoke.checkouts import (
    agent_files,
    extra_files,
    freshness,
    git_folder,
    local_files,
    places,
    released,
    submodules,
    unsaved,
)
from mam_invoke.checkouts.environment import NUMBER, ORIGIN, TASKS, Environment
from mam_invoke.checkouts.places import delete
from mam_invoke.checkouts.records import Record, Records
from mam_invoke.git import folders
from mam_invoke.git.checkout import Checkout
from mam_invoke.git.command import Git
from mam_invoke.git.folders import Owner, support_of
from mam_invoke.git.repository import Repository
from mam_invoke.git.snapshots import Snapshots
from mam_invoke.git.store import SnapshotStore
from mam_invoke.in_place import generated
from mam_invoke.system import files
from mam_invoke.system.errors import MamError
from mam_invoke.system.text import Say


class Source(NamedTuple):
    head: str  # the id of a commit
    branch: str | None
    tree: str  # the files. Where they differ from `head`, they are staged


class Recipe(NamedTuple):
    """What a new checkout gets beside its files."""

    tasks_folder: Path | None = None  # the folder of the user's `tasks.py`
    setup: Callable[[Checkout], None] | None = None
    warn: Say = lambda text: None
    setup_makes_venv: bool = False  # then the place of the user's virtualenv stays free
    ignore: Sequence[str] = ()  # what its snapshots leave out
    tasks_python: str | None = None  # the one that runs `task:` checks, if there are any


def copy_name(run: str, reviewer: str) -> str:
    return f"{run}-review-{places.short_hash(Path(reviewer))}"


class Checkouts:
    def __init__(self, repository: Repository) -> None:
        if not repository.top:
            raise MamError("A checkout of the run's own needs a git repository. Run `git init`.")
        self._repository = repository
        self._origin = repository.top
        self._common = folders.common_folder(repository.top)
        # From a linked worktree, an editable install mostly points to the main one.
        main = [self._common.parent] if self._common.name == ".git" else []
        self._users_tops = [self._origin, *main]
        self._store = SnapshotStore(repository.top)
        self.records = Records(self._common)

    def make(self, name: str, source: Source, recipe: Recipe) -> Checkout:
        """One that stays until it is removed. It replaces any of that name: ask `reopen` first."""
        with self.records.using(name):
            self._delete(name)
            with self._making(name, source, recipe) as record:
                return self._furnish(record, recipe)

    @contextlib.contextmanager
    def scratch(
        self,
        source: Source,
        recipe: Recipe,
        dependencies_of: Checkout | None = None,
        with_ignored: bool = False,
    ) -> Iterator[Checkout]:
        """One that is removed afterwards, whatever it holds."""
        self.remove_leftovers()
        name = f"scratch-{os.urandom(4).hex()}"
        with self.records.using(name):
            try:
                with self._making(name, source, recipe, dependencies_of, scratch=True) as record:
                    checkout = self._furnish(record, recipe, dependencies_of, with_ignored)
                yield checkout
            finally:
                self._delete(name)

    def copy(
        self, name: str, model: Checkout, source: Source, recipe: Recipe, as_it_is: bool
    ) -> Checkout:
        """A reviewer's, with the dependencies and local files of `model`. It goes with that one.

        Unless it is wanted `as_it_is`, it is reset. Its dependencies are copied again only if
        they, or those of `model`, have changed.
        """
        with self.records.using(name):
            record = self._existing(name)
            if record and as_it_is:
                return self._open(record, recipe, model)
            stamp = freshness.stamp(model.tree, recipe.ignore)
            if record and freshness.holds(Path(record.top), recipe.ignore, stamp):
                checkout = self._open(record, recipe, model)
                self.set_files(checkout, source.tree)
                git_folder.point_head(checkout.tree, source.head, source.branch)
                self._renew_local_files(checkout.tree, model.tree)
                return checkout
            self._delete(name)
            run = self._record_of(model.tree).name
            with self._making(name, source, recipe, model, scratch=True, copy_of=run) as record:
                own = self._environment(record, recipe, model)
                copied = own.add_projects_own(with_venvs=True)
                variables = own.provide()
                self._renew_local_files(Path(record.top), model.tree, copied)
                checkout = self._checkout(record, recipe, variables)
            freshness.note(checkout.tree, recipe.ignore, stamp)
            return checkout

    def remove_copies(self, name: str) -> None:
        for record in self.records.all():
            if record.copy_of == name:
                self.remove(record.name)

    @contextlib.contextmanager
    def empty(self, name: str) -> Iterator[Checkout]:
        """A bare folder where a removed checkout was. Whatever is put into it stays."""
        top = self._new_top(name)
        root = self._root_in(top)
        root.mkdir(parents=True, exist_ok=True)
        try:
            yield Checkout(root, None)
        finally:
            if not any(path.is_file() for path in top.parent.rglob("*")):
                delete(top.parent)

    def reopen(self, name: str, recipe: Recipe) -> Checkout | None:
        """The checkout, if it is there and was made to the end. What it lacks is repaired."""
        with self.records.using(name):
            record = self._existing(name)
            return self._open(record._replace(ignore=recipe.ignore), recipe) if record else None

    def set_up(self, checkout: Checkout, recipe: Recipe) -> None:
        """What a setup makes is no part of the work that the checkout holds."""
        assert recipe.setup
        top = checkout.tree
        work = extra_files.snapshot_paths(top, recipe.ignore)

        def beside_work() -> folders.Stamps:
            paths = extra_files.beside(top, work)
            found = (file for path in paths for file in extra_files.files_in(top, path))
            return local_files.stamps_of(top, found)

        before = beside_work()
        try:
            recipe.setup(checkout)
        finally:
            made = {path: new for path, new in beside_work().items() if new != before.get(path)}
            local_files.save(top, folders.local_files_of(top) | made)

    def set_files(self, checkout: Checkout, tree: str) -> None:
        """Ignored files and dependencies stay. Safe to repeat after a kill."""
        top = checkout.tree
        git = self._stage_files(top)
        git.attempt("update-index", "-q", "--refresh")  # or git would write those files again
        git("read-tree", "--reset", "-u", "--no-recurse-submodules", tree)
        submodules.check_out(top, self._origin, lambda text: None)
        if local := folders.local_files_of(top):
            tracked = set(git("ls-files", "-z").split("\0"))
            local_files.save(top, {p: local[p] for p in local.keys() - tracked})

    def set_head(self, checkout: Checkout, head: str, branch: str | None) -> None:
        """The files stay, and so does their snapshot, whatever the creator did with git."""
        self._stage_files(checkout.tree)
        git_folder.point_head(checkout.tree, head, branch)
        self.records.save(self._record_of(checkout.tree)._replace(head=head, branch=branch))

    def only_snapshot(
        self, checkout: Checkout, ignore: Sequence[str]
    ) -> contextlib.AbstractContextManager[None]:
        """For checks: see `extra_files.hidden`."""
        local = set(folders.local_files_of(checkout.tree))
        local.difference_update(agent_files.copied_to(checkout.tree))
        own_folder = f"{checkout.folder.relative_to(checkout.tree)}"
        return extra_files.hidden(checkout.tree, ignore, [*local, own_folder])

    def ignored_work(self, checkout: Checkout, ignore: Sequence[str]) -> list[str]:
        return unsaved.ignored_work(checkout.tree, ignore)

    def users_ignored_files(self, ignore: Sequence[str]) -> list[str]:
        """Those that a checkout lacks, and a check may need: files, and whole folders."""
        origin = self._origin
        paths = extra_files.beside_snapshot(origin, ignore, local_files.included(origin))
        caches = generated.Caches(origin)
        return [p for p in paths if not (caches.holding(f"{p}/") or extra_files.lasts(origin / p))]

    def refresh_included(self, checkout: Checkout) -> None:
        local_files.refresh_included(self._origin, checkout.tree)

    def unsaved(self, name: str, saved_trees: Collection[str]) -> list[str]:
        """What removing the checkout would lose. `saved_trees` are kept elsewhere."""
        record = self._existing(name)
        if not record or record.scratch:
            return []
        record = self._repair(record)
        extra_files.bring_back(Path(record.top))
        try:
            lost = unsaved.work_in(record, self._store, saved_trees)
        except MamError:  # such as after --cleanup, which frees what the checkout started from
            lost = ["files that git can no longer compare"]
        if any(self._root_in(Path(record.top)).glob(".mam/runs/*/journal.jsonl")):
            lost.append("runs that were started in it")
        return lost

    def remove(self, name: str) -> bool:
        """Remove it, whatever it holds, unless another process is making or using it."""
        with self.records.using(name, wait=False) as is_free:
            if is_free:
                self._delete(name)
            return is_free

    def remove_leftovers(self) -> None:
        """Those that hold no work: scratch, half made or half removed, with their process dead."""
        for name in [record.name for record in self.records.all() if record.holds_no_work]:
            if not self.records.is_used_here(name):
                with self.records.using(name, wait=False) as is_free:
                    record = self.records.get(name)
                    if is_free and record and record.holds_no_work:
                        self._delete(name)

    @contextlib.contextmanager
    def _making(
        self,
        name: str,
        source: Source,
        recipe: Recipe,
        model: Checkout | None = None,
        scratch: bool = False,
        copy_of: str = "",
    ) -> Iterator[Record]:
        """It has its files. It is ready once the caller has added the rest, or else deleted."""
        top = self._new_top(name)
        if top.parent.exists():  # its record was lost, so it may hold work: see `places.orphans`
            top.parent.rename(f"{top.parent}-{os.urandom(2).hex()}")
        record = Record(name, str(top), scratch, **source._asdict(), ignore=recipe.ignore)
        record = self.records.add(record._replace(copy_of=copy_of))
        try:
            self._claim(record)
            self._store.take_in(Git(self._origin))
            git_folder.write(top, self._origin, self._store.objects, source.head, source.branch)
            Git(top)("read-tree", "--reset", "-u", "--no-recurse-submodules", source.tree)
            submodules.check_out(top, model.tree if model else self._origin, recipe.warn)
            self._root_in(top).mkdir(parents=True, exist_ok=True)
            yield record
        except BaseException:
            self._delete(name)
            raise
        self.records.save(record._replace(ready=True))

    def _furnish(
        self, record: Record, recipe: Recipe, model: Checkout | None = None, ignored: bool = False
    ) -> Checkout:
        top, origin = Path(record.top), self._origin
        own = self._environment(record, recipe, model)
        local = own.add_projects_own(with_venvs=not recipe.setup_makes_venv)
        variables = own.provide()
        local += local_files.copy_all(origin, top, local_files.included(origin))
        if recipe.tasks_folder:
            may_rename = not model or model.variables.get(TASKS) != ""
            local += local_files.copy_tasks(origin, top, recipe.tasks_folder, may_rename)
        if not record.scratch:
            local += agent_files.copy(origin, top, self._root_in(top))
        if ignored:
            paths = extra_files.beside_snapshot(origin, recipe.ignore)
            local += local_files.copy_within_limits(origin, top, paths)
        local_files.save(top, local_files.stamps_of(top, local))
        checkout = self._checkout(record, recipe, variables)
        if recipe.setup:
            self.set_up(checkout, recipe)
        return checkout

    def _open(self, record: Record, recipe: Recipe, model: Checkout | None = None) -> Checkout:
        record = self._repair(record)
        top, own = Path(record.top), self._environment(record, recipe, model)
        extra_files.bring_back(top)
        if folders.is_released(top):
            released.remove_stand_ins(top)
            copies = local_files.stamps_of(top, own.add_projects_own(with_venvs=True))
            local_files.save(top, folders.local_files_of(top) | copies)
        if not model:
            self.records.save(record)
        return self._checkout(record, recipe, own.provide())

    def _renew_local_files(self, top: Path, model: Path, copied: Collection[str] = ()) -> None:
        """Those of a reviewer's copy. Its CLI's instructions are the user's, not the creator's."""
        root = self._root_in(top)
        wanted = folders.local_files_of(model).keys() - agent_files.copied_to(model)
        theirs, ours = (local_files.stamps_of(each, wanted) for each in (model, top))
        same = [path for path in wanted if theirs[path] == ours[path]]
        kept = [*Git(top)("ls-files", "-z").split("\0"), *same, *copied]
        extra_files.delete_beside(top, [*kept, str(root.relative_to(top) / ".mam")])
        local_files.copy_all(model, top, wanted)
        lasting = [path for path in folders.local_files_of(top) if extra_files.lasts(top / path)]
        instructions = agent_files.copy(self._origin, top, root)
        local = [*wanted, *copied, *lasting, *instructions]
        local_files.save(top, local_files.stamps_of(top, local))

    def _environment(
        self, record: Record, recipe: Recipe, model: Checkout | None = None
    ) -> Environment:
        sources, given = ([model.tree], model.variables) if model else (self._users_tops, {})
        return Environment(Path(record.top), sources, given, recipe.tasks_python)

    def _checkout(self, record: Record, recipe: Recipe, provided: dict[str, str]) -> Checkout:
        top = Path(record.top)
        ceilings = [str(top.parent), os.getenv("GIT_CEILING_DIRECTORIES")]
        variables = {
            **provided,
            NUMBER: str(record.number),
            ORIGIN: str(self._origin),
            TASKS: "",
            "GIT_CEILING_DIRECTORIES": os.pathsep.join(filter(None, ceilings)),
        }
        if recipe.tasks_folder and recipe.tasks_folder.is_relative_to(self._origin):
            folder = top / recipe.tasks_folder.relative_to(self._origin)
            if any(folder.glob(f"{local_files.UNCOMMITTED_TASKS}*")):
                variables[TASKS] = local_files.UNCOMMITTED_TASKS
        checkout = Checkout(self._root_in(top), top, variables)
        checkout.root.mkdir(parents=True, exist_ok=True)
        checkout.make_folder()
        return checkout

    def _stage_files(self, top: Path) -> Git:
        """With all its files in the index, a snapshot does not depend on HEAD."""
        record = self._repair(self._record_of(top))
        git_folder.drop_unfinished_work(top)
        tree = Snapshots(self._store, top, record.ignore).take().tree
        git = Git(top)
        git("read-tree", "--reset", "--no-recurse-submodules", tree)
        return git

    def _repair(self, record: Record) -> Record:
        top, objects = Path(record.top), self._store.objects
        if git_folder.borrows_from(top, objects):
            return record
        self._claim(record)
        if not record.tree:  # version 0.1 wrote none
            record = released.take_over(record, self._common, self._origin)
        self.records.save(record)
        if folders.is_released(top):
            released.forget(record.name, self._common, self.records.folder)
        git_folder.write(top, self._origin, objects, record.head, record.branch)
        local_files.save(top, folders.local_files_of(top))
        if not (top / ".git/index").exists():
            Git(top)("read-tree", "--no-recurse-submodules", record.tree)
        submodules.borrow_again(top, self._origin)
        return record

    def _existing(self, name: str) -> Record | None:
        record = self.records.get(name)
        top = record and record.ready and self._top_of(record)
        return record._replace(top=str(top)) if record and top and top.is_dir() else None

    def _top_of(self, record: Record) -> Path | None:
        """None in a copy of a repository, whose records name the checkouts of the original."""
        top = Path(record.top)
        if folders.is_released(top):
            return released.top_of(record, self._common, self._repository.folder)
        owner = folders.owner_in(support_of(top))
        if owner and owner.common != str(self._common):
            theirs = Records(Path(owner.common)).get(record.name)
            if theirs and theirs.top == record.top:
                return None
        return top

    def _delete(self, name: str) -> None:
        record = self.records.get(name)
        if not record:
            return
        self.remove_copies(name)
        if record.ready:
            self.records.save(record._replace(ready=False, maker=None))
        if top := self._top_of(record):
            delete(top)  # first, so that what a kill leaves still says whose it is
            if folders.is_released(top):
                released.forget(name, self._common, self.records.folder)
            delete(support_of(top) if folders.is_released(top) else top.parent)
        self.records.delete(name)

    def _new_top(self, name: str) -> Path:
        return places.new_top(name, self._common, self._users_tops)

    def _claim(self, record: Record) -> None:
        support = support_of(Path(record.top))
        support.mkdir(parents=True, exist_ok=True)
        owner = Owner(record.name, str(self._common), str(self._repository.root), record.scratch)
        files.replace_file(support / folders.OWNER_FILE, json.dumps(owner._asdict()).encode())

    def _record_of(self, top: Path) -> Record:
        owner = folders.owner_in(support_of(top))
        record = owner and self.records.get(owner.name)
        if not record:
            raise MamError(f"The checkout {top} was removed meanwhile. Resume the run.")
        return record

    def _root_in(self, top: Path) -> Path:
        return top / self._repository.root.relative_to(self._origin)
