"""Listing a run's snapshots, and going back to one in a way that can be undone."""

import contextlib
import itertools
import os
from collections.abc import Iterator, Sequence

from mam_invoke.commands.restore import names, plans
from mam_invoke.engine.opening import own_output_files
from mam_invoke.engine.place import restored
from mam_invoke.git import restoring, trees
from mam_invoke.git.command import Git
from mam_invoke.git.repository import Repository
from mam_invoke.git.restoring import Restoration
from mam_invoke.git.workspace import open_workspace
from mam_invoke.in_place import leftovers
from mam_invoke.in_place.folder import Folder
from mam_invoke.in_place.records import BASE, FROM, START, FolderRecords
from mam_invoke.journal import locks
from mam_invoke.journal.state import RunState
from mam_invoke.journal.store import Store
from mam_invoke.journal.words import Place, RoundOutcome
from mam_invoke.system.errors import MamError, os_problem
from mam_invoke.system.naming import invocation
from mam_invoke.system.text import Say, counted, listed, one_line


class Restorer:
    """Acts on the user's folder. It goes by what git's folder holds, which outlasts `.mam/`."""

    def __init__(
        self, repository: Repository, wanted: str | None, ignore: Sequence[str], warn: Say
    ) -> None:
        if not repository.top:
            raise MamError(
                f"{repository.root} is not in git, so there are no snapshots to restore."
            )
        self._run = run = names.find_run(repository, Git(repository.top), wanted)
        self._state: RunState | None = None
        checkout = repository.checkout
        try:
            stored = Store(repository.folder).find(run)
            self._state = stored.read()
        except MamError:
            warn(f"Run {run} has no usable journal here, so the configured ignore applies")
        else:
            ignore = self._state.options.ignore
            checkout = repository.as_seen_from(stored.root).checkout
        if checkout.top != repository.top:
            warn(f"Run {run} was not started here. These are the files of {checkout.top}")
        workspace = open_workspace(
            repository, checkout, [*ignore, *own_output_files(checkout)], warn
        )
        assert workspace
        self._workspace, self._store = workspace, workspace.snapshots.store
        self._records = FolderRecords(workspace)
        kept = self._store.kept(run)
        self._trees = {label: kept[label] for label in sorted(kept, key=names.place_in_time)}
        self._folder = Folder.recall(workspace, run)
        self._was_in_place = (
            self._state.place is Place.FOLDER if self._state else bool(self._folder)
        )
        if self._folder:
            self._folder.withhold()

    def list_snapshots(self, say: Say) -> None:
        present, width = self._workspace.take().tree, max(map(len, self._trees))
        say(f"Snapshots of run {self._run}:")
        for label, tree in self._trees.items():
            paths = self._workspace.changed(present, tree)
            if self._is_merged(label):
                paths &= self._workspace.changed(self._ancestor(label), tree)
            state = f"differs in {listed(sorted(paths), 3)}" if paths else "as the files are now"
            say(f"  {label:{width}}  {tree[:12]}  {state}")
        say(f"Bring one back: {self._command('LABEL')}")
        lost = self._folder.last_copies(present) if self._folder else []
        if lost:
            say(f"Bring back only your work in {listed(lost, 3)}: {self._command(START)} --merge")

    def restore(
        self, wanted: str, dry: bool, say: Say, paths: Sequence[str] = (), merge: bool = False
    ) -> None:
        label = names.find_label(self._run, self._trees, wanted)
        if merge and label != START:
            raise MamError("--merge brings back your own work from the start. Give --to start.")
        source = f"your work before run {self._run}" if merge else f"{label} of run {self._run}"
        top = self._workspace.top
        with (
            self._store.in_use(),
            contextlib.nullcontext() if dry else locks.hold_tree(top, "mam.restore"),
        ):
            selection, replaced = self._select(paths, label), list[str]()
            if merge:
                steps, replaced = self._recovering(selection)
            elif self._is_merged(label):
                steps = self._merging(label, selection, source)
            else:
                steps = self._going_back(label, selection)
            kept = f"The undo {'would keep' if dry else 'keeps'} the files exactly as they are now."
            for caution in _cautions(steps, replaced):
                say(f"{caution}. {kept}")
            count = counted(len(steps.written) + len(steps.removed), "file")
            undo = None
            if not (steps.written or steps.removed):
                say(f"Nothing to restore from {source}.")
            elif dry:
                say(f"Would restore {source}, which changes {count}.")
            else:
                undo = self._carry_out(steps, label)
                if self._is_merged(label):
                    change = self._change(label, selection)
                    restored.note(self._workspace, self._run, *change, steps.present)
                say(f"Restored {source}, which changed {count}.")
        for heading, listing in (
            ("To write" if dry else "Written", steps.written),
            ("To delete" if dry else "Deleted", steps.removed),
            ("Left alone, as submodules or ignored in that snapshot", steps.spared),
        ):
            if listing:
                say(f"  {heading}: {listed(listing, 30)}")
        if undo:
            say(f"Undo it: {undo}")

    def _is_merged(self, label: str) -> bool:
        """Whether it is a snapshot of the run's checkout, and not of the user's files."""
        return not (self._was_in_place or names.is_of_users_files(label))

    def _ancestor(self, label: str) -> str:
        """The files without the change that this snapshot holds."""
        state = self._state
        if self._was_in_place:
            return (state and state.base) or self._trees.get(BASE) or self._trees[START]
        kept = self._store.find(self._run, f"{FROM}/{label}")
        return kept or (state.start.tree if state and state.start else self._trees[START])

    def _going_back(self, label: str, selection: list[str]) -> Restoration:
        copies = self._records.copies(self._run, label)
        copied, spared = set(copies.paths()), []
        if label == START and self._folder and not selection:
            # An ignored file that is there may have been edited since; it has to be named.
            ignored = copied.intersection(self._folder.record.left_out.files)
            there = {path for path in ignored if os.path.lexists(self._workspace.top / path)}
            copied -= there
            spared = sorted(path for path in there if not copies.is_same(path))
        tree = self._trees[label]
        steps = restoring.prepare(self._workspace, tree, names.among(selection), copies, copied)
        return steps._replace(spared=[*steps.spared, *spared])

    def _merging(self, label: str, selection: list[str], source: str) -> Restoration:
        workspace = self._workspace
        ancestor, tree, wanted = self._change(label, selection)
        change = workspace.with_paths_from(ancestor, tree, wanted)
        merged = plans.with_change(workspace, ancestor, change, source)
        return restoring.prepare(workspace, merged)

    def _change(self, label: str, selection: list[str]) -> tuple[str, str, set[str]]:
        """The tree without a round's change, the tree with it, and its selected files."""
        ancestor, tree = self._ancestor(label), self._trees[label]
        changed = self._workspace.changed(ancestor, tree)
        return ancestor, tree, set(filter(names.among(selection), changed))

    def _recovering(self, selection: list[str]) -> tuple[Restoration, list[str]]:
        workspace, start = self._workspace, self._state and self._state.start
        head = start.head if start else workspace.snapshots.git.resolve("HEAD")
        folder = self._folder or Folder.infer(workspace, self._run, head, self._trees[START])
        is_wanted = names.among(selection)
        plan = plans.with_own_work(workspace, folder, is_wanted)
        copied = set(filter(folder.copies.has, plan.whole))
        steps = restoring.prepare(workspace, plan.tree, is_wanted, folder.copies, copied)
        return steps, plan.replaced

    def _select(self, typed: Sequence[str], label: str) -> list[str]:
        if not typed:
            return []
        known = {*self._records.copies(self._run, label).paths()}
        for tree in (self._trees[label], self._workspace.take().tree):
            known.update(trees.paths_of(self._workspace.snapshots.git, tree))
        if self._folder:
            known.update(self._folder.record.user_files, self._folder.record.left_out.files)
        paths = []
        for name in typed:
            path = names.find_path(name, self._workspace.top, known)
            if not path:
                raise MamError(
                    f"--path '{one_line(name)}' names no file of the snapshot {label}, and none "
                    f"that is here now. `{invocation('restore')} --run {self._run}` shows which "
                    "files differ."
                )
            paths.append(path)
        return paths

    def _carry_out(self, steps: Restoration, label: str) -> str:
        """The command that undoes it."""
        git, taken = self._workspace.snapshots.git, self._store.kept(self._run)
        undo = next(f"undo-{n}" for n in itertools.count(1) if f"undo-{n}" not in taken)
        self._records.make_folder(self._run)
        restoring.keep_exact_copies(steps, git, self._records.copies(self._run, undo))
        self._store.keep(self._run, undo, steps.present)
        if self._is_unapproved(label):
            self._note_leftovers(steps, label, undo)
        earlier = [self._records.copies(self._run, name) for name in reversed(self._trees)]
        try:
            restoring.carry_out(git, steps, earlier)
        except (MamError, OSError) as error:
            cause = os_problem(error) if isinstance(error, OSError) else error
            raise MamError(
                f"Only some files were restored: {cause}. Fix that and restore again, "
                f"or go back with: {self._command(undo)}"
            ) from None
        if self._folder:
            self._folder.note_restored(label, {*steps.written, *steps.removed})
        return self._command(undo)

    def _is_unapproved(self, label: str) -> bool:
        rounds = self._state.rounds if self._state else []
        approved = [each.tree for each in rounds if each.outcome is RoundOutcome.APPROVED]
        return not names.is_of_users_files(label) and self._trees[label] not in approved

    def _note_leftovers(self, steps: Restoration, label: str, undo: str) -> None:
        """Before a file is written, so that no crash lets it pass for the user's."""
        paths = {*steps.written, *steps.removed}
        if self._was_in_place:
            paths &= self._workspace.changed(self._ancestor(label), self._trees[label])
        findings = [each.as_dict() for each in self._state.open_findings] if self._state else []
        leftovers.note_restored(self._workspace, self._run, undo, steps.tree, paths, findings)

    def _command(self, label: str) -> str:
        return f"{invocation('restore')} --run {self._run} --to {label}"


def _cautions(steps: Restoration, replaced: list[str]) -> Iterator[str]:
    for words, paths in (
        ("Your version replaces lines written later in", replaced),
        ("These come back as git stores them, without what its filter takes out:", steps.filtered),
        ("These come back with LF line ends, not CRLF:", steps.losing_crlf),
    ):
        if paths:
            yield f"{words} {listed(list(paths))}"
