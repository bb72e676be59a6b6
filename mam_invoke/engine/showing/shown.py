"""Deciding which findings of a review their tests show."""

import dataclasses
import itertools
import os
import re

from mam_invoke.engine.run import Run
from mam_invoke.engine.showing import copies, trials
from mam_invoke.git import trees
from mam_invoke.git.trees import DIFF_TREE, Entry
from mam_invoke.journal.events.review import Judged
from mam_invoke.protocol.finding import Fate, FindingTest
from mam_invoke.system import files

# Test runners go by the start or the end of a name, so a number goes between them.
_ENDING = re.compile(r"(?<=.)([_-]?(tests?|spec))?(\.|$)", re.IGNORECASE)


def try_tests(run: Run, judgement: Judged) -> None:
    """Gives each test of the judgement its result."""
    if not copies.runs_tests(run):
        return
    state = run.state
    taken = {f.test.path: f.test.blob for f in state.open_findings if f.test and f.test.shown}
    for finding in judgement.findings:
        if finding.test:
            is_open = finding.fate is Fate.OPEN
            finding.test = _tried(run, finding.reviewer, finding.test, taken) if is_open else None
    for id_ in judgement.standing:
        finding, new = state.findings[id_], judgement.tests.pop(id_, None)
        test = _tried(run, finding.owner, new, taken) if new else None
        if finding.test and finding.test.shown and not (test and test.shown):
            test = with_result(run, finding.owner, str(run.round.tree), finding.test)
        if test:
            judgement.tests[id_] = test


def with_result(run: Run, reviewer: str, tree: str, test: FindingTest) -> FindingTest:
    trial = trials.once(run, reviewer, tree, test)
    if trial.passed:
        return dataclasses.replace(test, fails=False)
    return dataclasses.replace(test, fails=True, status=trial.status, output=trial.excerpt)


def _tried(run: Run, reviewer: str, test: FindingTest, taken: dict[str, str]) -> FindingTest:
    tree = str(run.round.tree)
    trial = trials.once(run, reviewer, tree, test)
    doubt = ""
    if trial.passed:
        doubt = "it passes"
    elif not trial.has_run:
        doubt = "it could not be started"
    elif not trials.once(run, reviewer, tree, None).passed:
        doubt = "the checks fail without it too"
    elif not test.replaces:
        test = dataclasses.replace(test, path=_free_path(run, test, taken))
        taken[test.path] = test.blob
    return dataclasses.replace(
        test, command=trials.command_of(run, test), shown=not doubt, fails=not doubt, doubt=doubt,
        status=trial.status, output=trial.excerpt,
    )  # fmt: skip


def _free_path(run: Run, test: FindingTest, taken: dict[str, str]) -> str:
    """Two reviewers may choose one name."""
    folder, name = os.path.split(test.path)
    others = (
        os.path.join(folder, _ENDING.sub(rf"_{number}\g<0>", name, count=1))
        for number in itertools.count(2)
    )
    free = (path for path in others if not os.path.lexists(run.checkout.tree / path))
    paths = itertools.chain([test.path], free)
    return next(path for path in paths if taken.get(path, test.blob) == test.blob)


def write_patch(run: Run) -> None:
    """A review alone changes no file, so the user gets the tests as a patch."""
    tests = run.state.tests_for_user
    if not (tests and run.round.tree):
        return
    git, tree = run.git, run.round.tree
    with_tests = trees.edited(git, tree, {each.path: Entry(each.mode, each.blob) for each in tests})
    patch = git.data(*DIFF_TREE, "-p", "--binary", tree, with_tests)
    run.restore_folder()
    files.replace_file(run.stored.tests_patch, patch, 0o600)
