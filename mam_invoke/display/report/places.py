"""From the path that a reviewer wrote to the file that it means."""

import os
from pathlib import Path

from mam_invoke.git import folders
from mam_invoke.journal.following import Sighting
from mam_invoke.protocol.finding import Finding


class Places:
    """Reviewers write `./a.py`, `b/a.py` from a diff, a whole path, or only the file's name."""

    def __init__(self, run: Sighting) -> None:
        root, worktree = run.stored.root, run.state.worktree
        self._home = folders.nearest_top(root) or root
        self._project = root.relative_to(self._home)  # where agents work, from the top
        self.top = Path(worktree) if worktree and os.path.isdir(worktree) else self._home
        self._changed = {path for round_ in run.state.rounds for _, path in round_.changes}
        self._by_name: dict[str, list[str]] = {}
        for path in self._changed:
            self._by_name.setdefault(os.path.basename(path), []).append(path)

    def path_of(self, finding: Finding) -> str | None:
        """From the top of the checkout, as diffs name it."""
        if not finding.path:
            return None
        written = os.path.normpath(finding.path)
        for top in (self.top, self._home):
            written = written.removeprefix(f"{top}/")
        candidates = [written, os.path.normpath(self._project / written)]
        for path in candidates:
            if path in self._changed:
                return path
        for path in candidates:
            if not os.path.isabs(path) and os.path.exists(self.top / path):
                return path
        alike = [
            path
            for path in self._by_name.get(os.path.basename(written), ())
            if path.endswith(f"/{written}") or written.endswith(f"/{path}")
        ]
        return alike[0] if len(alike) == 1 else written
