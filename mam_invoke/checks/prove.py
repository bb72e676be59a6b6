"""`--prove`: the change's tests must fail without the rest of the change, and pass with it."""

import contextlib
import shutil
from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from mam_invoke.checks.changed_tests import moves
from mam_invoke.checks.gate import NEVER_STARTED, Candidate, Gate, GateResult, failed
from mam_invoke.checks.setup import SetupFailed
from mam_invoke.git import trees
from mam_invoke.system import clock, files
from mam_invoke.system.patterns import Patterns
from mam_invoke.system.text import listed, one_line

_PROSE = Patterns(("*.md", "*.rst", "*.adoc", "LICENSE", "CHANGELOG", "CHANGES", "README"))
_QUOTED_LINES = 25


class _Failure(NamedTuple):
    check: str  # empty when --setup failed
    summary: str  # "`pytest` exited with 1"
    excerpt: str
    ran_tests: bool

    @property
    def quoted(self) -> str:
        return "\n".join(f"    {line}" for line in self.excerpt.split("\n")[-_QUOTED_LINES:])


class ProveGate:
    name = "--prove"

    def __init__(self, checks: Sequence[Gate], tests: Sequence[str]) -> None:
        self._checks = checks
        self._test_patterns = tests
        self._is_test = Patterns(tests).matches

    def run(self, candidate: Candidate, log: Path) -> GateResult:
        started = clock.now()
        files.write_private(log, "")
        return self._judge(candidate, log)._replace(seconds=clock.now() - started)

    def _judge(self, candidate: Candidate, log: Path) -> GateResult:
        workspace, start, tree = candidate.workspace, candidate.base, candidate.tree
        assert workspace and start and tree
        changes = workspace.changes(start, tree)
        of_tests = [change for change in changes if self._is_test(change.path)]
        moved = moves(workspace, start, tree, of_tests)
        added = {change.path: change.blob for change in of_tests if change.status == "A"}
        blobs = {added[path] for path in moved.values()}  # several files may have the same text
        renamed = {*moved, *(path for path, blob in added.items() if blob in blobs)}
        if all(change.status == "D" or change.path in renamed for change in of_tests):
            return self._without_tests([change.path for change in changes])
        tests = [change.path for change in of_tests if change.path not in renamed]
        attempt = partial(self._try, candidate, log)

        # A check that fails with none of the change shows nothing by failing.
        names = [check.name for check in self._checks]
        red = [each.check for each in attempt(start, "With none of the change", names)]
        red = names if "" in red else red
        only_tests = workspace.with_paths_from(start, tree, tests)
        failures = attempt(only_tests, "With only the change's tests", red)
        if not failures:
            return _passes_anyway(tests)
        if after := attempt(tree, "With all of the change"):
            return _cannot_pass(after[0])
        before = next((each for each in failures if each.check not in red), failures[0])
        if not before.ran_tests:
            return _no_test_ran(before)

        is_red = before.check in red
        old_paths = trees.paths_of(workspace.snapshots.git, start)
        if not (is_red or any(map(self._is_test, old_paths))):
            return _proved(tests, before, "There are no old tests to run on the new code")
        old_tests = workspace.with_paths_from(tree, start, [*tests, *renamed])
        old = attempt(old_tests, "With the old tests on the new code")
        if is_red:  # perhaps only for lack of these tests, as before a project's first
            is_unsure = any(each.check == before.check for each in old)
            return _not_sure(before) if is_unsure else _failed_already(before)
        return _proved(tests, before, _of_old_tests(old))

    def _without_tests(self, paths: list[str]) -> GateResult:
        if not paths:
            advice = "No file has changed. Make the change, and add a test that fails without it."
            return failed("found no change", advice)
        code = [path for path in paths if not _PROSE.matches(path)]
        if not code:
            note = "--prove had nothing to test: no code and no test changed"
            return GateResult(True, "had nothing to test", evidence=[note], warnings=[note])
        return failed(
            "found that code changed and no test did",
            f"The change touches {listed(code)}, and no test. Add a test that fails without your "
            "change and passes with it, and that the checks run. To rename or delete a test does "
            f"not count. These paths count as tests: {', '.join(self._test_patterns)}",
        )

    def _try(
        self, candidate: Candidate, log: Path, tree: str, title: str, past: Collection[str] = ()
    ) -> list[_Failure]:
        """Up to the first failure of a check that it is not to go `past`.

        Each tree gets a new checkout, so that no cache or build product of another is there.
        """
        assert candidate.scratch
        failures = []
        with log.open("ab") as whole_log:
            whole_log.write(f"=== {title} ===\n".encode())
            try:
                with candidate.scratch(tree) as checkout:
                    own_log = checkout.folder / "check.log"
                    for check in self._checks:
                        result = check.run(Candidate(checkout, None, None, None), own_log)
                        with contextlib.suppress(FileNotFoundError), own_log.open("rb") as part:
                            shutil.copyfileobj(part, whole_log)
                        if not result.passed:
                            failures.append(_failure_of(check, result))
                            if check.name not in past:
                                break
            except SetupFailed as error:
                whole_log.write(f"{error}\n".encode(errors="replace"))
                return [_Failure("", "--setup failed", str(error), ran_tests=False)]
        return failures


