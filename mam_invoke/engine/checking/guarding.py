"""Running the gates that every run has. The journal shows one only when it fails."""

from collections.abc import Iterator

from mam_invoke.checks import guards
from mam_invoke.checks.gate import GateResult
from mam_invoke.engine import approval
from mam_invoke.engine.run import Run
from mam_invoke.engine.showing import holding
from mam_invoke.git.snapshots import Snapshot
from mam_invoke.journal.events.checks import CheckFinished, CheckStarted, NestedWorkFound
from mam_invoke.journal.words import Place
from mam_invoke.system import files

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
    start = run.state.start
    may_have_some = run.state.place is not Place.FOLDER and (
        run.options.setup or (start and start.unseen)
    )
    if may_have_some and (snapshot := run.snapshot()) and snapshot.unseen:
        run.record(NestedWorkFound(paths=list(snapshot.unseen)))


def fail_if_any(run: Run, built: Snapshot, snapshot: Snapshot) -> bool:
    """The first that fails sends the round back to the creator, and to no reviewer.

    `built` is from before the checks, which do not see a nested repository in a checkout.
    """
    for name, result in _results(run, built, snapshot):
        if result:
            _record(run, name, result)
            return True
    return False


def _results(
    run: Run, built: Snapshot, snapshot: Snapshot
) -> Iterator[tuple[str, GateResult | None]]:
    state = run.state
    assert state.base and state.start
    changes = run.changes(state.base, snapshot.tree)
    if sources := state.keys:
        git = run.workspace.snapshots.git
        yield "no key", guards.no_key(git, state.base, snapshot.tree, changes, sources)
    at_start = state.start.unseen if state.place is Place.FOLDER else state.checks.nested
    if at_start is not None and not state.review_only:
        yield "no nested work", guards.no_nested_work([*built.unseen, *snapshot.unseen], at_start)
    if not changes and approval.needs_a_change(state):
        yield "a change to commit", _NO_CHANGE
    if failure := holding.first_failure(run, snapshot.tree):
        yield failure


def _record(run: Run, name: str, result: GateResult) -> None:
    position = len(run.gates.names)
    log = f"{run.round.label}-check-{position + 1}.log"
    run.record(CheckStarted(command=name, position=position))
    files.write_private(run.stored.folder / log, result.excerpt + "\n")
    run.record(
        CheckFinished(
            command=name, passed=False, status=result.status, seconds=0, log=log,
            excerpt=result.excerpt,
        )
    )  # fmt: skip
