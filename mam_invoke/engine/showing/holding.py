"""Holding the creator to the shown tests: they join the change, and must pass before a review."""

import dataclasses
import os

from mam_invoke.checks.gate import GateResult
from mam_invoke.engine.run import Run
from mam_invoke.engine.showing import copies, shown
from mam_invoke.git import trees
from mam_invoke.git.trees import Entry
from mam_invoke.journal.events.showing import TestsMoved, TestsRetried
from mam_invoke.journal.state import RunState
from mam_invoke.protocol.finding import Fate, Finding, FindingTest
from mam_invoke.system.text import listed

Failure = tuple[str, GateResult]  # with the name of its gate


def contested(state: RunState) -> list[FindingTest]:
    """The tests whose finding is disputed, withdrawn or dismissed."""
    return [
        finding.test
        for finding in state.findings.values()
        if finding.test and finding.test.shown
        if finding.is_disputed or finding.fate in (Fate.WITHDRAWN, Fate.DISMISSED)
    ]


def taken_out(state: RunState) -> set[str]:
    """The paths of the contested tests, also those to which the creator had moved them."""
    return {test.path for test in contested(state)} | state.tests.moved_to


def held(state: RunState) -> list[tuple[Finding, FindingTest]]:
    """The open findings whose test must pass. One that would also run a contested test need not."""
    others = contested(state)
    return [
        (finding, test)
        for finding in state.open_findings
        if (test := finding.test) and test.shown
        if not any(test.may_include(other) for other in others)
    ]


def add_tests(run: Run) -> None:
    """Before the creator's turn. A file that somebody else has put there stays."""
    remove_contested(run)
    state, new = run.state, {}
    out = {(test.path, test.blob) for test in contested(state)}
    for _, test in held(state):
        is_there = state.tests.in_change.get(test.path) == test.blob
        if not is_there and (test.path, test.blob) not in out:
            new[test.path] = test
    if not new:
        return
    git, now = run.git, run.workspace.take().tree
    entries: dict[str, Entry | None] = {}
    for path, test in new.items():
        entry = Entry(test.mode, test.blob)
        changes = trees.differences(git, now, trees.edited(git, now, {path: entry}))
        in_the_way = {each.old.blob for each in changes.values() if each.old}
        if in_the_way <= {test.replaces}:
            entries[path] = entry
    if entries:
        _write(run, now, entries)
        run.record(TestsMoved(added={path: new[path].blob for path in entries}))


def remove_contested(run: Run) -> None:
    state = run.state
    tests = [test for test in contested(state) if state.tests.in_change.get(test.path) == test.blob]
    if not tests:
        return
    now = run.workspace.take().tree
    run.workspace.keep(state.id, f"{run.round.label}-with-tests", now)  # they may hold its edits
    entries = {t.path: Entry(t.mode, t.replaces) if t.replaces else None for t in tests}
    # A moved one is known by its content. A file that is only like it may be the creator's own.
    blobs = {test.blob for test in tests}
    for change in run.changes(state.base, now):
        if (
            change.status == "A"
            and change.blob in blobs
            and change.path not in state.tests.in_change
        ):
            entries[change.path] = None
    _write(run, now, entries)
    run.record(TestsMoved(removed=tuple(entries)))


def _write(run: Run, now: str, entries: dict[str, Entry | None]) -> None:
    """Safe to repeat after a kill."""
    git = run.git
    wanted = trees.edited(git, now, entries)
    for path, change in trees.differences(git, now, wanted).items():
        if change.new:
            trees.check_out(git, wanted, [path])
        else:
            os.unlink(run.checkout.tree / path)


def first_failure(run: Run, tree: str) -> Failure | None:
    """Of the reviewers' own versions, on a tree that has passed the checks."""
    if not (copies.runs_tests(run) and (found := held(run.state))):
        return None
    in_tree = {(change.path, change.blob) for change in run.changes(run.state.base, tree)}
    tests = {}
    for finding, test in found:
        was_just_run = not test.check and (test.written_as, test.blob) in in_tree
        if was_just_run:
            tests[finding.id] = dataclasses.replace(test, fails=False)
        else:
            tests[finding.id] = shown.with_result(run, finding.owner, tree, test)
    run.record(TestsRetried(tests=tests))
    first = next((test for test in tests.values() if test.fails), None)
    if not first:
        return None
    ids = listed([id_ for id_, test in tests.items() if test.fails and test.path == first.path])
    advice = (
        f"The reviewer's own version of {first.path}, which shows {ids}, still fails. To edit or "
        f"delete that file does not help.\n\n{first.output}"
    )
    return first.command, GateResult(
        False, f"{first.status}, so {ids} is not fixed", excerpt=advice
    )


def evidence(run: Run, tree: str) -> list[str]:
    """For the reviewers: what the creator has done with their tests."""
    blobs = {change.path: change.blob for change in run.changes(run.state.base, tree)}
    open_paths = {test.path for _, test in held(run.state)}
    return [
        f"The creator has {'edited' if path in blobs else 'moved or deleted'} the reviewer's test "
        f"{path}. Judge whether the change still tests the same."
        for path, blob in run.state.tests.in_change.items()
        if path in open_paths and blobs.get(path) != blob
    ]
