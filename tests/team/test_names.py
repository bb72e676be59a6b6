"""Who a name is, when it could be a session or a headless agent."""

import pytest

from tests.harness.bare_machine import claude_calls, fake_claude, keep_only_git


def test_a_session_comes_before_a_profile_and_a_colon_names_the_profile(world):
    program, session = world.headless_agent("creator"), world.agent("creator")

    world.loop("--reviewer", "creator:")

    assert (session.kinds, program.kinds) == (["build"], ["review"])


@pytest.mark.parametrize("registered", [True, False])
def test_a_session_that_cannot_be_used_is_never_replaced(world, registered):
    program = world.headless_agent("creator")
    if registered:
        world.register("creator", "creator")
    else:
        world.session("creator", "cat")

    refusal = world.loop(code=1).stderr

    assert "Session 'creator' is not running" in refusal
    assert "write 'creator:'" in refusal
    assert program.kinds == []


def test_a_misspelled_name_is_answered_with_the_nearest(world):
    world.headless_agent("mine")

    refusal = world.inv("loop", "--task", "Do the work", "--creator", "mien", code=1).stderr

    assert "Session 'mien' is not running" in refusal
    assert "Did you mean 'mine'?" in refusal


def test_a_model_follows_the_colon(world):
    keep_only_git(world)
    fake_claude(world)
    loop = ("mam.build", "--task", "Do the work", "--creator")

    world.inv(*loop, "claude:us.opus:0")

    assert claude_calls(world)[0][-2:] == ["--model", "us.opus:0"]
    assert "Did you mean 'claude'?" in world.inv(*loop, "cluade:opus", code=1).stderr
    assert "Did you mean 'claude'?" in world.inv(*loop, "cluade", code=1).stderr


def test_a_worktree_runs_members_headless_and_refuses_other_sessions(world):
    world.headless_agent("mine")
    world.agent("creator")
    world.agent("outsider", "reviewer")
    world.configure(team=[{"name": "creator", "role": "creator", "agent": "mine"}])

    assert "creator (mine)" in world.loop("--worktree", "--dry").output
    refused = world.loop("--worktree", "--reviewer", "outsider", code=1)
    assert "Name a headless agent in its place" in refused.stderr


def test_a_self_review_mentions_an_idle_reviewer(world):
    world.headless_agent("creator")
    world.agent("critic", "reviewer")

    done = world.loop()

    assert "--reviewer critic" in done.output
    assert "--reviewer critic" in done.result["warnings"][0]


@pytest.mark.parametrize("has_tmux", [True, False])
def test_an_unknown_name_is_pointed_to_the_profiles(world, has_tmux):
    if not has_tmux:
        keep_only_git(world)

    refusal = world.inv("loop", "--task", "Do the work", "--creator", "mine", code=1).stderr

    assert "Session 'mine' is not running" in refusal and "mam.profiles" in refusal
