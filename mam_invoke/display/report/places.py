"""The paths in what agents wrote: which file one means, and what others may read of it."""

import os
import re
from pathlib import Path

from mam_invoke.checkouts import places
from mam_invoke.git import folders
from mam_invoke.journal.following import Sighting
from mam_invoke.landing.commit_text import without_local_paths
from mam_invoke.protocol.finding import Finding


class Places:
    def __init__(self, run: Sighting) -> None:
        root, worktree = run.stored.root, run.state.worktree
        self._home = folders.nearest_top(root) or root
        self._project = root.relative_to(self._home)  # where agents work, from the top
        self.top = Path(worktree) if worktree and os.path.isdir(worktree) else self._home
        self._changed = {path for round_ in run.state.rounds for _, path in round_.changes}
        self._by_name: dict[str, list[str]] = {}
        for path in self._changed:
            self._by_name.setdefault(os.path.basename(path), []).append(path)
        homes = "|".join(re.escape(str(folder.resolve())) for folder in places.candidates())
        self._checkout = re.compile(rf"(?:{homes})/[\w-]+/{re.escape(self._home.name)}")

    def made_relative(self, text: str) -> str:
        """Without the folders of this machine: the project's, and those of its checkouts."""
        text = self._checkout.sub(lambda _: str(self._home), text)
        return without_local_paths(text, [self._home])

    def path_of(self, finding: Finding) -> str | None:
        """As diffs name it. Reviewers also write `./a.py`, `b/a.py`, a whole path or a name."""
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
