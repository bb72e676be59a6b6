"""The state of each item, from the checklist and its runs. Nothing here reads or writes."""

import signal
from collections.abc import Callable, Iterable
from enum import Enum, auto
from typing import NamedTuple

from mam_invoke.journal.state import RunState
from mam_invoke.journal.words import Outcome, Place
from mam_invoke.queue.checklist import Checklist, Item
from mam_invoke.queue.ledger import ItemRun
from mam_invoke.queue.receipts import Need


class ItemState(Enum):
    NEW = auto()  # it needs a new run
    AT_WORK = auto()
    UNFINISHED = auto()  # its run is to be resumed
    APPROVED = auto()  # and its box is still open
    LANDED = auto()  # and its box is open again
    DONE = auto()


class ItemEntry(NamedTuple):
    item: Item
    state: ItemState
    run: ItemRun | None  # the latest

    @property
    def is_open(self) -> bool:
        return self.state in (ItemState.NEW, ItemState.AT_WORK, ItemState.UNFINISHED)


def entries(
    checklist: Checklist, runs: Iterable[ItemRun], needs: Need, is_on_branch: Callable[[str], bool]
) -> list[ItemEntry]:
    """In the file's order."""
    latest: dict[str, ItemRun] = {}
    for run in sorted(runs, key=lambda each: each.id):
        item = checklist.find(run.tag.identity)
        # Which of several twins was closed cannot be told once their number has changed.
        if item and (not run.is_closed or run.tag.identity.twins == item.identity.twins):
            latest[item.key] = run
    found = []
    for item in checklist.items:
        own, outer = latest.get(item.key), latest.get(item.outer_key)
        if not (own or item.done) and outer and _left_steps_open(outer):
            found.append(ItemEntry(item, ItemState.DONE, None))
        else:
            found.append(ItemEntry(item, _state(item, own, needs, is_on_branch), own))
    return found


def is_complete(state: RunState, needs: Need) -> bool:
    """Whether the run has ended with all that is asked, as after a `mam.resume` by hand."""
    if not state.round or state.end.outcome is not Outcome.APPROVED:
        return False
    if needs == "approval" or not state.round.changes:
        return True
    delivery = state.delivery
    return bool(
        delivery.commit if needs == "commit" else delivery.landed or delivery.needless_commit
    )


def _state(
    item: Item, run: ItemRun | None, needs: Need, is_on_branch: Callable[[str], bool]
) -> ItemState:
    if not run:
        return ItemState.DONE if item.done else ItemState.NEW
    if run.receipt and run.is_closed:
        if item.done:
            return ItemState.DONE
        landed = run.receipt.landed
        return ItemState.LANDED if landed and is_on_branch(landed) else ItemState.NEW
    state = run.state if run.is_stored else None
    if item.done and not (state and _creator_may_have_ticked(state)):
        return ItemState.DONE
    if run.is_live:
        return ItemState.AT_WORK
    if (state and is_complete(state, needs)) or (run.receipt and run.receipt.step == "approved"):
        return ItemState.APPROVED
    return (
        ItemState.UNFINISHED
        if state and state.end.outcome is not Outcome.DISCARDED
        else ItemState.NEW
    )


def _creator_may_have_ticked(state: RunState) -> bool:
    """A run in the user's folder clears its own box, but only while its process lives."""
    if state.place is not Place.FOLDER or state.end.outcome is Outcome.DISCARDED:
        return False
    # A session outlives its run, and a headless agent only a closed terminal.
    outlives = state.creator not in state.team.headless or state.end.signal == signal.SIGHUP
    is_at_work = outlives and any(turn.session == state.creator for turn in state.open_turns)
    return is_at_work or not state.end.outcome


def _left_steps_open(run: ItemRun) -> bool:
    """Earlier versions gave a run the boxes under its item too, and did not tick those."""
    return bool(run.receipt and run.is_closed and not run.receipt.with_steps)
