"""Running the checks until one pass changes none of the files. Only that pass counts."""

from collections.abc import Sequence
from typing import NamedTuple

from mam_invoke.checks.gate import GateResult
from mam_invoke.engine.checking import check_outputs, passed_trees
from mam_invoke.engine.checking.gate_runs import fail_round, run_in_round
from mam_invoke.engine.run import Run
from mam_invoke.git.snapshots import Change, Snapshot
from mam_invoke.journal.events.checks import OutputsLeftOut
from mam_invoke.system.text import listed

MOST_PASSES = 4


class LastPass(NamedTuple):
    snapshot: Snapshot | None  # the files after it
    evidence: list[str]


def run_until_settled(run: Run, built: Snapshot | None) -> LastPass:
    """After a crash all run again: the files may have changed since the first ones passed."""
    if not run.gates.commands:
        return LastPass(built, [])
    if not built:
        return LastPass(None, run_in_round(run, run.gates.commands, None))
    before = built
    passes: list[list[Change]] = []  # what each changed
    for _ in range(MOST_PASSES):
        after, evidence = _run_pass(run, before.tree)
        if not after or run.round.failed_check:
            return LastPass(after, evidence)
        passes.append(run.changes(before.tree, after.tree))
        outputs = check_outputs.find(run, passes, built.tree, len(passes) == MOST_PASSES)
        if outputs:
            run.record(OutputsLeftOut(paths=outputs))
            after = after._replace(tree=run.without_outputs(after.tree))
        changed = [change.path for change in passes[-1] if change.path not in outputs]
        if not changed:
            passed_trees.add(run, after.tree)
            return LastPass(after, [*evidence, *check_outputs.tell(run)])
        before = after
    _fail_as_unsettled(run, changed)
    return LastPass(before, [])


def _run_pass(run: Run, tree: str) -> LastPass:
    """One check may edit a file and a later one undo that. Those between then run again."""
    commands = run.gates.commands
    evidence: list[str] = []
    trees_between = []
    for position, gate in enumerate(commands):
        if position and len(commands) > 2:
            trees_between.append(run.tree_now())
        evidence += run_in_round(run, [gate], tree, position)
        if run.round.failed_check:
            return LastPass(run.snapshot(), evidence)
    after = run.snapshot()
    assert after
    for position in _passed_on_other_files(run, tree, trees_between, after.tree):
        evidence += run_in_round(run, commands[position:], tree, position)
        after = run.snapshot()
        if run.round.failed_check:
            break
    return LastPass(after, evidence)


def _passed_on_other_files(
    run: Run, before: str, trees_between: Sequence[str | None], after: str
) -> list[int]:
    """The positions of the checks that saw only a version of some file that did not last."""
    if all(tree in (before, after) for tree in trees_between):
        return []
    lasting = set(run.changed_paths(before, after))
    undone = [
        {c for c in run.changes(after, tree) if c.status != "A" and c.path not in lasting}
        for tree in trees_between
    ]
    return [at for at in range(1, len(undone)) if undone[at - 1] & undone[at]]


def _fail_as_unsettled(run: Run, paths: list[str]) -> None:
    advice = (
        f"These files changed during each of {MOST_PASSES} passes, so they cannot be approved. "
        "A check rewrites them, or something runs in the background. Stop that. If a file is "
        "only the output of a check, delete it; with `git rm` if git tracks it.\n"
        f"{listed(paths, 100)}"
    )
    result = GateResult(False, f"kept changing files ({listed(paths, 3)})", excerpt=advice)
    fail_round(run, "; ".join(run.options.check), result)
