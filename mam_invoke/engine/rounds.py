"""The order of a run's phases, and when there are no more."""

from collections.abc import Callable
from typing import NamedTuple

from mam_invoke.engine import planning
from mam_invoke.engine.run import Run
from mam_invoke.runs.state import RunState


class Phases(NamedTuple):
    plan: Callable[[Run], object]
    build: Callable[[Run], object]
    review: Callable[[Run], object]


def pursue(run: Run, phases: Phases) -> None:
    """Call the phases that the run's goal needs, from wherever it stands."""
    state = run.state
    if run.job.earlier and run.options.plan_text:
        planning.adopt(run, run.options.plan_text)
    has_begun_planning = bool(state.turns or state.plan)
    if not state.rounds and (state.goal in ("loop", "plan") or has_begun_planning):
        phases.plan(run)
    while state.goal != "plan" and not is_decided(state, state.goal, run.options.max_loop):
        if state.goal != "review":
            phases.build(run)
        if state.goal == "build":
            return
        if state.goal == "review" or not run.round.outcome:
            phases.review(run)


def is_decided(state: RunState, goal: str, max_loop: int) -> bool:
    round_ = state.round
    if not round_ or not round_.outcome:
        return False
    if round_.outcome == "approved" or round_.number >= max_loop:
        return True
    return not round_.reported and (round_.outcome == "stalled" or goal != "loop")
