"""A working tree as a dict, with the interface of the engine's `Workspace`."""

import contextlib
import hashlib
import itertools

from mam_invoke.git.snapshots import Change, Snapshot
from mam_invoke.in_place.observing import Observation
from mam_invoke.in_place.ownership import Beginning, LeftOutChanges, Resumption


class Workspace:
    def __init__(self):
        self.files = {"app": "first"}
        self.trees, self.labels = {}, {}
        self.fresh = (f"v{number}" for number in itertools.count())

    def add(self, author):
        self.files[f"{author}-{next(self.fresh)}"] = "new"

    def damage(self, chance):
        """Change or delete a file. No content comes twice, so nothing is undone by accident."""
        path = chance.choice(sorted(self.files))
        self.files[path] = next(self.fresh)
        if path != "app" and chance.random() < 0.5:
            del self.files[path]

    def take(self):
        return Snapshot(self._store(self.files), None, "main", [], [])

    def _store(self, files):
        tree = hashlib.sha256(repr(sorted(files.items())).encode()).hexdigest()[:12]
        self.trees[tree] = dict(files)
        return tree

    def changes(self, old, new):
        old, new = self.trees[old], self.trees[new]
        return [
            Change("A" if path not in old else "M" if path in new else "D", path, "", "")
            for path in sorted({*old, *new})
            if old.get(path) != new.get(path)
        ]

    def diff(self, old, new):
        return "" if old == new else f"diff to {new}"

    def keep(self, run, label, tree):
        self.labels[label] = tree

    def untracked(self, paths):
        return [path for path in paths if path != "app"]

    def stashed_since(self, since):
        return []

    def with_paths_from(self, tree, source, paths):
        files = {path: text for path, text in self.trees[tree].items() if path not in paths}
        return self._store(files | {p: t for p, t in self.trees[source].items() if p in paths})

    def was_touched(self, tree, since):
        return True

    def hidden_from_git(self, overlooked=None):
        return []

    def ownership(self, run):
        return Ownership(self)


class Ownership:
    """The user has no work of their own here, and no run came before."""

    def __init__(self, workspace):
        self._workspace = workspace

    def examine(self, history):
        first = self._workspace.take()
        return Beginning(first, first.tree)

    def begin(self, beginning):
        self._workspace.labels["start"] = beginning.first.tree

    def resume(self, now, users_share, only_reviewers_went_on):
        return Resumption(False, None, self._workspace.labels["start"], [])

    def look(self, now, author):
        return Observation(self._workspace.labels["start"])

    def watching_for_death(self):
        return contextlib.nullcontext()

    def untold(self, seen):
        return seen

    def leaks(self, base, tree):
        return {}

    def left_out_changes(self):
        return LeftOutChanges()

    def forget(self, despite_losses):
        return True

    def _nothing(self, *arguments):
        pass

    attach = tell_late_news = adopt_left_out = mark_told = end = _nothing
