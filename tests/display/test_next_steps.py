"""Every ending says what stands in the way, and its `Next:` line, run as it is shown, gets on."""

import json
import re
import shlex
import signal

import pytest

from mam_invoke.display.status import status_lines
from mam_invoke.journal.following import sight
from mam_invoke.journal.store import Store
from tests.harness.world import PASS, failing

pytestmark = pytest.mark.headless

TEAM = ("--creator", "creator", "--reviewer", "reviewer", "--task", "Do the work")
NOTHING = [["reply", "I changed nothing."]]


def follow(world, ended, label="Next", code=0):
    """Run the line's command, which the run's status has to show too."""
    command = re.search(rf"^  {label}: (?:.*: )?(inv .*)$", ended.output, re.MULTILINE)[1]
    shown = status_lines(sight(Store(world.repo / ".mam").latest()))
    assert any(each.plain.endswith(command.replace("inv mam.", "mam ")) for each in shown)
    return world.inv(*shlex.split(command)[1:], code=code)


def costing(tokens, reply="Done."):
    usage = json.dumps({"input_tokens": tokens, "output_tokens": 0})
    write = f"echo x >> work.txt; echo '{usage}' > $(dirname $REPLY_FILE)/usage.json"
    return [["sh", write], ["reply", reply]]


def test_planned_then_built_then_approved_then_the_report(world):
    for name in ("planner", "creator", "reviewer"):
        world.agent(name)
    built = follow(world, world.inv("mam.plan", "--planner", "planner", *TEAM))
    assert "Before approval: no verdict on these files from reviewer" in built.stdout
    approved = follow(world, built)
    assert "APPROVED" in approved.stdout
    assert follow(world, approved).stdout.endswith("report.html\n")


def test_a_plan_with_no_creator_asks_for_one(world):
    world.agent("planner", "planner")
    world.agent("NAME", "creator")
    assert "BUILT" in follow(world, world.inv("mam.plan", "--task", "x")).stdout


def test_paused_for_the_plan(world):
    world.agent("creator")
    plan = world.write("../plan.md", "1. Do it.")
    assert (
        "APPROVED"
        in follow(world, world.loop("--plan-file", plan, "--approve-plan", code=4)).stdout
    )


def test_paused_for_tokens(world):
    world.agent("creator", build=[costing(5000)])
    paused = world.loop("--max-tokens", "1k", code=4)
    assert "Before approval: no verdict on these files" in paused.stderr
    assert "APPROVED" in follow(world, paused).stdout


def test_blocked(world):
    creator = world.agent(
        "creator", build=["[BLOCKED] Which port?\nIt is not in the repo.", costing(1)]
    )
    blocked = world.loop(code=4)
    assert "creator asks:\n    | Which port?\n    | It is not in the repo.\n" in blocked.stderr
    assert "APPROVED" in follow(world, blocked).stdout
    assert "YOUR ANSWER" in creator.requests("build")[1]


def test_rejected(world):
    world.agent("creator")
    world.agent("reviewer", review=[failing("one"), PASS])
    rejected = world.loop("--max-loop", 1, code=2)
    assert "Or: to overrule: inv mam.resume" in rejected.stderr
    assert "APPROVED" in follow(world, rejected).stdout


def test_stalled_on_a_finding(world):
    creator = world.agent("creator", fix=[NOTHING])
    world.agent(
        "reviewer", review=[failing("Rename it."), "[FINDING F1] Still.\n\n[VERDICT: FAIL]"]
    )
    stalled = follow(world, world.loop(code=2), code=2)
    assert "WHAT TO DO" in creator.requests("fix")[-1]
    assert "STALLED" in stalled.stdout and "Before approval: 1 finding still open" in stalled.stdout
    approved = follow(world, stalled, "Or").stdout
    assert "APPROVED" in approved and "Dismissed by you: F1 reviewer: Rename it." in approved


def test_stalled_on_a_check(world):
    creator = world.agent("creator", fix=[NOTHING])
    stalled = world.loop("--check", f"test -e {world.folder}/service", "--max-loop", 2, code=2)
    assert "Next: fix what makes the check fail" in stalled.stderr
    world.write("../service", "")
    assert "APPROVED" in follow(world, stalled).stdout
    assert creator.kinds == ["build", "fix", "review"]


def test_a_rejected_review_alone(world):
    world.agent("reviewer", review=[failing("one"), PASS])
    world.write("app.py", "wrong\n")
    rejected = world.inv("mam.review", "--reviewer", "reviewer", code=2)
    world.write("app.py", "right\n")
    assert "APPROVED" in follow(world, rejected).stdout


def test_failed(world):
    world.agent("creator", "creator", build=[[["die"]]])
    failed = world.loop(code=3)
    assert "Before approval: the creator has not finished its work" in failed.stderr
    world.agent("creator", "creator")
    assert "APPROVED" in follow(world, failed).stdout


def test_interrupted_and_then_crashed(world):
    creator = world.agent("creator", build=[[["gate", "go"], *costing(1)]])
    loop = world.start_loop()
    creator.wait_for("gate")
    assert "Next: inv mam.resume" in loop.stop(signal.SIGTERM, 143).stderr
    resumed = world.start("mam.resume")
    world.wait_for_event("resumed")
    resumed.stop()
    world.open_gate("go")
    assert "APPROVED" in follow(world, world.inv("mam.status")).stdout


def test_uncommitted(world):
    world.agent("creator")
    world.git("config", "commit.gpgsign", "true")
    world.git("config", "gpg.program", "false")
    uncommitted = world.loop("--commit", code=4)
    world.git("config", "commit.gpgsign", "false")
    assert "Commit: " in follow(world, uncommitted).stdout


def test_a_rejected_commit(world):
    world.headless_agent("reviewer", review=[failing("Rename it.")])
    world.write("app.py", "wrong\n")
    world.commit()
    rejected = world.inv("mam.review", "--reviewer", "reviewer", "--head", "HEAD", code=2)
    assert "Rename it." in follow(world, rejected).stdout
    assert "APPROVED" in follow(world, rejected, "Or: to overrule").stdout


def test_approved_on_a_branch_then_unlanded_then_landed(world):
    world.headless_agent("creator")
    approved = world.loop("--worktree")
    branch = approved.result["branch"]
    assert f"  branch: {branch}\n" in approved.stderr
    assert f"  Branch: {branch}\n" in approved.stderr
    world.write("work.txt", "in the way\n")
    unlanded = follow(world, approved, code=4)
    assert "UNLANDED" in unlanded.stderr
    (world.repo / "work.txt").unlink()
    landed = follow(world, unlanded).stdout
    assert f"landed on main as {world.git('rev-parse', 'HEAD')[:12]}" in landed
    assert "Next: inv mam.report" in landed
