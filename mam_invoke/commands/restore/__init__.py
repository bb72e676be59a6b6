"""Listing a run's snapshots, and going back to one in a way that can be undone."""

import contextlib
import itertools
import os
from collections.abc import Sequence

from mam_invoke.checkouts.worktrees import Worktrees
from mam_invoke.commands import checkouts
from mam_invoke.commands.restore import messages, names
from mam_invoke.commands.restore.selection import Selection, find_path
from mam_invoke.engine.opening import own_output_files
from mam_invoke.git import trees
from mam_invoke.git.command import Git
from mam_invoke.git.repository import Repository
from mam_invoke.git.snapshots import Snapshots
from mam_invoke.git.store import SnapshotStore
from mam_invoke.in_place import recovery, restore
from mam_invoke.in_place.own_work import START, OwnWork
from mam_invoke.in_place.records import Records
from mam_invoke.in_place.restore import Restoration
from mam_invoke.journal import locks
from mam_invoke.journal.store import Store
from mam_invoke.system.errors import MamError, os_problem
from mam_invoke.system.naming import invocation
from mam_invoke.system.text import Say, counted, listed, one_line


class Restorer:
    """Goes by git's refs and folder, which outlast `.mam/`. The journal adds the run's `ignore`."""

    def __init__(
        self,
        repository: Repository,
        wanted: str | None,
        ignore: Sequence[str],
        warn: Say,
        will_write: bool = True,
    ) -> None:
        if not repository.top:
            raise MamError(
                f"{repository.root} is not in git, so there are no snapshots to restore."
            )
        self._checkout = repository.checkout
        self._run = names.find_run(repository, Git(repository.top), wanted)
        self._stack = contextlib.ExitStack()
        start, is_removed = None, False
        try:
            stored = Store(repository.folder).find(self._run)
            state = stored.read()
        except MamError:
            warn(f"Run {self._run} has no usable journal here, so the configured ignore applies")
            self._checkout = Worktrees(repository).reopen(self._run) or self._checkout
        else:
            ignore, start = state.options.ignore, state.start
            self._checkout = repository.as_seen_from(stored.root).checkout
            if state.branch or state.head:
                own = checkouts.for_restoring(repository, stored, state, will_write, warn)
                self._checkout = self._stack.enter_context(own)
                is_removed = not (state.worktree or will_write)
        if is_removed:
            warn(f"Run {self._run} has no checkout any more. These are the files of its commit")
        elif self._checkout.top != repository.top:
            warn(f"Run {self._run} did not work here. These are the files of {self._checkout.top}")
        git = Git(self._checkout.tree)
        self._snapshots = Snapshots(
            SnapshotStore(git.top), git.top, [*ignore, *own_output_files(self._checkout)], warn
        )
        self._records = Records(self._snapshots)
        kept = self._snapshots.store.kept(self._run)
        self._trees = {label: kept[label] for label in sorted(kept, key=names.place_in_time)}
        self._own = OwnWork.recall(self._snapshots, self._run)
        if start and not self._own:
            self._own = OwnWork.infer(self._snapshots, self._run, start.head, start.tree)
        if self._own:
            self._own.guard()

    def close(self) -> None:
        self._stack.close()

    def list_snapshots(self, say: Say) -> None:
        present, width = self._snapshots.take().tree, max(map(len, self._trees))
        say(f"Snapshots of run {self._run}:")
        for label, tree in self._trees.items():
            paths = [change.path for change in self._snapshots.changes(present, tree)]
            state = f"differs in {listed(paths, 3)}" if paths else "as the files are now"
            say(f"  {label:{width}}  {tree[:12]}  {state}")
        say(f"Bring one back: {self._command('LABEL')}")
        lost = recovery.still_lost(self._own, present) if self._own else []
        if lost:
            say(f"Bring back only your work in {listed(lost, 3)}: {self._command(START)} --merge")

    def restore(
        self, wanted: str, dry: bool, say: Say, paths: Sequence[str] = (), merge: bool = False
    ) -> None:
        label = names.find_label(self._run, self._trees, wanted)
        if merge and label != START:
            raise MamError("--merge brings back your own work from the start. Give --to start.")
        source = f"{label} of run {self._run}"
        if merge:
            source = f"your work before run {self._run}"
        with (
            contextlib.nullcontext() if dry else locks.hold_tree(self._checkout.tree, "mam.restore")
        ):
            selection = self._select(paths, label)
            if merge:
                steps, replaced = self._merging(selection)
            else:
                steps, replaced = self._going_back(label, selection), []
            for line in messages.cautions(steps, replaced, dry):
                say(line)
            count = counted(len(steps.written) + len(steps.removed), "file")
            undo = None
            if not (steps.written or steps.removed):
                say(f"Nothing to restore from {source}.")
            elif dry:
                say(f"Would restore {source}, which changes {count}.")
            else:
                undo = self._carry_out(steps, label)
                say(f"Restored {source}, which changed {count}.")
        for line in messages.file_lists(steps, dry):
            say(line)
        if undo:
            say(f"Undo it: {undo}")

    def _going_back(self, label: str, selection: Selection) -> Restoration:
        copies = self._records.copies(self._run, label)
        copied, spared = copies.paths(), []
        if label == START and self._own and not selection.paths:
            # An ignored file that is there may have been edited since; it has to be named.
            ignored = self._own.record.left_out.files
            there = {p for p in copied if p in ignored and os.path.lexists(self._checkout.tree / p)}
            copied = [path for path in copied if path not in there]
            spared = sorted(path for path in there if not copies.is_same(path))
        tree = self._trees[label]
        steps = restore.prepare(self._snapshots, tree, selection.holds, copies, set(copied))
        return steps._replace(spared=[*steps.spared, *spared])

    def _merging(self, selection: Selection) -> tuple[Restoration, list[str]]:
        if not self._own:
            raise MamError(
                f"Run {self._run} has left no record here of what was yours. Leave --merge out."
            )
        plan, copies = recovery.plan(self._own, selection.holds), self._own.copies
        copied = set(filter(copies.has, plan.whole))
        steps = restore.prepare(self._snapshots, plan.tree, selection.holds, copies, copied)
        return steps, plan.replaced

    def _select(self, typed: Sequence[str], label: str) -> Selection:
        if not typed:
            return Selection([])
        git = self._snapshots.git
        known = {*self._records.copies(self._run, label).paths()}
        for tree in (self._trees[label], self._snapshots.take().tree):
            known.update(trees.paths_of(git, tree))
        if self._own:
            known.update(self._own.record.user_files, self._own.record.left_out.files)
        paths = []
        for name in typed:
            path = find_path(name, self._checkout.tree, known)
            if not path:
                raise MamError(
                    f"--path '{one_line(name)}' names no file of the snapshot {label}, and none "
                    f"that is here now. `{invocation('restore')} --run {self._run}` shows which "
                    "files differ."
                )
            paths.append(path)
        return Selection(paths)

    def _carry_out(self, steps: Restoration, label: str) -> str:
        """The command that undoes it."""
        git, taken = self._snapshots.git, self._snapshots.store.kept(self._run)
        undo = next(f"undo-{n}" for n in itertools.count(1) if f"undo-{n}" not in taken)
        self._records.make_folder(self._run)
        restore.keep_exact_copies(steps, git, self._records.copies(self._run, undo))
        self._snapshots.store.keep(self._run, undo, steps.present)
        earlier = [self._records.copies(self._run, name) for name in reversed(self._trees)]
        try:
            restore.carry_out(git, steps, earlier)
        except (MamError, OSError) as error:
            cause = os_problem(error) if isinstance(error, OSError) else error
            raise MamError(
                f"Only some files were restored: {cause}. Fix that and restore again, "
                f"or go back with: {self._command(undo)}"
            ) from None
        if self._own:
            self._own.note_restored([*steps.written, *steps.removed], are_back=label == START)
        return self._command(undo)

    def _command(self, label: str) -> str:
        return f"{invocation('restore')} --run {self._run} --to {label}"
