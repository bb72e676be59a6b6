"""The user overrules findings. That never covers a failed check, or files that nobody saw."""

from pathlib import Path

import pytest

from tests.harness.waiting import until
from tests.harness.world import PASS, failing

ONE_ROUND = ("--max-loop", 1, "--max-rebut", 0)


def test_dismissing_every_finding_approves_with_no_agent_alive(world):
    agents = world.agent("creator"), world.agent("reviewer", review=[failing("One.", "Two.")])
    world.loop(*ONE_ROUND, code=2)
    for agent in agents:
        agent.kill()
    result = world.resume("--dismiss", "f1", code=2).result
    assert [finding["id"] for finding in result["findings"]] == ["F2"]
    result = world.resume("--dismiss", "F2").result
    assert [finding["id"] for finding in result["dismissed"]] == ["F1", "F2"]
    assert "you overruled reviewer" in result["reason"]


def test_a_stalled_run_is_approved_on_the_review_of_the_same_files(world):
    creator = world.headless_agent("creator", fix=["I changed nothing."])
    reviewer = world.headless_agent("reviewer", review=[failing("One.")])
    world.loop("--max-rebut", 0, code=2)
    result = world.resume("--dismiss", "F1").result
    assert world.git("show", f"{result['tree']}:work.txt") == "built"
    assert (creator.kinds, reviewer.kinds) == (["build", "fix"], ["review"])


def test_files_that_changed_since_are_reviewed_and_the_reviewer_is_told(world):
    world.headless_agent("creator")
    again = "[FINDING F1] Too slow, still.\n\n[VERDICT: FAIL]"
    reviewer = world.headless_agent("reviewer", review=[failing("Too slow."), again])
    checkout = Path(world.loop(*ONE_ROUND, code=2).result["worktree"])
    (checkout / "work.txt").write_text("mine\n")
    result = world.resume("--dismiss", "F1").result
    assert "+mine" in reviewer.requests("review")[1]
    assert "Too slow." in reviewer.requests("review")[1]
    assert (result["findings"], len(result["dismissed"])) == ([], 1)


def test_a_return_to_files_of_an_earlier_round_is_reviewed_again(world):
    back = [["write", "work.txt", "built\n"], ["reply", "Undid it."]]
    world.headless_agent("creator", fix=[[["write", "work.txt", "2\n"], ["reply", "Did."]], back])
    world.headless_agent("reviewer", review=[failing("Bug."), failing("Style."), failing("Bug.")])
    assert world.loop("--max-rebut", 0, code=2).result["outcome"] == "stalled"
    assert world.resume("--dismiss", "F2", code=2).result["findings"][0]["text"] == "Bug."


def test_a_failed_check_is_not_covered(world):
    world.headless_agent("creator")
    world.headless_agent("reviewer", review=[failing("One."), PASS])
    world.loop("--check", "! grep -s fixed work.txt", "--max-loop", 2, "--max-rebut", 0, code=2)
    assert "the check" in world.resume("--dismiss", "F1", code=2).result["reason"]


@pytest.mark.parametrize(
    ("given", "error"),
    [("F2,F9", "no finding 'F9'"), ("F1", "not open (fixed)"), (",", "names no")],
)
def test_an_unknown_or_closed_id_is_refused(world, given, error):
    world.headless_agent("creator")
    world.headless_agent("reviewer", review=[failing("One."), failing("Two.")])
    world.loop("--max-loop", 2, "--max-rebut", 0, code=2)
    before = world.events()
    stderr = world.resume("--dismiss", given, code=1).stderr
    assert error in stderr and "Its open findings: F2" in stderr
    assert world.events() == before


def test_a_new_finding_in_a_reply_that_came_after_a_kill_is_not_dismissed_with_the_old(world):
    world.agent("creator", rebut=["[REBUT F1] It is right."])
    answer = [["gate", "go"], ["reply", failing("Another bug.")], ["open", "replied"]]
    reviewer = world.agent("reviewer", review=[failing("One.")], rejudge=[answer])
    loop = world.start_loop("--max-loop", 1, "--max-rebut", 1)
    reviewer.wait_for("gate")
    loop.process.kill()
    loop.process.wait()
    world.open_gate("go")
    until((world.gates / "replied").exists)
    result = world.resume("--dismiss", "F1", code=2).result
    assert [finding["text"] for finding in result["findings"]] == ["Another bug."]
