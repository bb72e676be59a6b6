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


def of_test(run: Run, reviewer: str, tree: str, test: FindingTest) -> Trial:
    key = _key(run, tree, test.written_as, test.blob, test.check, test.selector)
    if key not in run.state.tests.trials:
        log = _begin(run, command_of(run, test))
        copy = copies.fresh(run, reviewer, _without_twin(run, tree, test))
        gates = run.gates.commands
        earlier: Sequence[Gate] = ()
        if test.check in run.options.check:  # the checks before it may build what it needs
            earlier, gates = gates[: run.options.check.index(test.check)], [_gate(run, test)]
        with run.checkouts.only_snapshot(copy, run.options.ignore):
            result = _first_failure(run, copy, earlier, log)
            has_run = result.passed
            if has_run:
                _put_into(run, copy, test)
                result = _first_failure(run, copy, gates, log)
        _finish(run, key, result, has_run and result.exit_code not in NEVER_STARTED)
    return run.state.tests.trials[key]


def of_checks(run: Run, reviewer: str, tree: str) -> Trial:
    """With no test. Every fresh copy is the same, so one run serves all reviewers."""
    key = _key(run, tree)
    if key not in run.state.tests.trials:
        log = _begin(run, "the checks, without the reviewers' tests")
        copy = copies.fresh(run, reviewer, tree)
        with run.checkouts.only_snapshot(copy, run.options.ignore):
            result = _first_failure(run, copy, run.gates.commands, log)
        _finish(run, key, result, has_run=True)
    return run.state.tests.trials[key]


def _key(run: Run, *parts: str) -> str:
    return " ".join([run.round.label, *parts])


def _begin(run: Run, command: str) -> str:
    log = f"{run.round.label}-test-{len(run.state.tests.trials) + 1}.log"
    run.record(TrialStarted(command=command, log=log))
    return log


def _finish(run: Run, key: str, result: GateResult, has_run: bool) -> None:
    trial = Trial(result.passed, has_run, result.status, result.excerpt)
    run.record(TrialFinished(key=key, trial=trial))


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
