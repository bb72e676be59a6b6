"""`--prove`: the change's tests must fail without the rest of the change, and pass with it."""

import contextlib
import shutil
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from mam_invoke.checks.gate import NEVER_STARTED, Candidate, Gate, GateResult
from mam_invoke.checks.setup import SetupFailed
from mam_invoke.git.snapshots import Change
from mam_invoke.system import clock, files
from mam_invoke.system.patterns import Patterns
from mam_invoke.system.text import listed, one_line

_PROSE = Patterns(("*.md", "*.rst", "*.adoc", "LICENSE", "CHANGELOG", "CHANGES", "README"))
_QUOTED_LINES = 25
_NO_CHANGE = GateResult(
    passed=False,
    status="found no change",
    excerpt="No file has changed. Make the change, and add a test that fails without it.",
)


class Failure(NamedTuple):
    check: str  # empty when --setup failed
    summary: str  # "`pytest` exited with 1"
    excerpt: str
    ran_tests: bool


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
        if not changes:
            return _NO_CHANGE
        of_tests = [change for change in changes if self._is_test(change.path)]
        renamed = _renamed(of_tests, workspace.changes(tree, start))
        tests = [change.path for change in of_tests if change.path not in renamed]
        if all(change.status == "D" or change.path in renamed for change in of_tests):
            return self._without_tests([c.path for c in changes if not _PROSE.matches(c.path)])

        red = self._already_failing(candidate, start, log)
        only_tests = workspace.with_paths_from(start, tree, tests)
        failures = self._try(candidate, only_tests, "With only the change's tests", log, red)
        if not failures:
            return _passes_anyway(tests)
        after = self._try(candidate, tree, "With all of the change", log)
        if after:
            return _cannot_pass(after[0])
        before = next((each for each in failures if each.check not in red), failures[0])
        if not before.ran_tests:
            return _no_test_ran(before)
        if before.check in red:
            return self._judge_red_check(candidate, tests, before, log)
        proof = (
            f"Proved: with only the change's tests ({listed(tests, 5)}), {before.summary}; with "
            "all of the change, the checks pass. Judge whether that failure shows what the task "
            f"is about:\n{_quoted(before.excerpt)}"
        )
        evidence = [proof, self._old_tests(candidate, [*tests, *renamed], log)]
        return GateResult(True, "proved the change", evidence=evidence)

    def _already_failing(self, candidate: Candidate, start: str, log: Path) -> list[str]:
        """The checks that fail with none of the change, so that their failure shows nothing."""
        names = [check.name for check in self._checks]
        failures = self._try(candidate, start, "With none of the change", log, going_past=names)
        failed = [failure.check for failure in failures]
        return names if "" in failed else failed

    def _judge_red_check(
        self, candidate: Candidate, tests: Sequence[str], failure: Failure, log: Path
    ) -> GateResult:
        """It may have failed only for lack of these tests, as before a project's first."""
        with_old_tests = self._try_old_tests(candidate, tests, log)
        if failure.check not in [each.check for each in with_old_tests]:
            return _failed_already(failure)
        doubt = (
            f"--prove is not sure: with only the change's tests, {failure.summary}, but it fails "
            "without those tests too, on the old code and on the new"
        )
        evidence = f"{doubt}. Judge whether this failure is theirs:\n{_quoted(failure.excerpt)}"
        return GateResult(True, "is not sure of the proof", evidence=[evidence], warnings=[doubt])

    def _without_tests(self, code: list[str]) -> GateResult:
        if not code:
            note = "--prove had nothing to test: no code and no test changed"
            return GateResult(True, "had nothing to test", evidence=[note], warnings=[note])
        return GateResult(
            passed=False,
            status="found that code changed and no test did",
            excerpt=(
                f"The change touches {listed(code, 5)}, and no test. Add a test that fails without "
                "your change and passes with it, and that the checks run. To rename or delete a "
                f"test does not count. These paths count as tests: {', '.join(self._test_patterns)}"
            ),
        )

    def _old_tests(self, candidate: Candidate, tests: Sequence[str], log: Path) -> str:
        workspace, start = candidate.workspace, candidate.base
        assert workspace and start
        old_paths = workspace.snapshots.git("ls-tree", "-r", "-z", "--name-only", start)
        if not any(map(self._is_test, old_paths.split("\0")[:-1])):
            return "There are no old tests to run on the new code"
        failures = self._try_old_tests(candidate, tests, log)
        if not failures:
            return "The old tests pass on the new code"
        return (
            f"The old tests fail on the new code: {failures[0].summary}. Judge whether the task "
            f"asks for that change of behaviour:\n{_quoted(failures[0].excerpt)}"
        )

    def _try_old_tests(
        self, candidate: Candidate, tests: Sequence[str], log: Path
    ) -> list[Failure]:
        workspace, start, tree = candidate.workspace, candidate.base, candidate.tree
        assert workspace and start and tree
        old_tests = workspace.with_paths_from(tree, start, tests)
        return self._try(candidate, old_tests, "With the old tests on the new code", log)

    def _try(
        self,
        candidate: Candidate,
        tree: str,
        title: str,
        log: Path,
        going_past: Collection[str] = (),
    ) -> list[Failure]:
        """Up to the first failure of a check that is not in `going_past`.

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
                            if check.name not in going_past:
                                break
            except SetupFailed as error:
                whole_log.write(f"{error}\n".encode(errors="replace"))
                return [Failure("", "--setup failed", str(error), ran_tests=False)]
        return failures


def _renamed(tests: Sequence[Change], backwards: Sequence[Change]) -> set[str]:
    """The old and the new paths of the tests that have only moved."""
    deleted = {change.path for change in tests if change.status == "D"}
    gone = [change for change in backwards if change.path in deleted]
    added = [change for change in tests if change.status == "A"]
    moved = {change.blob for change in gone} & {change.blob for change in added}
    return {change.path for change in (*gone, *added) if change.blob in moved}


def _failure_of(check: Gate, result: GateResult) -> Failure:
    summary = f"`{one_line(check.name, 80)}` {result.status}"
    return Failure(check.name, summary, result.excerpt, result.exit_code not in NEVER_STARTED)


def _failed_already(failure: Failure) -> GateResult:
    warning = (
        f"--prove cannot work: `{one_line(failure.check, 80)}` already fails before the change, "
        "with none of its tests. Fix that first, or resume with --no-prove"
    )
    return GateResult(
        passed=False,
        status="found that the check failed before the change too",
        excerpt=(
            f"With only your tests, {failure.summary}. But it fails on the old code without them "
            "too, so that does not show that they need the change. Unless another of the checks "
            f"can run your tests, only the user can help.\n\n{failure.excerpt}"
        ),
        warnings=[warning],
    )


def _passes_anyway(tests: list[str]) -> GateResult:
    return GateResult(
        passed=False,
        status="found that the tests also pass without the rest of the change",
        excerpt=(
            f"The checks pass on the old code with only your changes to {listed(tests, 5)}. So "
            "these tests do not show that the rest of the change is needed. Write a test that "
            "fails on the old code, and make sure that the checks run it."
        ),
    )


def _cannot_pass(failure: Failure) -> GateResult:
    warning = (
        f"--prove cannot work: in a scratch checkout with all of the change, {failure.summary}. "
        "If the checks need files that git ignores, name them in .worktreeinclude, or make them "
        "with --setup"
    )
    return GateResult(
        passed=False,
        status="found that the checks cannot pass in a scratch checkout",
        excerpt=(
            f"In a scratch checkout with all of the change, {failure.summary}. So a failure "
            "without the change would show nothing. If your change needs a file that git ignores, "
            "fix that. If the checks needed such a file before, only the user can help.\n\n"
            f"{failure.excerpt}"
        ),
        warnings=[warning],
    )


def _no_test_ran(failure: Failure) -> GateResult:
    return GateResult(
        passed=False,
        status="found that the tests cannot be started without the rest of the change",
        excerpt=(
            f"On the old code with only your tests, {failure.summary}, so no test has run. "
            f"Whatever starts the tests must work on the old code too.\n\n{failure.excerpt}"
        ),
    )


def _quoted(output: str) -> str:
    return "\n".join(f"    {line}" for line in output.split("\n")[-_QUOTED_LINES:])
