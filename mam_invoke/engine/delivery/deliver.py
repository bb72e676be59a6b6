"""All that follows an approval."""

import contextlib

from mam_invoke.engine.delivery import (
    committing,
    in_checkout,
    in_folder,
    landing,
    merging,
    refusals,
)
from mam_invoke.engine.run import Run
from mam_invoke.journal.words import Outcome, Place, RoundOutcome
from mam_invoke.landing.commit_refusals import CannotCommit, MarkersLeft


def deliver(run: Run) -> None:
    """It returns, or sends the work back by starting a round, or raises `Stopped`."""
    line = landing.line_of(run)
    with line.on_the_way() if line else contextlib.nullcontext():
        _commit(run)
        if run.round.outcome is not RoundOutcome.APPROVED:
            return
        if run.state.place is Place.COPY:
            merging.merge(run)
        elif run.state.place is Place.BRANCH:
            landing.land(run, line)


def _commit(run: Run) -> None:
    state = run.state
    try:
        if run.commits and not state.delivery.commit:
            run.enter("commit")
            (in_folder if state.place is Place.FOLDER else in_checkout).commit(run)
        elif state.place is Place.COPY:
            committing.refuse_markers(run)
        elif state.place is Place.FOLDER and (leak := in_folder.key_in_history(run)):
            run.warn(f"The files are clean, but {leak}")
    except CannotCommit as refusal:
        _after_refusal(run, refusal)


def _after_refusal(run: Run, refusal: CannotCommit) -> None:
    if refusals.send_back(run, refusal):
        return
    if run.state.place is Place.COPY:
        if isinstance(refusal, MarkersLeft):
            merging.give_up(run, str(refusal), conflicts=True)
        merging.merge(run)
    refusals.give_up(run, Outcome.UNCOMMITTED, f"It was not committed: {refusal}", refusal)
