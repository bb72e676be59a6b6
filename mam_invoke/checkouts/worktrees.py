"""Making, reopening and removing the checkouts of ours, under `.mam/worktrees/`."""

import contextlib
import os
import shutil
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from mam_invoke.checkouts import local_files, node_links, submodules
from mam_invoke.checkouts import released_environment as environment
from mam_invoke.checkouts.checkouts import Recipe as Recipe
from mam_invoke.checkouts.worktree_records import Record, Records
from mam_invoke.git.branches import scratch_commit
from mam_invoke.git.checkout import Checkout
from mam_invoke.git.command import Git
from mam_invoke.git.folders import common_folder
from mam_invoke.git.repository import Repository
from mam_invoke.git.snapshots import Snapshot, Snapshots
from mam_invoke.git.store import SnapshotStore
from mam_invoke.system.errors import MamError
from mam_invoke.system.text import Say


class Worktrees:
    def __init__(self, repository: Repository) -> None:
        if not repository.top:
            raise MamError("A checkout of the run's own needs a git repository. Run `git init`.")
        self._repository = repository
        self._origin = repository.top
        self.git = Git(repository.top)
        self._common = common_folder(repository.top)
        self.records = Records(self._common)

    def top_of(self, name: str) -> Path:
        return self._repository.folder / "worktrees" / name

    def reopen(self, name: str, recipe: Recipe | None = None) -> Checkout | None:
        """The checkout, if it is there and was made to the end."""
        record = self.records.get(name)
        if not (record and record.ready and (self.top_of(name) / ".git").is_file()):
            return None
        if record.top != str(self.top_of(name)):  # the user has moved or copied the repository
            record = self._adopt(record)
        return self._checkout(record, recipe or Recipe())

    def refresh_included(self, name: str) -> None:
        local_files.refresh_included(self._origin, self.top_of(name), self._git_folder(name))

    def in_use(self, name: str) -> contextlib.AbstractContextManager[object]:
        """Meanwhile, no other process removes the checkout of that name."""
        return self.records.using(name)

    def make(
        self,
        name: str,
        commit: str,
        recipe: Recipe,
        branch: str | None = None,
        tree: str | None = None,
        must_be_new: bool = False,
    ) -> Checkout:
        """A checkout that stays until it is removed. A `branch` that exists stays where it is.

        With `tree`, it has those files, uncommitted. It replaces what a crash left under that
        name, so ask `reopen` first.
        """
        with self.records.using(name):
            self._set_aside(name, recipe.warn)
            self._delete(name)
            target = ["--detach", commit]
            new_branch = None
            if branch and not must_be_new and self.git.resolve(f"refs/heads/{branch}"):
                self._refuse_if_checked_out(branch)
                target = [branch]
            elif branch:
                target, new_branch = ["--no-track", "-b", branch, commit], (branch, commit)
            return self._make(name, target, tree, recipe, new_branch=new_branch)

    @contextlib.contextmanager
    def scratch(self, revision: str, recipe: Recipe) -> Iterator[Checkout]:
        """A checkout of a commit or a tree, which is removed afterwards whatever it holds."""
        self.remove_leftovers()
        name = f"scratch-{os.urandom(4).hex()}"
        commit, tree = self.git.resolve(f"{revision}^{{commit}}"), None
        if not commit:
            commit, tree = self.git.resolve("HEAD") or scratch_commit(self.git, revision), revision
        with self.records.using(name):
            try:
                yield self._make(name, ["--detach", commit], tree, recipe, scratch=True)
            finally:
                self._delete(name)

    def left_behind(self, name: str) -> list[str]:
        """The user's uncommitted files, but for those that were copied into the checkout."""
        status = self.git("status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal")
        copied = local_files.read(self._git_folder(name))
        paths = [entry[3:] for entry in status.split("\0")[:-1]]
        return [path for path in paths if path not in copied]

    def unsaved(
        self,
        name: str,
        saved: Collection[str],
        ignore: Sequence[str] = (),
        now: Snapshot | None = None,
    ) -> list[str]:
        """What removing the checkout would lose. `saved` are trees that are kept elsewhere."""
        self.reopen(name)  # which follows a repository that was moved
        record = self.records.get(name)
        if not record or record.holds_no_work:
            return []
        top = Path(record.top)
        if not (top.exists() and self._is_ours(top)):
            return []
        if not (top / ".git").is_file():
            return ["files that git no longer knows"]
        git = Git(top)
        snapshots = Snapshots(SnapshotStore(top), top, ignore)
        now = now or snapshots.take()
        lost = list(now.blind_spots)
        if now.tree not in saved:
            lost += [change.path for change in snapshots.changes(git.tree_of(now.head), now.tree)]
        has_moved = not now.branch and now.head != record.head
        if has_moved and not git("for-each-ref", "--count=1", "--contains", "HEAD"):
            lost.append("commits that are on no branch")
        for path, commit in record.submodules.items():
            head = Git(top / path).resolve("HEAD") if (top / path / ".git").exists() else None
            if head and head != commit and not submodules.has_commit(self._origin / path, head):
                lost.append(f"commits in the submodule {path}")
        if any(self._root_in(top).glob(".mam/runs/*/journal.jsonl")):
            lost.append("runs that were started in it")
        return lost

    def remove(self, name: str) -> bool:
        """Remove it, whatever it holds, unless another process is making or using it."""
        with self.records.using(name, wait=False) as is_free:
            if is_free:
                self._delete(name)
            return is_free

    def discard(self, name: str, branch: str | None) -> None:
        """Take back a checkout in which no run has begun, and the branch that was made for it."""
        if self.remove(name) and branch:
            self.git.attempt("update-ref", "-d", f"refs/heads/{branch}")

    def leftovers(self) -> list[Record]:
        """Those that hold no work: scratch, half made or half removed, with their process dead."""
        found = []
        for record in self.records.all():
            if record.holds_no_work and not self.records.is_used_here(record.name):
                with self.records.using(record.name, wait=False) as is_free:
                    if is_free:
                        found.append(record)
        return found

    def remove_leftovers(self) -> None:
        for leftover in self.leftovers():
            with self.records.using(leftover.name, wait=False) as is_free:
                record = self.records.get(leftover.name)
                if is_free and record and record.holds_no_work:
                    self._delete(record.name)

    def _make(
        self,
        name: str,
        target: list[str],
        tree: str | None,
        recipe: Recipe,
        scratch: bool = False,
        new_branch: tuple[str, str] | None = None,
    ) -> Checkout:
        self._repository.make_folder()
        top = self.top_of(name)
        try:
            with self.records.alone():
                if new_branch and self.git.resolve(f"refs/heads/{new_branch[0]}"):
                    raise MamError(f"A branch {new_branch[0]} exists already. Give another name.")
                record = self.records.add(name, top, scratch, new_branch)
                self.git("worktree", "add", "--quiet", "--no-checkout", str(top), *target)
            Git(top)("read-tree", "--reset", "-u", "--no-recurse-submodules", tree or "HEAD")
            record = record._replace(submodules=submodules.fill(top, self._origin, recipe.warn))
            checkout = self._furnish(record, recipe)
            if tree and not scratch:
                Git(top)("reset", "--quiet")
        except BaseException:
            self._delete(name)
            raise
        self.records.save(record._replace(ready=True, head=target[-1], new_branch=None))
        return checkout

    def _set_aside(self, name: str, warn: Say) -> None:
        """A checkout that has lost its link to git may still hold work."""
        record, top = self.records.get(name), self.top_of(name)
        if top.exists() and not (record and record.holds_no_work):
            aside = top.rename(top.with_name(f"{name}-broken-{os.urandom(2).hex()}"))
            warn(f"The run's folder was no git checkout any more. What it held is in {aside}")

    def _refuse_if_checked_out(self, branch: str) -> None:
        with self.records.alone():
            folder = self._checkout_of(branch)
        if folder:
            raise MamError(
                f"The run's branch {branch} is checked out in {folder}, and git allows it in "
                "only one place. Switch to another branch there, then try again."
            )

    def _checkout_of(self, branch: str) -> str:
        return self.git("for-each-ref", "--format=%(worktreepath)", f"refs/heads/{branch}")

    def _furnish(self, record: Record, recipe: Recipe) -> Checkout:
        top = Path(record.top)
        self._root_in(top).mkdir(parents=True, exist_ok=True)
        self._prepare_environment(record, recipe.setup_makes_venv)
        local = local_files.copy_included(self._origin, top)
        if recipe.tasks_folder:
            local += local_files.copy_tasks(self._origin, top, recipe.tasks_folder)
        node_links.make(top, self._root_in(top), self._origin)
        checkout = self._checkout(record, recipe)
        checkout.make_folder()
        if recipe.setup:
            recipe.setup(checkout)
            made = Git(top)("ls-files", "-z", "--others", "--exclude-standard")
            local += made.split("\0")[:-1]
        local_files.write(self._git_folder(record.name), top, local)
        return checkout

    def _prepare_environment(self, record: Record, setup_makes_venv: bool = False) -> None:
        sources = [self._origin]
        if self._common.name == ".git" and self._common.parent != self._origin:
            sources.append(self._common.parent)  # where an editable install mostly points
        top = Path(record.top)
        support = self.records.support_folder(record.name)
        environment.prepare(top, self._root_in(top), sources, support, setup_makes_venv)

    def _checkout(self, record: Record, recipe: Recipe) -> Checkout:
        top = Path(record.top)
        root = self._root_in(top)
        support = self.records.support_folder(record.name)
        variables = environment.variables(top, root, self._origin, support, record.number)
        variables[environment.TASKS] = ""
        if recipe.tasks_folder and recipe.tasks_folder.is_relative_to(self._origin):
            folder = top / recipe.tasks_folder.relative_to(self._origin)
            if any(folder.glob(f"{local_files.UNCOMMITTED_TASKS}*")):
                variables[environment.TASKS] = local_files.UNCOMMITTED_TASKS
        return Checkout(root, top, variables)

    def _adopt(self, record: Record) -> Record:
        top = self.top_of(record.name)
        git_folder = self._git_folder(record.name)
        # `git worktree repair` would follow the old link, and so change a copy's original.
        (top / ".git").write_bytes(os.fsencode(f"gitdir: {git_folder}\n"))
        (git_folder / "gitdir").write_bytes(os.fsencode(f"{top / '.git'}\n"))
        record = record._replace(top=str(top))
        _remove_folder(self.records.support_folder(record.name))
        self._prepare_environment(record)
        self.records.save(record)
        return record

    def _delete(self, name: str) -> None:
        record = self.records.get(name)
        if not record:
            return
        if record.ready:
            self.records.save(record._replace(ready=False, maker=None))
        if self._is_ours(Path(record.top)):
            _remove_folder(Path(record.top))
        _remove_folder(self.records.support_folder(name))
        with self.records.alone():
            # Not `git worktree prune`, which would also forget the user's unmounted worktrees.
            _remove_folder(self._git_folder(name))
            if record.new_branch and not self._checkout_of(record.new_branch[0]):
                branch, commit = record.new_branch
                self.git.attempt("update-ref", "-d", f"refs/heads/{branch}", commit)
            self.records.delete(name)

    def _is_ours(self, top: Path) -> bool:
        """In a copy of a repository, the records still name the folders of the original."""
        return not (top / ".git").is_file() or common_folder(top) == self._common

    def _root_in(self, top: Path) -> Path:
        return top / self._repository.root.relative_to(self._origin)

    def _git_folder(self, name: str) -> Path:
        return self._common / "worktrees" / name


def _remove_folder(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    if not folder.exists():
        return
    # Tools such as Go leave folders that may not be written to.
    for parent, names, _ in os.walk(folder):
        for name in names:
            if not os.path.islink(os.path.join(parent, name)):
                with contextlib.suppress(OSError):
                    os.chmod(os.path.join(parent, name), 0o700)
    shutil.rmtree(folder, ignore_errors=True)
