"""What a change did to existing tests, and to the checks' own set-up. It refuses nothing.

A sound fix may have to change a test that asserted the bug, so this is evidence, not a gate.
"""

import os
import re
import shlex
from collections.abc import Sequence
from typing import NamedTuple

from mam_invoke.git.snapshots import Change
from mam_invoke.git.workspace import LineChanges, Workspace
from mam_invoke.system.patterns import Patterns

_MOST_FILES_READ = 60
_SETUP = Patterns(
    (
        *("pytest.ini", ".pytest.ini", "pytest.toml", "tox.ini", "noxfile.py", ".coveragerc"),
        *("mypy.ini", ".mypy.ini", "ruff.toml", ".ruff.toml", ".flake8", ".pylintrc", ".rspec"),
        *("jest.config.*", "vitest.config.*", "playwright.config.*", "karma.conf.*", ".mocharc*"),
        *(".eslintrc*", ".eslintignore", "eslint.config.*", "phpunit.xml*", ".golangci.*"),
        *(".pre-commit-config.yaml", "sitecustomize.py", "invoke.yaml", "invoke.yml"),
    )
)
# These also hold much that has nothing to do with checks, such as dependencies.
_PARTLY_SETUP = Patterns(
    (
        *("pyproject.toml", "setup.cfg", "package.json", "tsconfig*.json", "Cargo.toml", "pom.xml"),
        *("build.gradle*", "CMakeLists.txt", "[Mm]akefile", "GNUmakefile"),
        *("[Jj]ustfile", "Rakefile"),
        *("/tasks.py", "/tasks/*.py", ".github/workflows/", ".gitlab-ci.yml"),
    )
)
_OF_CHECKS = re.compile(
    r"test|lint|check|verify|cover|ruff|mypy|flake8|addopts|strict|ignore|exclude|skip", re.I
)
_RUNNERS = {"make": "makefile", "just": "justfile", "rake": "rakefile", "inv": "tasks.py"}
# Words before the program that a check really runs.
_PREFIX = re.compile(
    r"\w+=.*|-.*|\d+[smh]?|[!({]|pipefail|env|exec|time|timeout|nice|uv|poetry|pdm|run|npx"
)
_INTERPRETER = re.compile(r"(ba|z|da)?sh|python[\d.]*|node|ruby|perl|source|\.")
_SKIPS = re.compile(
    r"\b(skip|skipif|skipIf|skipUnless|skipTest|SkipTest|importorskip|xfail|expectedFailure|Skipf?"
    r"|SkipNow|markTestSkipped|collect_ignore\w*|pytest_\w*(collect|makereport|sessionfinish)\w*)\b"
    r"|\b(xit|xtest|xdescribe|fit|fdescribe)\(['\"`]|\.(only|todo)\(|@(Disabled|Ignore)\b|#\[ignore"
    r"|__test__\s*=\s*False|^\s*(return;?|exit 0|(sys\.|os\._)?exit\(0?\))\s*(#.*)?$"
    r"|^/\*\s*$|^\s*if (False|0):|^//go:build ignore|^\s*pending\b( ['\"]|$)"
)
_DEFINES_TEST = re.compile(
    r"#\[(?:\w+::)?test\]|@Test\b|^\s*(?:async )?def (test_\w+)|^func (Test\w+)"
    r"|^\s*(?:it|test)[( ]['\"`]([^'\"`]+)"
)
_IMPORT_OR_BLANK = re.compile(r"\s*($|(import|use|using|require) |from \S+ import )")


class Fates(NamedTuple):
    """What happened to each file, by its path."""

    tests: dict[str, str]
    setup: dict[str, str]


def compare(
    workspace: Workspace,
    old: str,
    new: str,
    tests: Sequence[str],
    checks: Sequence[str],
    failure: str | None = None,
) -> Fates:
    """`failure` is the output of a check that failed on `old`. Then added lines count too."""
    is_test = Patterns(tests).matches
    scripts, runners_files = _programs_of(checks)
    test_changes, rust_files, setup = [], [], {}
    for change in workspace.changes(old, new):
        path = change.path
        # A check may run in a folder below the top.
        is_script = any(f"/{path}".endswith(f"/{script}") for script in scripts)
        is_script = is_script or path.lower() in runners_files
        if checks and (is_script or _SETUP.matches(path)):
            if change.status != "A" or not is_script:
                setup[path] = verb(change)
        elif checks and _PARTLY_SETUP.matches(path):
            if _concerns_checks(workspace.line_changes(old, new, path)):
                setup[path] = verb(change)
        elif is_test(path):
            test_changes.append(change)
        elif path.endswith(".rs") and change.status != "A":
            rust_files.append(path)
    fates = _fates(workspace, old, new, test_changes, failure)
    return Fates(fates | _rust_fates(workspace, old, new, rust_files), setup)


