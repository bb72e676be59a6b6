"""Running the gates that every run has. The journal shows one only when it fails."""

from collections.abc import Iterator

from mam_invoke.checks import guards
from mam_invoke.checks.gate import GateResult, failed
from mam_invoke.engine import approval
from mam_invoke.engine.checking.gate_runs import fail_round
from mam_invoke.engine.run import Run
from mam_invoke.engine.showing import holding
from mam_invoke.git.snapshots import Snapshot
from mam_invoke.git.trees import SUBMODULE
from mam_invoke.journal.events.checks import NestedWorkFound
from mam_invoke.landing import merges
from mam_invoke.system.text import listed, one_line

_NO_CHANGE = GateResult(
    passed=False,
    status="found no change, which only another reviewer can approve",
    excerpt=(
        "A commit was asked for, and no file has changed. Make the change that the task asks for. "
        "If none is needed, say why: the user can then resume with a reviewer."
    ),
)


def note_new_checkout(run: Run) -> None:
    """Only --setup, or a nested repository of the user's, can have put nested work into it."""
    may_have_some = run.in_checkout and (run.options.setup or run.start.unseen)
    if may_have_some and (snapshot := run.snapshot()) and snapshot.unseen:
        run.record(NestedWorkFound(paths=list(snapshot.unseen)))


def fail_if_any(run: Run, built: Snapshot, snapshot: Snapshot) -> bool:
    """The first that fails sends the round back to the creator, and to no reviewer.

    `built` is from before the checks, which do not see a nested repository in a checkout.
    """
    for name, result in _results(run, built, snapshot):
        if result:
            fail_round(run, name, result)
            return True
    return False


def _results(
    run: Run, built: Snapshot, snapshot: Snapshot
) -> Iterator[tuple[str, GateResult | None]]:
    state = run.state
    assert state.base
    changes = run.changes(state.base, snapshot.tree)
    if sources := state.keys:
        yield "no key", guards.no_key(run.git, state.base, snapshot.tree, changes, sources)
        yield "no key", guards.no_key_in_submodules(run.git, state.base, snapshot.tree, sources)
        if not run.in_checkout:
            # The commit will stage these anew.
            restaged = {change.path for change in changes if run.commits}
            _warn_of_staged_keys(run, snapshot, restaged)
    at_start = state.checks.nested if run.in_checkout else run.start.unseen
    if at_start is not None and not state.review_only:
        yield "no nested work", guards.no_nested_work([*built.unseen, *snapshot.unseen], at_start)
    yield "no conflict", _no_conflict(run, snapshot.tree)
    if not changes and approval.needs_a_change(state):
        yield "a change to commit", _NO_CHANGE
    if failure := holding.first_failure(run, snapshot.tree):
        yield failure


def _warn_of_staged_keys(run: Run, snapshot: Snapshot, restaged: set[str]) -> None:
    """The index is the user's, so it is not changed."""
    sources = run.state.keys or {}
    for path, entry in snapshot.only_staged.items():
        if path in restaged or entry.mode == SUBMODULE:
            continue
        if found := guards.sources_of(run.git.data("cat-file", "blob", entry.blob), sources):
            run.warn(
                f"The staged version of {one_line(path)} holds a key from {listed(sorted(found))}. "
                "Before you commit, take it out with `git restore --staged` or `git add`"
            )


def _no_conflict(run: Run, tree: str) -> GateResult | None:
    state = run.state
    paths = merges.with_markers(run.git, str(state.base), tree) if state.delivery.conflicts else []
    if not paths:
        return None
    advice = (
        "Resolve these conflicts so that both sides keep their purpose. Remove the markers, and "
        f"each NAME{merges.BESIDE}, which is the task's side of NAME, or "
        f"NAME{merges.BRANCH_BESIDE}, which is the branch's."
    )
    lines = [one_line(path, 1000) for path in paths]
    return failed(f"found one unresolved in {listed(paths, 3)}", advice, lines)
