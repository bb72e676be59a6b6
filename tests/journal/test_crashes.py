"""A loop that is killed at every event of its journal comes to the same result."""

from pathlib import Path

import pytest

from tests.harness import waiting
from tests.harness.world import PASS, World, failing

TEAM = "--planner planner --creator creator --reviewer one,two"
FLAGS = f"--task Work {TEAM} --commit --check 'grep -q fixed work.txt'"
_UP_TO_THE_SCHEDULER = ("turn_waiting", "turn_working", "turn_activity")
_DIFFER_EACH_TIME = ("run", "run_dir", "commit")


def full_run(world, headless, moment):
    """A discussed plan, a failed check, a rejection with a new plan, and a rebuttal that wins."""
    world.write("tasks.py", Path(__file__).with_name("crashing_tasks.py").read_text())

    def agent(name, role, known=False, **script):
        if headless:
            return world.headless_agent(name, **script)
        return world.agent(name, role, known, **script)

    agents = [
        agent("planner", "planner"),
        agent(
            "creator", "creator", critique=["No."], rebut=["[ACCEPT]", "[REBUT F2] It is right."]
        ),
        agent("one", "reviewer", known=True, review=["Rethink.\n[VERDICT: REPLAN]", PASS]),
        agent("two", "reviewer", review=[PASS, failing("Wrong.")]),
    ]
    world.commit()
    world.write("notes.txt", "mine\n")
    result = world.inv("crash", moment, f"--args={FLAGS}").result
    world.inv("mam.runs", "--prune")  # a kill before the first event leaves a checkout of no run
    places = (world.folder / "met").read_text().splitlines()
    outcome = {
        **{name: value for name, value in result.items() if name not in _DIFFER_EACH_TIME},
        "turns": [(agent.kinds, len(agent.lines)) for agent in agents],
        "work": world.read("work.txt"),
        "commits": world.git("log", "--format=%s %T"),
        "status": world.git("status", "--porcelain"),
        "checkouts": world.checkouts,
    }
    return outcome, {place for place in places if not place.startswith(_UP_TO_THE_SCHEDULER)}


@pytest.fixture(scope="module", params=[False, True], ids=["in the folder", "in a checkout"])
def headless(request):
    return request.param


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory, headless):
    world = World(tmp_path_factory.mktemp("undisturbed"))
    try:
        outcome, places = full_run(world, headless, "never")
        events = [e for e in world.events() if e["event"] not in _UP_TO_THE_SCHEDULER]
        assert len(places) == len(events), "some events cannot be told apart"
    finally:
        world.close()
    assert (outcome["outcome"], outcome["rounds"]) == ("approved", 3)
    return outcome, places


@pytest.mark.parametrize("moment", ["during", "after"])
def test_killed_at_every_event(world, headless, undisturbed, moment, monkeypatch):
    monkeypatch.setattr(waiting, "PATIENCE", 600)  # this one command is some seventy loops
    outcome, killed_at = full_run(world, headless, moment)
    assert outcome == undisturbed[0]
    assert killed_at > undisturbed[1]
    assert len(world.events("resumed")) >= len(undisturbed[1]) - 1
