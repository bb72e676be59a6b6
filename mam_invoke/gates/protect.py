"""`--protect`: paths that must be as they were at the start."""

from collections.abc import Sequence
from pathlib import Path

from mam_invoke import files
from mam_invoke.gates.base import Candidate, GateResult
from mam_invoke.patterns import Patterns
from mam_invoke.text import listed, one_line
from mam_invoke.workspace.snapshots import Change

_WORDS = {"A": "added", "D": "deleted"}
_MOST_LINES = 100


class ProtectGate:
    def __init__(self, patterns: Sequence[str]) -> None:
        self.name = f"--protect {' '.join(patterns)}"
        self._patterns = Patterns(patterns)

    def run(self, candidate: Candidate, log: Path) -> GateResult:
        assert candidate.workspace and candidate.start and candidate.tree

        def is_protected(path: str) -> bool:
            names = {path, path.removeprefix(candidate.tasks_folder)}
            return any(map(self._patterns.matches, names))

        changes = [
            change
            for change in candidate.workspace.changes(candidate.start, candidate.tree)
            if is_protected(change.path)
        ]
        ignored = candidate.workspace.ownership(candidate.run).left_out_changes()
        for status, paths in (("A", ignored.added), ("M", ignored.changed)):
            changes += [Change(status, path, "", "") for path in filter(is_protected, paths)]
        lines = [f"{_WORDS.get(c.status, 'changed')}: {one_line(c.path, 1000)}" for c in changes]
        files.write_private(log, "".join(f"{line}\n" for line in lines))
        if not changes:
            return GateResult(True, "found no protected file changed")
        advice = (
            "The user protects these paths. Put them back as they were, and delete the added ones "
            f"(`git show {candidate.start[:12]}:PATH` prints a file as it was)."
        )
        if any(map(is_protected, ignored.changed)):
            advice += f" Copies of the files that git ignores are in {ignored.copies}"
        return GateResult(
            passed=False,
            status=f"found changes to protected files ({listed([c.path for c in changes], 3)})",
            excerpt="\n".join([advice, *lines[:_MOST_LINES]]),
        )
