"""`--protect`: paths that must be as they were at the start."""

from collections.abc import Callable, Sequence
from pathlib import Path

from mam_invoke.checks.changed_tests import verb
from mam_invoke.checks.gate import Candidate, GateResult, failed
from mam_invoke.git import trees
from mam_invoke.git.repository import Repository
from mam_invoke.in_place.folder import Folder
from mam_invoke.system import files
from mam_invoke.system.patterns import Patterns
from mam_invoke.system.text import listed, one_line


class ProtectGate:
    def __init__(self, patterns: Sequence[str]) -> None:
        self.name = f"--protect {' '.join(patterns)}"
        self._patterns = patterns

    def run(self, candidate: Candidate, log: Path) -> GateResult:
        assert candidate.workspace and candidate.start and candidate.tree and candidate.repository
        is_protected = matcher(self._patterns, candidate.repository)
        changes = candidate.workspace.changes(candidate.start, candidate.tree)
        folder = Folder.recall(candidate.workspace, candidate.run)
        ignored = folder.changes_to_ignored() if folder else []
        changes = [change for change in (*changes, *ignored) if is_protected(change.path)]
        lines = [f"{verb(change)}: {one_line(change.path, 1000)}" for change in changes]
        files.write_private(log, "".join(f"{line}\n" for line in lines))
        if not changes:
            warnings = [
                f"--protect {one_line(pattern)} matches no file. Check its spelling"
                for pattern in self._patterns
                if not _may_match(_from_top(pattern, candidate.repository), candidate)
            ]
            return GateResult(True, "found no protected file changed", warnings=warnings)
        advice = (
            "The user protects these paths. Put them back as they were, and delete the added ones "
            f"(`git show {candidate.start[:12]}:PATH` prints a file as it was)."
        )
        if folder and any(folder.copies.has(change.path) for change in changes):
            advice += f" Copies of the files that git ignores are in {folder.copies.folder}"
        paths = listed([change.path for change in changes], 3)
        return failed(f"found changes to protected files ({paths})", advice, lines)


def matcher(patterns: Sequence[str], repository: Repository) -> Callable[[str], bool]:
    return Patterns(line for each in patterns for line in _from_top(each, repository)).matches


def _from_top(pattern: str, repository: Repository) -> list[str]:
    """The user may give a whole path, or one that starts at the folder of `tasks.py`."""
    top, tasks = repository.checkout.tree, repository.tasks_folder
    sign, path = ("!", pattern[1:]) if pattern.startswith("!") else ("", pattern)
    if path.startswith(f"{top}/"):
        return [sign + path.removeprefix(str(top))]
    if tasks and top in tasks.parents and "/" in path.rstrip("/"):
        return [pattern, f"{sign}/{tasks.relative_to(top)}/{path.lstrip('/')}"]
    return [pattern]


def _may_match(lines: list[str], candidate: Candidate) -> bool:
    assert candidate.workspace and candidate.start
    git = candidate.workspace.snapshots.git
    if any(set(line) & set("!*?[") or (git.top / line.strip("/")).exists() for line in lines):
        return True  # also an ignored file, which no tree lists
    return any(map(Patterns(lines).matches, trees.paths_of(git, candidate.start)))
