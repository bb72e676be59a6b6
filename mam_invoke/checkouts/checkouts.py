"""Making, reopening and removing private checkouts of a tree."""

import contextlib
import json
import os
import shutil
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from mam_invoke.checkouts import (
    environment,
    extra_files,
    git_folder,
    local_files,
    places,
    submodules,
)
from mam_invoke.checkouts.environment import Environment
from mam_invoke.checkouts.places import delete
from mam_invoke.checkouts.worktree_records import Record, Records
from mam_invoke.git import folders
from mam_invoke.git.checkout import Checkout
from mam_invoke.git.command import Git
from mam_invoke.git.folders import Owner, support_of
from mam_invoke.git.repository import Repository
from mam_invoke.git.snapshots import Snapshots
from mam_invoke.git.store import SnapshotStore
from mam_invoke.git.trees import differences, is_ours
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

    def in_use(self, name: str) -> contextlib.AbstractContextManager[object]:
        """Meanwhile, no other process removes the checkout of that name."""
        return self.records.using(name)

    def make(self, name: str, source: Source, recipe: Recipe) -> Checkout:
        """One that stays until it is removed. It replaces any of that name: ask `reopen` first."""
        with self.records.using(name):
            self._delete(name)
            return self._make(name, source, recipe)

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
                yield self._make(name, source, recipe, True, dependencies_of, with_ignored)
            finally:
                self._delete(name)

    def reopen(self, name: str, recipe: Recipe) -> Checkout | None:
        """The checkout, if it is there and was made to the end. What it lacks is repaired."""
        with self.records.using(name):
            record = self._existing(name)
            if not record:
                return None
            if not support_of(Path(record.top)).is_dir():
                record = self._move_released(record)
            self._repair(record)
            extra_files.bring_back(Path(record.top))
            return self._checkout(record, recipe, self._environment(record, recipe).provide())

    def set_files(self, checkout: Checkout, tree: str) -> None:
        """Ignored files and dependencies stay. Safe to repeat after a kill."""
        top = checkout.tree
        git = self._stage_files(top)
        git.attempt("update-index", "-q", "--refresh")  # or git would write those files again
        git("read-tree", "--reset", "-u", "--no-recurse-submodules", tree)
        submodules.check_out(top, self._origin, lambda text: None)
        if local := local_files.read(support_of(top)):
            tracked = set(git("ls-files", "-z").split("\0"))
            local_files.save(top, self._common, {p: local[p] for p in local.keys() - tracked})

    def set_head(self, checkout: Checkout, head: str, branch: str | None) -> None:
        """The files stay, and so does their snapshot, whatever the creator did with git."""
        self._stage_files(checkout.tree)
        git_folder.point_head(checkout.tree, head, branch)
        self.records.save(self._record_of(checkout.tree)._replace(head=head, branch=branch))

    def only_snapshot(
        self, checkout: Checkout, ignore: Sequence[str]
    ) -> contextlib.AbstractContextManager[None]:
        """For checks: see `extra_files.hidden`."""
        local = local_files.read(support_of(checkout.tree))
        own_folder = f"{checkout.folder.relative_to(checkout.tree)}"
        return extra_files.hidden(checkout.tree, ignore, [*local, own_folder])

    def ignored_work(self, checkout: Checkout, ignore: Sequence[str]) -> list[str]:
        """The ignored files that were made or edited in the checkout, but not by tools."""
        top = checkout.tree
        local = local_files.read(support_of(top))
        extra = extra_files.beside(top, [*extra_files.snapshot_paths(top, ignore), *local])
        caches = generated.Caches(top)

        def is_work(path: str) -> bool:
            is_built = any(map(generated.is_build_folder, path.split("/")[:-1]))
            return not (is_built or caches.holding(path) or generated.is_rewritten_by_tools(path))

        made = [
            file
            for path in extra
            if is_work(f"{path}/" if (top / path).is_dir() else path)
            for file in extra_files.files_in(top, path)
        ]
        found = [*made, *local_files.edited(local, top, local)]
        found = [path for path in found if not extra_files.lasts(top / path)]
        return sorted(path for path in found if (top / path).is_file() and is_work(path))

    def users_ignored_files(self, ignore: Sequence[str]) -> list[str]:
        """Those that a checkout lacks, and a check may need: files, and whole folders."""
        origin = self._origin
        known = [*extra_files.snapshot_paths(origin, ignore), *local_files.included(origin)]
        caches = generated.Caches(origin)
        return [
            path
            for path in extra_files.beside(origin, known)
            if not (is_ours(f"{path}/") or caches.holding(f"{path}/"))
        ]

    def refresh_included(self, checkout: Checkout) -> None:
        top = checkout.tree
        local_files.refresh_included(self._origin, top, support_of(top))
        local_files.save(top, self._common, local_files.read(support_of(top)))

    def unsaved(self, name: str, saved_trees: Collection[str]) -> list[str]:
        """What removing the checkout would lose. `saved_trees` are kept elsewhere."""
        record = self._existing(name)
        if not record or record.scratch:
            return []
        if not support_of(Path(record.top)).is_dir():
            record = self._move_released(record)
        top = Path(record.top)
        self._repair(record)
        extra_files.bring_back(top)
        snapshots = Snapshots(self._store, top, record.ignore)
        now = snapshots.take()
        lost = list(now.blind_spots)
        if now.tree not in saved_trees:
            # The user's git answers only for a commit that their repository has.
            committed = Git(self._origin).resolve(f"{now.head}^{{tree}}")
            if now.tree not in (record.tree, committed):
                lost += differences(snapshots.git, committed or record.tree, now.tree)
            lost += self._own_commits(top)
        own_commits = submodules.with_own_commits(top, self._origin)
        lost += [f"commits in the submodule {path}" for path in own_commits]
        checkout = Checkout(self._root_in(top), top)
        lost += self.ignored_work(checkout, record.ignore)
        if any(checkout.folder.glob("runs/*/journal.jsonl")):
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

    def _make(
        self,
        name: str,
        source: Source,
        recipe: Recipe,
        scratch: bool = False,
        dependencies_of: Checkout | None = None,
        with_ignored: bool = False,
    ) -> Checkout:
        top = self._new_top(name)
        with self.records.alone():
            record = self.records.add(name, top, scratch, None)
        record = record._replace(**source._asdict(), ignore=recipe.ignore)
        try:
            delete(top.parent)
            self._claim(record)
            self._store.take_in(Git(self._origin))
            git_folder.write(top, self._origin, self._store.objects, source.head, source.branch)
            Git(top)("read-tree", "--reset", "-u", "--no-recurse-submodules", source.tree)
            submodules.check_out(top, self._origin, recipe.warn)
            checkout = self._furnish(record, recipe, dependencies_of, with_ignored)
        except BaseException:
            self._delete(name)
            raise
        self.records.save(record._replace(ready=True))
        return checkout

    def _furnish(
        self, record: Record, recipe: Recipe, dependencies_of: Checkout | None, with_ignored: bool
    ) -> Checkout:
        top, origin = Path(record.top), self._origin
        self._root_in(top).mkdir(parents=True, exist_ok=True)
        own = self._environment(record, recipe, dependencies_of)
        local = own.add_projects_own(with_venvs=not recipe.setup_makes_venv)
        variables = own.provide()
        local += local_files.copy_included(origin, top)
        if recipe.tasks_folder:
            may_rename = not dependencies_of or bool(
                dependencies_of.variables.get(environment.TASKS)
            )
            local += local_files.copy_tasks(origin, top, recipe.tasks_folder, may_rename)
        if with_ignored:
            ignored = extra_files.beside(origin, extra_files.snapshot_paths(origin, recipe.ignore))
            local += local_files.copy_within_limits(origin, top, ignored)
        checkout = self._checkout(record, recipe, variables)
        checkout.make_folder()
        if recipe.setup:
            recipe.setup(checkout)
            made = extra_files.beside(top, [*Git(top)("ls-files", "-z").split("\0"), *local])
            local += [file for path in made for file in extra_files.files_in(top, path)]
        local_files.save(top, self._common, local_files.stamps_of(top, local))
        return checkout

    def _environment(
        self, record: Record, recipe: Recipe, model: Checkout | None = None
    ) -> Environment:
        model = model or self._repository.checkout
        sources = [model.tree, *self._users_tops]
        return Environment(Path(record.top), sources, model.variables, recipe.tasks_python)

    def _checkout(self, record: Record, recipe: Recipe, provided: dict[str, str]) -> Checkout:
        top = Path(record.top)
        ceilings = [str(top.parent), os.getenv("GIT_CEILING_DIRECTORIES")]
        variables = {
            **provided,
            environment.NUMBER: str(record.number),
            environment.ORIGIN: str(self._origin),
            environment.TASKS: "",
            "GIT_CEILING_DIRECTORIES": os.pathsep.join(filter(None, ceilings)),
        }
        if recipe.tasks_folder and recipe.tasks_folder.is_relative_to(self._origin):
            folder = top / recipe.tasks_folder.relative_to(self._origin)
            if any(folder.glob(f"{local_files.UNCOMMITTED_TASKS}*")):
                variables[environment.TASKS] = local_files.UNCOMMITTED_TASKS
        return Checkout(self._root_in(top), top, variables)

    def _stage_files(self, top: Path) -> Git:
        """With all its files in the index, a snapshot does not depend on HEAD."""
        record = self._record_of(top)
        self._repair(record)
        git_folder.drop_unfinished_work(top)
        tree = Snapshots(self._store, top, record.ignore).take().tree
        git = Git(top)
        git("read-tree", "--reset", "--no-recurse-submodules", tree)
        return git

    def _repair(self, record: Record) -> None:
        top, objects = Path(record.top), self._store.objects
        if git_folder.borrows_from(top, objects):
            return
        self._claim(record)
        git_folder.write(top, self._origin, objects, record.head, record.branch)
        local_files.save(top, self._common, local_files.read(support_of(top)))
        if not (top / ".git/index").exists():
            Git(top)("read-tree", "--no-recurse-submodules", record.tree)

    def _move_released(self, record: Record) -> Record:
        """Version 0.1 made a git worktree, in `.mam/worktrees/`."""
        old, top = Path(record.top), self._new_top(record.name)
        theirs = self._common / "worktrees" / record.name
        git = Git(old, {"GIT_DIR": str(theirs)})
        head = git("rev-parse", "HEAD")
        record = record._replace(
            top=str(top), head=head, branch=git.branch(), tree=git.tree_of(head)
        )
        delete(top.parent)
        self._claim(record)
        shutil.copytree(old, top, symlinks=True)
        git_folder.write(top, self._origin, self._store.objects, head, record.branch)
        shutil.copy2(theirs / "index", top / ".git/index")
        local_files.save(top, self._common, local_files.read(theirs))
        self.records.save(record)
        for folder in (old, theirs, self.records.support_folder(record.name)):
            delete(folder)
        return record

    def _own_commits(self, top: Path) -> list[str]:
        tips = Git(top).data("for-each-ref", "--format=%(objectname)", "refs/heads", "refs/stash")
        known = Git(self._origin)("cat-file", "--batch-check", stdin=tips)
        return ["commits or stashes that only the checkout has"] if " missing" in known else []

    def _existing(self, name: str) -> Record | None:
        record = self.records.get(name)
        top = record and record.ready and self._top_of(record)
        return record._replace(top=str(top)) if record and top and top.is_dir() else None

    def _top_of(self, record: Record) -> Path | None:
        """None in a copy of a repository, whose records name the checkouts of the original."""
        top = Path(record.top)
        if top.parent.parts[-2:] == (".mam", "worktrees"):
            moved = self._repository.folder / "worktrees" / record.name
            return top if self._is_released_in(top) else moved
        owner = folders.owner_in(support_of(top))
        if owner and owner.common != str(self._common):
            theirs = Records(Path(owner.common)).get(record.name)
            if theirs and theirs.top == record.top:
                return None
        return top

    def _is_released_in(self, top: Path) -> bool:
        return (top / ".git").is_file() and folders.common_folder(top) == self._common

    def _delete(self, name: str) -> None:
        record = self.records.get(name)
        if not record:
            return
        if record.ready:
            self.records.save(record._replace(ready=False, maker=None))
        if top := self._top_of(record):
            delete(top)
            if top.parent.name == "worktrees":
                delete(self._common / "worktrees" / name)
                delete(self.records.support_folder(name))
            else:
                delete(top.parent)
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
