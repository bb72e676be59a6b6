"""Running gates one after the other, with their events: in a round, or before a turn."""

from collections.abc import Sequence

from mam_invoke.checks.gate import Candidate, Gate, GateResult
from mam_invoke.engine.run import Run
from mam_invoke.git.checkout import Checkout
from mam_invoke.journal.events.checks import (
    BaselineFinished,
    BaselineStarted,
    CheckFinished,
    CheckStarted,
    GateFinished,
)


def run_in_round(run: Run, gates: Sequence[Gate], tree: str | None, position: int = 0) -> list[str]:
    """Their evidence."""
    if gates:
        run.enter("check")
    results = _run(run, gates, run.checkout, tree, run.round.label, position, is_baseline=False)
    return [line for result in results for line in result.evidence]


def run_as_baseline(run: Run, checkout: Checkout, tree: str | None, label: str = "baseline") -> int:
    """How many of the checks ran."""
    return len(_run(run, run.gates.commands, checkout, tree, label, 0, is_baseline=True))


def fail_round(run: Run, name: str, result: GateResult) -> None:
    """For a gate of the loop's own, which the journal shows only when it fails."""
    position = len(run.gates.names)
    log = f"{run.round.label}-check-{position + 1}.log"
    run.record(CheckStarted(command=name, position=position))
    run.write(log, result.excerpt + "\n")
    _record_end(run, CheckFinished, name, result, log)


def _run(
    run: Run,
    gates: Sequence[Gate],
    checkout: Checkout,
    tree: str | None,
    label: str,
    first_position: int,
    is_baseline: bool,
) -> list[GateResult]:
    """Up to the first that fails. `label` names their logs."""
    started = BaselineStarted if is_baseline else CheckStarted
    finished = BaselineFinished if is_baseline else CheckFinished
    candidate = Candidate(
        checkout, run.workspace if run.in_git else None,
        run.state.first_base, tree, run.stored.id,
        base=run.state.base, scratch=run.scratch,
        repository=run.repository,
    )  # fmt: skip
    results = []
    for position, gate in enumerate(gates, first_position):
        log = f"{label}-check-{position + 1}.log"
        run.record(started(command=gate.name, position=position, log=log))
        results.append(gate.run(candidate, run.stored.folder / log))
        _record_end(run, finished, gate.name, results[-1], log)
        if not results[-1].passed:
            break
    return results


def _record_end(
    run: Run, kind: type[GateFinished], name: str, result: GateResult, log: str
) -> None:
    event = kind(
        command=name,
        passed=result.passed,
        status=result.status,
        seconds=result.seconds,
        log=log,
        excerpt=result.excerpt,
        exit_code=result.exit_code,
    )
    run.record(event)
    for warning in result.warnings:
        run.warn(warning)
