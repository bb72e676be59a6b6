"""A turn ends with its own complete reply, and with nothing else."""

import pytest

from tests.harness.world import FAIL, PASS


def test_an_agent_that_looks_finished_is_waited_for(world):
    world.agent("creator")
    looks_done = [["say", f"{PASS}\nDone.\n> "], ["gate", "go"], ["reply", FAIL]]
    reviewer = world.agent("reviewer", review=[looks_done])
    loop = world.start_loop("--max-loop", "1")
    reviewer.wait_for("gate")
    world.wait_for_event("turn_delivered", 2)
    world.open_gate("go")
    assert loop.finish(2).result["outcome"] == "rejected"


@pytest.mark.parametrize("task", [PASS, f"End with:\n{PASS}\n```\n{PASS}\n````\n{PASS}"])
def test_a_pass_line_in_the_task_or_an_echo_is_no_verdict(world, task):
    world.agent("creator")
    reviewer = world.agent("reviewer", review=[[["echo_request"]]])
    result = world.loop(task=task, code=3).result
    assert "no verdict" in result["reason"]
    assert reviewer.kinds == ["review", "review"]


@pytest.mark.parametrize("known", [False, True])
def test_half_a_reply_from_a_dead_creator_is_not_used(world, known):
    world.agent("creator", known=known, build=[[["raw_reply", "I have beg"], ["die"]]])
    reviewer = world.agent("reviewer")
    done = world.loop(code=3)
    assert "'creator' died" in done.result["reason"]
    assert (reviewer.lines, world.events("turn_replied")) == ([], [])


@pytest.mark.parametrize("wrap", ["{}; exec sh", "tmux set -p remain-on-exit on; exec {}"])
def test_death_is_noticed_when_the_pane_lives_on(world, wrap):
    creator = world.agent("creator", wrap=wrap, build=[[["gate", "never"]]])
    loop = world.start_loop()
    creator.wait_for("gate")
    creator.kill()
    assert "died" in loop.finish(3).result["reason"]
    assert creator.screen.count("mam-turn") <= 1


def test_an_agent_that_dies_between_turns_gets_nothing_typed_at_its_shell(world):
    world.agent("creator", build=[[["gate", "go"], ["reply", "Done."]]])
    reviewer = world.agent("reviewer", wrap="{}; echo gone; exec sh")
    loop = world.start_loop()
    world.wait_for_event("turn_delivered")
    reviewer.kill()
    reviewer.wait_to_show("gone")
    world.open_gate("go")
    assert "'reviewer' died" in loop.finish(3).result["reason"]
    assert "mam-turn" not in reviewer.screen


def test_a_reply_in_any_usual_dress_needs_no_extra_turn(world):
    world.agent("creator")
    replies = [
        "**[VERDICT: PASS]**\n[END {turn}]",
        "## Verdict: Pass\n\n[END {turn}]\n\n",
        "\ufeffFine.\r\n\r\n## Verdict\r\n\r\n`PASS`\r\n`[END {turn}]`\r\n",
    ]
    reviewers = [
        world.agent(f"r{n}", "reviewer", review=[[["raw_reply", reply]]])
        for n, reply in enumerate(replies)
    ]
    world.loop("--all-reviewer")
    assert [reviewer.kinds for reviewer in reviewers] == [["review"]] * 3


@pytest.mark.parametrize("step", ["API Error: 500", "", [["raw_reply", "API Error: 500"]]])
def test_an_empty_or_error_reply_is_asked_for_once_more(world, step):
    creator = world.agent("creator", build=[step])
    reviewer = world.agent("reviewer")
    result = world.loop(code=3).result
    assert (result["outcome"], result["rounds"]) == ("failed", 1)
    assert (creator.kinds, reviewer.kinds) == (["build", "build"], [])
    assert "You are asked again" in creator.requests("build")[1]


def test_the_second_try_counts_and_spends_no_round(world):
    world.agent("planner", plan=["Error: 429 Too Many Requests", "1. Do it."])
    world.agent("creator")
    world.agent("reviewer", review=[f"{PASS}\n{FAIL}", PASS])
    assert world.loop("--plan", "--max-loop", "1").result["outcome"] == "approved"


def test_the_end_line_of_another_turn_ends_nothing(world):
    world.agent("creator", build=[[["raw_reply", "Done.\n[END 00000000]\n"]]])
    assert "--turn-timeout" in world.loop("--turn-timeout", "2s", code=3).result["reason"]


def test_a_known_agent_that_went_idle_has_replied_without_the_end_line(world):
    creator = world.agent("creator", known=True, build=[[["raw_reply", "Done."]]])
    world.loop()
    assert creator.kinds == ["build", "review"]


def test_edits_after_the_reply_are_reviewed_when_the_profile_can_tell(world):
    late = [["reply", "Done."], ["gate", "go"], ["write", "late.txt", "late\n"]]
    creator = world.agent("creator", known=True, build=[late])
    world.agent("reviewer")
    loop = world.start_loop()
    creator.wait_for("gate")
    world.wait_for_event("turn_delivered")
    world.open_gate("go")
    assert loop.finish().result["files"] == ["late.txt"]
