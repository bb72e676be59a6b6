"""Running a reviewer's test: in its copy, on a tree plus that one file, and once."""

import os
import shlex
from collections.abc import Sequence

from mam_invoke.checks.command import CommandGate, as_typed
from mam_invoke.checks.gate import NEVER_STARTED, Candidate, Gate, GateResult
from mam_invoke.engine.run import Run
from mam_invoke.engine.showing import copies
from mam_invoke.git import trees
from mam_invoke.git.checkout import Checkout
from mam_invoke.git.trees import Entry
from mam_invoke.journal.events.showing import TrialFinished, TrialStarted
from mam_invoke.journal.parts import Trial
from mam_invoke.protocol.finding import FindingTest


def command_of(run: Run, test: FindingTest) -> str:
    """As a person would type it in the work folder."""
    if not test.check:
        return " && ".join(as_typed(check) for check in run.options.check)
    return f"{as_typed(test.check).strip()} {_argument(run, test.path, test.selector)}"


def once(run: Run, reviewer: str, tree: str, test: FindingTest | None) -> Trial:
    """With no test, the checks alone. Every fresh copy is the same, so one serves all reviewers."""
    trials, label = run.state.tests.trials, run.round.label
    about = (test.written_as, test.blob, test.check, test.selector) if test else ()
    key = " ".join([label, tree, *about])
    if key not in trials:
        log = f"{label}-test-{len(trials) + 1}.log"
        command = command_of(run, test) if test else "the checks, without the reviewers' tests"
        run.record(TrialStarted(command=command, log=log))
        copy = copies.fresh(run, reviewer, _without_twin(run, tree, test) if test else tree)
        with run.checkouts.only_snapshot(copy, run.options.ignore):
            trial = _in_copy(run, copy, test, log)
        run.record(TrialFinished(key=key, trial=trial))
    return trials[key]


def _in_copy(run: Run, copy: Checkout, test: FindingTest | None, log: str) -> Trial:
    gates = run.gates.commands
    if test and test.check in run.options.check:  # the checks before it may build what it needs
        earlier = _first_failure(run, copy, gates[: run.options.check.index(test.check)], log)
        if not earlier.passed:
            return Trial(False, False, earlier.status, earlier.excerpt)
        gates = [_gate(run, test)]
    if test:
        _put_into(run, copy, test)
    result = _first_failure(run, copy, gates, log)
    return Trial(
        result.passed, result.exit_code not in NEVER_STARTED, result.status, result.excerpt
    )


def _first_failure(run: Run, copy: Checkout, gates: Sequence[Gate], log: str) -> GateResult:
    result = GateResult(True, "")
    for gate in gates:
        result = gate.run(Candidate(copy, None, None, None), run.stored.folder / log)
        if not result.passed:
            break
    return result


def _gate(run: Run, test: FindingTest) -> Gate:
    options = run.options
    check = run.job.task_commands.get(test.check, test.check).strip()
    command = f"{check} {_argument(run, test.written_as, test.selector)}"
    return CommandGate(command, command, options.check_timeout, options.check_retries)


def _argument(run: Run, path: str, selector: str) -> str:
    name = os.path.relpath(run.checkout.tree / path, run.checkout.root)
    return shlex.quote(("./" if name[0] in "-+@" else "") + name + selector)


def _without_twin(run: Run, tree: str, test: FindingTest) -> str:
    """Some languages refuse a test that is declared twice, as after the creator has moved it."""
    added = [change for change in run.changes(run.state.base, tree) if change.status == "A"]
    twins = [change.path for change in added if change.blob == test.blob]
    return trees.edited(run.git, tree, dict.fromkeys(twins))


def _put_into(run: Run, copy: Checkout, test: FindingTest) -> None:
    git = run.store.git(copy.tree)
    entries = {test.written_as: Entry(test.mode, test.blob)}
    trees.check_out(git, trees.edited(git, git.tree_of(None), entries), list(entries))
