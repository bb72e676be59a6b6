"""A working tree as a dict, with the interface of `Snapshots`."""

import hashlib
import itertools

from mam_invoke.workspace.snapshots import Change, Snapshot


class Workspace:
    git = None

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
        tree = hashlib.sha256(repr(sorted(self.files.items())).encode()).hexdigest()[:12]
        self.trees[tree] = dict(self.files)
        return Snapshot(tree, None, "main", [], [])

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

    def hidden_from_git(self):
        return []