def _failure_of(check: Gate, result: GateResult) -> _Failure:
    summary = f"`{one_line(check.name, 80)}` {result.status}"
    return _Failure(check.name, summary, result.excerpt, result.exit_code not in NEVER_STARTED)


def _proved(tests: list[str], failure: _Failure, of_old_tests: str) -> GateResult:
    proof = (
        f"Proved: with only the change's tests ({listed(tests)}), {failure.summary}; with all of "
        "the change, the checks pass. Judge whether that failure shows what the task is about:\n"
    )
    return GateResult(True, "proved the change", evidence=[proof + failure.quoted, of_old_tests])


def _of_old_tests(failures: Sequence[_Failure]) -> str:
    if not failures:
        return "The old tests pass on the new code"
    return (
        f"The old tests fail on the new code: {failures[0].summary}. Judge whether the task asks "
        f"for that change of behaviour:\n{failures[0].quoted}"
    )


def _not_sure(failure: _Failure) -> GateResult:
    doubt = (
        f"--prove is not sure: with only the change's tests, {failure.summary}, but it fails "
        "without those tests too, on the old code and on the new"
    )
    evidence = f"{doubt}. Judge whether this failure is theirs:\n{failure.quoted}"
    return GateResult(True, "is not sure of the proof", evidence=[evidence], warnings=[doubt])


def _failed_already(failure: _Failure) -> GateResult:
    return failed(
        "found that the check failed before the change too",
        f"With only your tests, {failure.summary}. But it fails on the old code without them too, "
        "so that does not show that they need the change. Unless another of the checks can run "
        f"your tests, only the user can help.\n\n{failure.excerpt}",
        warning=f"--prove cannot work: `{one_line(failure.check, 80)}` already fails before the "
        "change, with none of its tests. Fix that first, or resume with --no-prove",
    )


def _passes_anyway(tests: list[str]) -> GateResult:
    return failed(
        "found that the tests also pass without the rest of the change",
        f"The checks pass on the old code with only your changes to {listed(tests)}. So these "
        "tests do not show that the rest of the change is needed. Write a test that fails on the "
        "old code, and make sure that the checks run it.",
    )


def _cannot_pass(failure: _Failure) -> GateResult:
    return failed(
        "found that the checks cannot pass in a scratch checkout",
        f"In a scratch checkout with all of the change, {failure.summary}. So a failure without "
        "the change would show nothing. If your change needs a file that git ignores, fix that. "
        f"If the checks needed such a file before, only the user can help.\n\n{failure.excerpt}",
        warning="--prove cannot work: in a scratch checkout with all of the change, "
        f"{failure.summary}. If the checks need files that git ignores, name them in "
        ".worktreeinclude, or make them with --setup",
    )


def _no_test_ran(failure: _Failure) -> GateResult:
    return failed(
        "found that the tests cannot be started without the rest of the change",
        f"On the old code with only your tests, {failure.summary}, so no test has run. "
        f"Whatever starts the tests must work on the old code too.\n\n{failure.excerpt}",
    )
