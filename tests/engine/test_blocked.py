"""An agent that needs the user stops the run at once, and costs no round."""

import pytest

from tests.harness.waiting import until
from tests.harness.world import PASS, failing

pytestmark = pytest.mark.headless

ASKS = "[BLOCKED] Which value did you agree on?"
BUILDS = [["write", "work.txt", "42\n"], ["reply", "Built it."]]


def test_a_creator_asks_and_everyone_gets_the_answer(world):
    creator = world.agent("creator", build=[f"I looked everywhere.\n\n{ASKS}", BUILDS])
    reviewer = world.agent("reviewer")
    result = world.loop("--max-loop", 1, code=4).result
    assert (result["outcome"], result["question"]) == ("blocked", "Which value did you agree on?")
    assert (creator.kinds, reviewer.kinds) == (["build"], [])
    result = world.resume("--say", "It is 42.").result
    assert (result["rounds"], result["question"], result["report"]) == (1, None, "Built it.")
    for request in (creator.requests("build")[1], reviewer.requests("review")[0]):
        assert "Which value did you agree on?" in request and "It is 42." in request


@pytest.mark.parametrize(
    ("name", "kind", "then"),
    [
        ("planner", "plan", "1. Do it."),
        ("creator", "critique", "[PLAN: AGREE]"),
        ("creator", "rebut", "[REBUT F1] It is right."),
        ("reviewer", "rejudge", PASS),
    ],
)
def test_any_role_may_ask_in_any_turn(world, name, kind, then):
    scripts = {
        "planner": {},
        "creator": {"rebut": ["[REBUT F1] It is right."]},
        "reviewer": {"review": [failing("Wrong.")]},
    }
    scripts[name][kind] = [ASKS, then]
    agents = {each: world.headless_agent(each, **script) for each, script in scripts.items()}
    world.loop("--planner", "planner", "--max-loop", 1, code=4)
    assert world.resume("--say", "42").result["rounds"] == 1
    assert agents[name].kinds.count(kind) == 2


def test_a_question_beats_a_pass_and_the_other_review_is_kept(world):
    creator = world.headless_agent("creator")
    asking = [["gate", "both"], ["reply", f"{ASKS}\n\n{PASS}"]]
    one = world.headless_agent("one", review=[asking, PASS])
    two = world.headless_agent("two", review=[[["open", "both"], ["gate", "go"], ["reply", PASS]]])
    assert world.loop("--reviewer", "one,two", "--commit", code=4).result["commit"] is None
    world.open_gate("go")
    until(lambda: two.logged("done"))
    assert world.resume("--say", "42").result["rounds"] == 1
    assert (creator.kinds, one.kinds, two.kinds) == (["build"], ["review"] * 2, ["review"])


def test_resuming_without_a_word_asks_again(world):
    creator = world.headless_agent("creator", build=[ASKS, ASKS, ASKS, BUILDS])
    world.loop(code=4)
    world.resume(code=4)
    world.resume(code=4)
    world.resume()
    assert creator.kinds == ["build"] * 4 + ["review"]


def test_files_that_the_user_edits_for_a_blocked_reviewer_are_judged_afresh(world):
    world.headless_agent("creator")
    reviewer = world.headless_agent("reviewer", review=[ASKS, PASS])
    world.loop("--in-place", code=4)
    world.write("work.txt", "mine\n")
    result = world.resume("--say", "See work.txt").result
    assert world.git("show", f"{result['tree']}:work.txt") == "mine"
    assert "+mine" in reviewer.requests("review")[1]
