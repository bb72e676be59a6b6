"""When a round starts, and when there are no more."""

from mam_invoke.engine.run import Run
from mam_invoke.journal.events.review import ReviewVoided, RoundStarted
from mam_invoke.journal.round import Round
from mam_invoke.journal.state import RunState
from mam_invoke.journal.words import Goal, RoundCause, RoundOutcome

_USER_SAID_MORE = "The user has more to say: see the last entry under their guidance below."


def current_round(run: Run) -> Round:
    """The round under way, which is a new one if the last has ended."""
    last = run.state.round
    if last and last.outcome is RoundOutcome.GUIDED:
        send_back_with_guidance(run)
    elif not last or last.outcome:
        run.record(RoundStarted(round=len(run.state.rounds) + 1))
    return run.round


def send_back(
    run: Run, cause: RoundCause, text: str, creator_turn: bool = True, extra_rounds: int = 1
) -> None:
    """Start a round that does not count against max_loop. The creator is told `text`."""
    run.record(
        RoundStarted(
            round=len(run.state.rounds) + 1,
            cause=cause,
            sent_back=text,
            creator_turn=creator_turn,
            extra_rounds=extra_rounds,
        )
    )


def send_back_with_guidance(run: Run) -> None:
    send_back(run, RoundCause.GUIDANCE, _USER_SAID_MORE)


def follow_up(run: Run) -> None:
    """One more change to a finished run, which gets max_loop new rounds."""
    send_back(run, RoundCause.FOLLOW_UP, _USER_SAID_MORE, extra_rounds=run.state.counted_rounds)


def void_unless_on(run: Run, tree: str) -> None:
    """The loop itself has put other files in place, and a verdict belongs to a tree."""
    round_ = run.state.round
    if round_ and not round_.outcome and round_.tree not in (None, tree):
        run.record(ReviewVoided(paths=[]))


def is_decided(state: RunState, goal: Goal, max_loop: int) -> bool:
    round_ = state.round
    if not round_ or round_.outcome in (None, RoundOutcome.GUIDED):
        return False
    if round_.outcome is RoundOutcome.APPROVED or state.counted_rounds >= max_loop:
        return True
    if round_.reported:
        return False
    return round_.outcome is RoundOutcome.STALLED or goal != Goal.LOOP
