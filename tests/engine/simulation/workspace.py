"""A working tree as a dict, with the interface of the engine's `Workspace`."""

import hashlib
import itertools
from types import SimpleNamespace

from mam_invoke.git.snapshots import Change, Snapshot


class Git:
    """As much as a run needs that starts after a killed one."""

    def __init__(self, workspace):
        self.common, self._workspace = workspace.git_folder, workspace

    def __call__(self, command, *options, stdin):
        assert command == "cat-file"
        return "\n".join(each for each in stdin.decode().split() if each in self._workspace.trees)


class Workspace:
    def __init__(self, top):
        self.top, self.git_folder, self.withheld = top, top / "git", set()
        self.snapshots = SimpleNamespace(git=Git(self))
        self.files = {"app": "first"}
        self.trees, self.labels = {None: dict(self.files)}, {}  # None stands for HEAD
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
        tree = self._store(self.files)
        return Snapshot(tree, None, "main", [], [], sorted(self.changed(None, tree)))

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

    def publish(self, tree):
        assert tree in self.trees

    def keep(self, run, label, tree):
        self.labels[label] = tree

    def untracked(self, paths):
        return [path for path in paths if path != "app"]

    def stashed_since(self, since):
        return set()

    def with_paths_from(self, tree, source, paths):
        files = {path: text for path, text in self.trees[tree].items() if path not in paths}
        return self._store(files | {p: t for p, t in self.trees[source].items() if p in paths})

    def was_touched(self, tree, since):
        return True

    def changed(self, old, new):
        return {change.path for change in self.changes(old, new)}

    def hunks(self, old, new, paths):
        changed = self.changed(old, new).intersection(paths)
        return {path: [[f"+{self.trees[new].get(path)}"]] for path in changed}

    def _nothing(self, *arguments):
        return []

    hidden_from_git = overlooked = altered_by_git = _nothing
