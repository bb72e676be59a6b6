"""What the loop does with a CLI's events. tests/real_agents shows that the real ones print them."""

import time

import pytest

from tests.harness.bare_machine import claude_calls, fake_claude
from tests.harness.survivors import is_running
from tests.harness.world import PASS, failing

LOOP = ("loop", "--json", "--task", "Do the work", "--creator", "claude")
HELD_BUILD = [["gate", "go"], ["reply", "Built it."]]


def error(text, status=None):
    return {"type": "result", "is_error": True, "result": text, "api_error_status": status}


NO_CREDIT = error("Credit balance is too low", 400)


def resumed(call):
    return call[-1] if "--resume" in call else None


def hurried(world, clock):
    """A loop whose pauses between tries pass at once."""
    return clock.run_out(world.start(*LOOP, "--turn-timeout", "24h"), step=1)


def test_each_seat_keeps_a_conversation_and_its_cost_is_counted_once(bare):
    fake_claude(bare, review=[failing("Wrong."), PASS])

    loop = bare.inv(*LOOP, "--reviewer", "claude")

    conversations = [resumed(call) for call in claude_calls(bare)]
    assert conversations == [None, None, "session-1", "session-1", "session-2"]
    assert loop.result["usage"] == {
        "turns": 5, "input_tokens": 500, "output_tokens": 50, "cost_usd": 1.25,
        "unmeasured_turns": 0,
    }  # fmt: skip
    assert "may read, and write only its reply" in loop.output
    assert "own work" not in loop.output
    hint = bare.inv("mam.attach", "claude", "--role", "reviewer", code=1).stderr
    assert f"cd {bare.repo} && claude --resume session-2" in hint


def test_a_lost_conversation_is_replaced(bare):
    fake_claude(bare, None, [error("No conversation found with session ID: session-1")])

    result = bare.inv(*LOOP).result

    assert [resumed(call) for call in claude_calls(bare)] == [None, "session-1", None]
    assert "began a new one" in result["warnings"][-1]


def test_a_limit_is_waited_out_until_its_reset(bare):
    reset = time.time() + 6
    limit = {
        "type": "rate_limit_event",
        "rate_limit_info": {"status": "rejected", "resetsAt": reset},
    }
    fake_claude(bare, [limit, error("You've hit your limit", 429)])

    assert bare.inv(*LOOP, "--turn-timeout", "1m").result["outcome"] == "approved"

    assert bare.events("turn_working")[0]["at"] >= reset
    assert len(claude_calls(bare)) == 3


def test_an_unknown_error_is_tried_again_in_the_same_conversation(bare, clock):
    fake_claude(bare, [error("API Error: Your computer went to sleep mid-response.")])

    assert hurried(bare, clock).finish().result["outcome"] == "approved"
    assert resumed(claude_calls(bare)[1]) == "session-1"


def test_an_unknown_error_that_stays_fails_the_run(bare, clock):
    said = {"id": "m1", "content": [{"type": "text", "text": "Well"}], "usage": {}}
    fake_claude(bare, *[[{"type": "assistant", "message": said}, error("Out of cheese")]] * 9)

    assert "failed: Out of cheese" in hurried(bare, clock).finish(3).stderr
    assert len(claude_calls(bare)) == 4


@pytest.mark.parametrize(
    "event",
    [error("You've hit your limit · resets 4am (Etc/UTC)", 429), NO_CREDIT],
    ids=["limit", "credit"],
)
def test_a_fallback_takes_over(bare, event):
    fake_claude(bare, [event])
    spare = bare.headless_agent("spare")

    assert bare.inv(*LOOP, "--fallback", "claude=spare").result["outcome"] == "approved"
    assert spare.kinds == ["build", "review"]


@pytest.mark.parametrize(
    ("event", "remedy"),
    [
        ({"type": "system", "subtype": "api_retry", "error_status": 401}, "type /login"),
        (error("There's an issue with the selected model (opsu).", 404), "claude:MODEL"),
        (NO_CREDIT, "Add credit"),
    ],
)
def test_what_waiting_cannot_fix_fails_with_the_remedy(bare, clock, event, remedy):
    fake_claude(bare, [event])

    assert remedy in hurried(bare, clock).finish(3).stderr
    assert len(claude_calls(bare)) == 1


def test_a_missing_cli_is_refused_with_the_command_that_installs_it(bare):
    assert "npm install -g @anthropic-ai/claude-code" in bare.inv(*LOOP, code=1).stderr


def test_a_turn_that_ended_while_no_loop_ran_is_counted(bare):
    claude = fake_claude(bare, build=[HELD_BUILD])
    loop = bare.start(*LOOP)
    assert bare.wait_for_event("turn_activity")["activity"] == "Edit work.txt"
    assert "still using it" in bare.inv("mam.attach", "claude", code=1).stderr
    loop.stop()
    bare.open_gate("go")
    claude.wait_for("done")

    usage = bare.resume().result["usage"]

    assert (usage["input_tokens"], usage["cost_usd"]) == (200, 0.5)


@pytest.mark.parametrize("killed", [False, True])
def test_stop_ends_the_run_and_its_agent(bare, killed):
    claude = fake_claude(bare, build=[HELD_BUILD, "Built it."])
    loop = bare.start(*LOOP)
    claude.wait_for("gate")
    if killed:
        loop.stop()

    said = bare.inv("mam.stop").stdout

    assert not is_running(claude.logged("ready")[0]["pid"])
    if killed:
        assert "Ended 'claude'" in said
    else:
        assert bare.events("run_ended")[0]["outcome"] == "interrupted"
    assert "no agent is still working" in bare.inv("mam.stop").stdout
    assert bare.resume().result["outcome"] == "approved"
    assert resumed(claude_calls(bare)[1]) == "session-1"


def test_no_command_needs_tmux_for_a_headless_team(bare):
    fake_claude(bare)
    roles = {"maker": "creator", "critic": "reviewer"}
    bare.configure(
        team=[{"name": n, "role": r, "agent": "claude", "headless": True} for n, r in roles.items()]
    )

    assert "--creator maker --reviewer critic" in bare.inv("mam.up").stdout
    assert [each["state"] for each in bare.inv("mam.agents", "--json").result] == ["headless"] * 2
    assert "critic: answered a test turn" in bare.inv("mam.doctor", "--ping").stdout
    result = bare.inv("loop", "--json", "--task", "Do the work").result
    assert (result["creator"], result["reviewers"]) == ("maker", ["critic"])
    assert "approved" in bare.inv("mam.watch", "--run", result["run"]).stdout.lower()
    bare.inv("mam.down")


def test_the_demo_needs_no_tmux(bare):
    assert bare.inv("mam.demo", "--json").result["outcome"] == "approved"


def test_with_nobody_named_the_line_to_copy_uses_the_clis_on_path(bare):
    fake_claude(bare)

    said = bare.inv("loop", "--task", "Add a flag", code=1).stderr

    assert "inv loop --creator claude --reviewer claude --task 'Add a flag'" in said
