"""When approved work cannot be delivered: back into the loop, a few times, or to the user."""

from collections.abc import Collection
from typing import NoReturn

from mam_invoke.engine import approval, rounds
from mam_invoke.engine.run import Run
from mam_invoke.engine.stops import Stopped
from mam_invoke.journal.events.commits import DeliveryStopped
from mam_invoke.journal.state import RunState
from mam_invoke.journal.words import Goal, Outcome, RoundCause
from mam_invoke.landing.commit_refusals import (
    CannotCommit,
    HookRefused,
    HookRewrote,
    MarkersLeft,
    MixedWithUsers,
)
from mam_invoke.system.text import listed

MOST_ROUNDS = 2  # for each cause
MESSAGE_HOOKS = ("commit-msg", "prepare-commit-msg")


def can_ask_creator(state: RunState) -> bool:
    return bool(state.creator) and state.goal is Goal.LOOP


def times_sent_back(state: RunState, causes: Collection[RoundCause]) -> int:
    return sum(each.cause in causes for each in state.rounds[state.delivery.tries_from_round :])


def send_back(run: Run, refusal: CannotCommit) -> bool:
    """Start a round if that may help, and say whether it did."""
    state = run.state
    if isinstance(refusal, HookRewrote):
        if times_sent_back(state, [RoundCause.HOOK_REWROTE]) < MOST_ROUNDS:
            text = f"After the last approval, a git hook rewrote {listed(refusal.paths)}."
            rounds.send_back(run, RoundCause.HOOK_REWROTE, text, creator_turn=False)
            return True
        if refusal.refused:
            refusal = HookRefused("pre-commit", refusal.output)
    if isinstance(refusal, HookRefused) and refusal.hook not in MESSAGE_HOOKS:
        cause, text = RoundCause.HOOK_REFUSED, _hook_said(refusal.hook, refusal.output)
    elif isinstance(refusal, MarkersLeft):
        cause, text = RoundCause.MARKERS_LEFT, f"It cannot be delivered: {refusal}. Resolve them."
    else:
        return False
    if not _can_ask_for_fix(state, cause):
        return False
    rounds.send_back(run, cause, text)
    return True


def give_up(
    run: Run,
    outcome: Outcome,
    why: str,
    refusal: CannotCommit | None = None,
    conflicts: bool = False,
) -> NoReturn:
    rewrote, by_hand = isinstance(refusal, HookRewrote), isinstance(refusal, MixedWithUsers)
    run.record(DeliveryStopped(files_rewritten=rewrote, by_hand=by_hand, conflicts=conflicts))
    raise Stopped(outcome, f"{approval.why_approved(run.state)} {why}.")


def _can_ask_for_fix(state: RunState, cause: RoundCause) -> bool:
    if not can_ask_creator(state) or times_sent_back(state, [cause]) >= MOST_ROUNDS:
        return False
    last = state.rounds[-1]
    was_just_asked = last.cause == cause and last.number > state.delivery.tries_from_round
    return not (was_just_asked and last.tree == state.rounds[-2].tree)


def _hook_said(hook: str, output: str) -> str:
    return (
        f"The change was approved, but the repository's {hook} hook refused to commit it. "
        "Fix what it reports. Do not change or bypass the hook, and do not commit.\n\n"
        f"{output or '(no output)'}"
    )
