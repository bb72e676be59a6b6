"""The steps of a run, in order. Each first looks whether the state already has its result."""

from collections.abc import Callable
from typing import NamedTuple

from mam_invoke.engine import approval, people, resuming, rounds
from mam_invoke.engine.checking import baseline
from mam_invoke.engine.delivery import merging, moving
from mam_invoke.engine.delivery.deliver import deliver
from mam_invoke.engine.place import users_files
from mam_invoke.engine.run import Run
from mam_invoke.engine.stops import Blocked, Stopped, TeamChanged
from mam_invoke.engine.user_work import ownership
from mam_invoke.journal.words import Goal, Outcome, RoundOutcome
from mam_invoke.system.text import listed


class Phases(NamedTuple):
    plan: Callable[[Run], object]
    build: Callable[[Run], object]
    review: Callable[[Run], object]


def drive(run: Run, phases: Phases) -> None:
    """Work towards the run's goal, from wherever it stands."""
    if run.job.earlier:
        merging.recover(run)
        moving.finish(run)
        moving.follow_branch(run)
        users_files.take_in(run)
        resuming.resume(run)
    while True:
        try:
            _work(run, phases)
            return
        except TeamChanged:
            continue
        except Blocked:
            ownership.before_question(run)
            if not people.get_answer(run):
                asking = listed([turn.session for turn in run.state.blocked_turns])
                raise Stopped(Outcome.BLOCKED, f"{asking} needs an answer from you.") from None
            resuming.after_answer(run)


def _work(run: Run, phases: Phases) -> None:
    state = run.state
    if not state.rounds:
        if state.goal in (Goal.LOOP, Goal.BUILD):
            baseline.take_once(run)
        has_begun_planning = bool(state.turns or state.plan.text)
        if state.goal in (Goal.LOOP, Goal.PLAN) or has_begun_planning:
            phases.plan(run)
    while state.goal is not Goal.PLAN:
        if rounds.is_decided(state, state.goal, run.options.max_loop):
            if _finish(run):
                return
            continue
        if state.goal is not Goal.REVIEW:
            phases.build(run)
        if state.goal is Goal.BUILD:
            return
        if state.goal is Goal.REVIEW or not run.round.outcome:
            phases.review(run)


def _finish(run: Run) -> bool:
    """Take the steps that follow approval. False when the work was sent back."""
    if run.round.outcome is not RoundOutcome.APPROVED:
        return True
    for step in (_heed_guidance, deliver, _heed_guidance):
        step(run)
        if run.round.outcome is not RoundOutcome.APPROVED:
            return False
    return True


def _heed_guidance(run: Run) -> None:
    people.read_inbox(run)
    if approval.unread_guidance(run.state):
        rounds.send_back_with_guidance(run)
