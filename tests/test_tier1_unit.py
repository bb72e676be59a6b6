"""The role flags: creator and its alias, and the planner."""

import pytest
from invoke import Config, Context, Exit

from mam_invoke.tasks.phases import normalize

pytestmark = pytest.mark.fresh_python


@pytest.fixture
def settle(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda **flags: normalize(Context(Config(lazy=True)), task="work", **flags).options


def test_creator_alone(settle):
    options = settle(creator="sess-A")
    assert (options.creator, options.plan, options.reviewer) == ("sess-A", False, ())


def test_target_agent_is_a_silent_alias(settle):
    options = settle(target_agent="sess-A")
    assert (options.creator, options.warnings) == ("sess-A", ())


def test_creator_and_target_agent_may_agree_but_not_conflict(settle):
    assert settle(creator="sess-A", target_agent="sess-A").creator == "sess-A"
    with pytest.raises(Exit) as refusal:
        settle(creator="sess-A", target_agent="sess-B")
    assert refusal.value.code == 1
    assert refusal.value.message == (
        "ERROR: Conflicting creator sessions specified via --creator and --target-agent: "
        "'sess-A' vs 'sess-B'"
    )


def test_planner_implies_plan(settle):
    options = settle(creator="sess-A", planner="my-planner")
    assert (options.plan, options.planner) == (True, "my-planner")


def test_planner_beats_discovery(world):
    first, second = world.agent("first", "planner"), world.agent("second", "planner")
    world.agent("creator")
    assert world.loop("--plan", "--planner", "second").result["planner"] == "second"
    assert (first.kinds, second.kinds) == ([], ["plan"])
    assert world.loop("--plan").result["planner"] == "first"
