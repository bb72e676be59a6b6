"""Which of the reviewers' tests must pass, when findings share a file."""

import pytest

from mam_invoke.engine.showing import holding
from mam_invoke.journal.state import RunState
from mam_invoke.protocol.finding import Fate, Finding, FindingTest


def finding(id_, selector, blob="a", shown=True, **fields):
    test = FindingTest("t.py", "t.py", "100644", blob, None, "", "pytest", selector, shown=shown)
    return Finding(id_, "critic", "Broken.", test=test, **fields)


@pytest.mark.parametrize(
    ("first", "selector", "held"),
    [
        (finding("F1", ""), "", ["F1", "F2"]),
        (finding("F1", "", shown=False), "", ["F2"]),
        (finding("F1", "", fate=Fate.FIXED), "", ["F2"]),
        (finding("F1", "::a", is_disputed=True), "::b", ["F2"]),
        (finding("F1", "::a", is_disputed=True), "", []),
        (finding("F1", "::a", fate=Fate.DISMISSED), "::a", []),
        (finding("F1", "", blob="older", fate=Fate.WITHDRAWN), "", ["F2"]),
    ],
)
def test_no_creator_is_held_to_a_contested_test(first, selector, held):
    state = RunState(findings={"F1": first, "F2": finding("F2", selector)})
    assert [each.id for each, _ in holding.held(state)] == held
