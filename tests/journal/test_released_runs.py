"""Unfinished work that the first release stored. Never edit or regenerate it: users have such runs.

Each folder of `released/` holds a repo's git objects and refs, its uncommitted files, and its
`.mam/runs`. Only the repo's path was changed.
"""

import hashlib
import shutil
from pathlib import Path

import pytest

SAMPLES = Path(__file__).parent / "released"


def unpack(world, name):
    sample = SAMPLES / name
    pack = (sample / "objects.pack").read_bytes()
    world.inv("unpack-objects", "-q", program="git", stdin=pack)
    for line in (sample / "refs.txt").read_text().splitlines():
        world.git("update-ref", *reversed(line.split()))
    world.git("reset", "-q", "--hard")
    for path in sample.glob("uncommitted/*"):
        shutil.copy(path, world.repo)
    shutil.copytree(sample / "runs", world.repo / ".mam/runs")
    world.write(".mam/.gitignore", "*\n")
    for request in world.repo.glob(".mam/runs/*/*/request.md"):
        request.write_text(request.read_text().replace("/home/me/project", str(world.repo)))
    return world.runs[-1]


@pytest.mark.parametrize(
    ("name", "status"), [("killed", "crashed"), ("paused", "paused"), ("queue", "rejected")]
)
def test_it_can_be_looked_at(world, name, status):
    run = unpack(world, name)
    assert world.inv("mam.status", "--json").result["status"] == status
    assert world.inv("mam.runs", "--json").result[0]["run"] == run.name
    assert status in world.inv("mam.report", "--format", "md").stdout.lower()


def test_a_run_killed_mid_turn_resumes_as_it_ran_and_not_with_todays_config(world):
    run = unpack(world, "killed")
    creator, reviewer = world.agent("creator"), world.agent("reviewer")
    world.configure(protect=["work.txt"], land=True, prove=True, max_tokens=1, check=["false"])
    result = world.resume().result
    assert (result["run"], result["outcome"], result["rounds"]) == (run.name, "approved", 2)
    assert (creator.kinds, reviewer.kinds) == (["fix"], ["review"])
    assert "It is never fixed." in creator.requests("fix")[0]
    assert world.read("work.txt") == "built\nfixed\n"


def test_a_reply_that_came_after_the_kill_is_taken(world):
    run = unpack(world, "killed")
    turn = world.events("turn_opened")[-1]
    world.write("work.txt", "fixed late\n")
    (run / turn["folder"] / "reply.md").write_text(f"Fixed it.\n[END {turn['turn']}]\n")
    creator, reviewer = world.agent("creator"), world.agent("reviewer")
    assert world.resume().result["outcome"] == "approved"
    assert creator.kinds == []
    assert "fixed late" in reviewer.requests("review")[0]


def test_a_paused_run_builds_from_the_plan_as_the_user_edited_it(world):
    run = unpack(world, "paused")
    (run / "plan.md").write_text("1. Do it my way.\n")
    planner, creator, _ = (world.agent(name) for name in ("planner", "creator", "reviewer"))
    assert world.resume().result["outcome"] == "approved"
    assert (planner.kinds, creator.kinds) == ([], ["build"])
    assert "Do it my way." in creator.requests("build")[0]


def test_a_half_done_queue_goes_on_with_the_run_of_its_open_item(world):
    run = unpack(world, "queue")
    # The pointer's name is made from the checklist's path, the item's twin number and its text.
    key = hashlib.sha256(f"{world.repo / 'TODO.md'} 0 Write two".encode()).hexdigest()
    (pointer,) = run.parent.glob("queue-*")
    pointer.rename(run.parent / f"queue-{key[:16]}")
    creator = world.agent(
        "creator",
        fix=[[["write", "two.txt", "2\n"], ["reply", "Used a digit."]]],
        build=[[["write", "three.txt", "3\n"], ["reply", "Wrote three."]]],
    )
    world.agent("reviewer")
    team = ("--creator", "creator", "--reviewer", "reviewer", "--max-loop", 1, "--commit")
    results = world.inv("mam.queue", "TODO.md", *team, "--json").result
    assert [each["outcome"] for each in results] == ["approved", "approved"]
    assert (results[0]["run"], creator.kinds) == (run.name, ["fix", "build"])
    assert "Use a digit." in creator.requests("fix")[0]
    assert world.read("TODO.md").count("[x]") == 3
    assert world.git("show", "HEAD~:two.txt") == "2"
