"""Each item's state, from a checklist and runs that exist only in memory."""

from pathlib import Path

import pytest

from mam_invoke.journal.round import Round
from mam_invoke.journal.state import RunState
from mam_invoke.journal.words import Outcome, Place
from mam_invoke.queue.checklist import Checklist
from mam_invoke.queue.ledger import ItemRun
from mam_invoke.queue.receipts import Receipt, Tag
from mam_invoke.queue.states import entries

OPEN, TICKED = "- [ ] a\n", "- [x] a\n"


def parsed(text):
    return Checklist(Path("todo.md"), text.encode())


def run(outcome=None, place=Place.BRANCH, landed=None, id="1", text=OPEN, receipt=None, **facts):
    identity = parsed(text).items[0].identity
    tag = Tag(checklist="todo.md", identity=identity, title="a", by_heading=False, needs="landing")
    state = RunState(id=id, place=place, rounds=[Round(1, 0.0)])
    state.round.changes = [("A", "a.txt")]
    state.end.outcome, state.delivery.landed = outcome, landed
    if receipt is not None:
        receipt = Receipt(run=id, identity=identity, title="a", **{"step": "ticked", **receipt})
    return ItemRun(id, tag, state, **{"is_stored": True, "receipt": receipt, **facts})


def states(text, *runs, needs="landing"):
    found = entries(parsed(text), runs, needs, lambda commit: commit == "on-branch")
    return [entry.state.name for entry in found]


@pytest.mark.parametrize(
    ("its_run", "when_open", "when_ticked"),
    [
        (run(is_live=True), "AT_WORK", "DONE"),
        (run(), "UNFINISHED", "DONE"),
        (run(Outcome.REJECTED), "UNFINISHED", "DONE"),
        (run(Outcome.REJECTED, is_stored=False), "NEW", "DONE"),
        (run(Outcome.DISCARDED), "NEW", "DONE"),
        (run(Outcome.APPROVED), "UNFINISHED", "DONE"),
        (run(Outcome.APPROVED, landed="on-branch"), "APPROVED", "DONE"),
        (run(is_stored=False, receipt={"step": "approved"}), "APPROVED", "DONE"),
        (run(is_stored=False, receipt={"landed": "on-branch"}), "LANDED", "DONE"),
        (run(receipt={"landed": "reset-away"}), "NEW", "DONE"),
        (run(receipt={}), "NEW", "DONE"),
        (run(place=Place.FOLDER), "UNFINISHED", "UNFINISHED"),
        (run(place=Place.FOLDER, is_live=True), "AT_WORK", "AT_WORK"),
        (run(Outcome.REJECTED, Place.FOLDER), "UNFINISHED", "DONE"),
    ],
)
def test_an_items_state(its_run, when_open, when_ticked):
    assert states(OPEN, its_run) + states(TICKED, its_run) == [when_open, when_ticked]


def test_an_approval_is_enough_only_when_no_more_is_asked():
    approved = run(Outcome.APPROVED)
    assert states(OPEN, approved, needs="approval") == ["APPROVED"]
    assert states(OPEN, approved, needs="commit") == ["UNFINISHED"]


def test_the_latest_run_counts_and_a_reworded_item_has_none():
    runs = run(Outcome.REJECTED, id="2"), run(receipt={"landed": "on-branch"})
    assert states(OPEN + "- [ ] a again\n", *runs) == ["UNFINISHED", "NEW"]


def test_a_twin_that_is_added_is_not_closed_by_the_first_ones_run():
    assert states(OPEN + TICKED, run(receipt={"landed": "on-branch"})) == ["NEW", "DONE"]


def test_an_open_box_under_a_ticked_one_is_an_item_unless_an_old_run_had_it():
    text = "- [x] a\n  - [ ] step\n    - [ ] its detail\n- [ ] b\n"
    assert [(item.number, item.title) for item in parsed(text).items] == [
        (1, "a"),
        (3, "step"),
        (2, "b"),
    ]
    assert states(text) == ["DONE", "NEW", "NEW"]
    assert states(text, run(text=text, receipt={"with_steps": True})) == ["DONE", "NEW", "NEW"]
    assert states(text, run(text=text, receipt={})) == ["DONE", "DONE", "NEW"]