def moves(workspace: Workspace, old: str, new: str, changes: Sequence[Change]) -> dict[str, str]:
    """The new path of each of these files that has only moved."""
    deleted = {change.path for change in changes if change.status == "D"}
    added = {change.blob: change.path for change in changes if change.status == "A"}
    before = workspace.changes(new, old) if deleted and added else []
    return {
        was.path: added[was.blob] for was in before if was.path in deleted and was.blob in added
    }


def verb(change: Change) -> str:
    return {"A": "added", "D": "deleted"}.get(change.status, "changed")


def _fates(
    workspace: Workspace, old: str, new: str, changes: Sequence[Change], failure: str | None
) -> dict[str, str]:
    """Of test files, leaving out those that only gained tests."""
    moved = moves(workspace, old, new, changes)
    fates, read = {}, 0
    for change in changes:
        if change.status == "D":
            target = moved.get(change.path)
            fates[change.path] = f"moved to {target}" if target else "deleted"
        elif change.status != "A" or os.path.basename(change.path) == "conftest.py":
            read += 1
            fate = "changed"
            if read <= _MOST_FILES_READ:
                fate = _fate(workspace.line_changes(old, new, change.path), failure)
            if fate:
                fates[change.path] = fate
    return fates


def _fate(lines: LineChanges, failure: str | None) -> str:
    removed = set(lines.removed).difference(lines.added)
    added = set(lines.added).difference(lines.removed)
    if any(_SKIPS.search(line) for line in added):
        return "now skips something"
    if _test_names(removed) - _test_names(added):
        return "a test was removed or renamed"
    if any(not _IMPORT_OR_BLANK.match(line) for line in removed):
        return "lines changed or removed"
    if failure is None:
        return ""
    # There are more ways to turn a test off than any pattern knows.
    if removed or not (lines.removed or lines.added):
        return "changed"
    new_tests = [name for name in _test_names(added) if name not in failure]
    if new_tests or all(_IMPORT_OR_BLANK.match(line) for line in added):
        return ""
    return "lines added"


def _test_names(lines: set[str]) -> set[str]:
    """For a test that is only marked as one, the mark."""
    found = filter(None, map(_DEFINES_TEST.search, lines))
    return {match[match.lastindex or 0] for match in found}


def _rust_fates(workspace: Workspace, old: str, new: str, paths: Sequence[str]) -> dict[str, str]:
    """Rust keeps its unit tests in the source files."""
    fates = {}
    for path in paths[:_MOST_FILES_READ]:
        lines = workspace.line_changes(old, new, path)
        removed = [line for line in lines.removed if _DEFINES_TEST.search(line)]
        added = [line for line in lines.added if _DEFINES_TEST.search(line)]
        if any("#[ignore" in line for line in lines.added):
            fates[path] = "now skips something"
        elif len(removed) > len(added):
            fates[path] = "a test was removed or renamed"
    return fates


def _concerns_checks(lines: LineChanges) -> bool:
    # In JSON, a new last entry gives the one before it a comma.
    old, new = ({line.rstrip(", ") for line in side} for side in (lines.removed, lines.added))
    # Beside a changed line, the heading of its section or rule counts too.
    nearby = lines.around if old - new else []
    return any(_OF_CHECKS.search(line) for line in (*(old ^ new), *nearby))


def _programs_of(checks: Sequence[str]) -> tuple[set[str], set[str]]:
    """The scripts that the checks run, and the files that runners such as `make` read."""
    scripts: set[str] = set()
    runners_files: set[str] = set()
    for command in re.split(r"[;&|\n]+", "\n".join(checks)):
        try:
            words = [word for word in shlex.split(command) if not _PREFIX.fullmatch(word)]
        except ValueError:
            continue
        if not words:
            continue
        if words[0] in _RUNNERS:
            runners_files.add(_RUNNERS[words[0]])
        elif _INTERPRETER.fullmatch(os.path.basename(words[0])):
            scripts.update(map(os.path.normpath, words[1:2]))
        elif "/" in words[0] or "." in words[0]:
            scripts.add(os.path.normpath(words[0]))
    return scripts, runners_files
