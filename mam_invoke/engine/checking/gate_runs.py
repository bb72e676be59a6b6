"""Running gates one after the other, with their events: in a round, or before a turn."""

from collections.abc import Sequence
from typing import NamedTuple

from mam_invoke.checks.gate import Candidate, Gate
from mam_invoke.engine.run import Run
from mam_invoke.git.checkout import Checkout
from mam_invoke.journal.events.checks import CheckFinished, CheckStarted, GateFinished, GateStarted
from mam_invoke.journal.words import Place


class GateRuns(NamedTuple):
    finished: list[GateFinished]
    evidence: list[str]


def terms(run: Run) -> list[str]:
    """What a pass on a tree is good for. One in the user's folder says nothing of a checkout."""
    if run.state.place is Place.FOLDER:
        return list(run.options.check)
    return [*run.options.check, "in a checkout", *run.options.setup]


def run_in_round(
    run: Run, gates: Sequence[Gate], tree: str | None, first_position: int = 0
) -> list[str]:
    """Their evidence."""
    if gates:
        run.enter("check")
    events = (CheckStarted, CheckFinished)
    return run_gates(run, gates, tree, run.round.label, events, first_position).evidence


def run_gates(
    run: Run,
    gates: Sequence[Gate],
    tree: str | None,
    label: str,
    events: tuple[type[GateStarted], type[GateFinished]],
    first_position: int = 0,
    checkout: Checkout | None = None,
) -> GateRuns:
    """Up to the first that fails. `label` names their logs."""
    started, finished = events
    candidate = Candidate(
        checkout or run.checkout, run.workspace if run.in_git else None,
        run.state.first_base, tree, run.stored.id,
        base=run.state.base, scratch=run.scratch,
        repository=run.repository,
    )  # fmt: skip
    done = GateRuns([], [])
    for position, gate in enumerate(gates, first_position):
        log = f"{label}-check-{position + 1}.log"
        run.record(started(command=gate.name, position=position, log=log))
        result = gate.run(candidate, run.stored.folder / log)
        event = finished(
            command=gate.name,
            passed=result.passed,
            status=result.status,
            seconds=result.seconds,
            log=log,
            excerpt=result.excerpt,
            exit_code=result.exit_code,
        )
        run.record(event)
        done.finished.append(event)
        done.evidence.extend(result.evidence)
        for warning in result.warnings:
            run.warn(warning)
        if not result.passed:
            break
    return done
