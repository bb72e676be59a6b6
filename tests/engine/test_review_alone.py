"""`mam.review` of work that exists, and `--plan-file`."""

import pytest

from tests.harness.world import PASS, failing

pytestmark = pytest.mark.headless

REVIEW = ("mam.review", "--reviewer", "reviewer", "--json")


def test_uncommitted_changes_are_judged_with_no_creator(world):
    world.configure(creator="ghost", planner="ghost", commit=True, branch="topic")
    world.commit()
    reviewer = world.agent("reviewer", review=[failing("Typo."), PASS])
    assert "nothing to review" in world.inv(*REVIEW, code=1).stderr
    world.write("new.py", "prnt()\n")
    result = world.inv(*REVIEW, code=2).result
    assert (result["creator"], result["rounds"], len(result["findings"])) == (None, 1, 1)
    assert "+prnt()" in reviewer.requests("review")[0]
    world.write("new.py", "print()\n")
    result = world.resume().result
    assert (result["rounds"], result["commit"], world.git("branch")) == (2, None, "* main")


def test_a_branch_is_judged_from_where_it_forked(world):
    reviewer = world.agent("reviewer")
    world.git("branch", "topic")
    world.write("later.py", "on main\n")
    world.commit()
    world.git("switch", "-q", "topic")
    world.write("mine.py", "on topic\n")
    world.commit()
    assert "names no commit" in world.inv(*REVIEW, "--base", "mian", code=1).stderr
    done = world.inv(*REVIEW, "--base", "main")
    assert done.result["files"] == ["mine.py"]
    assert done.result["tree"] == world.git("rev-parse", "HEAD^{tree}")
    assert "+on topic" in reviewer.requests("review")[0]
    world.write("mine.py", "dirty\n")
    assert "a push would not send" in world.inv(*REVIEW, "--base", "main").stderr


def test_a_failed_check_rejects_with_no_review(world):
    reviewer = world.agent("reviewer")
    world.write("new.py", "x\n")
    done = world.inv(*REVIEW, "--check", "pytset -q", code=2)
    assert "exited with 127" in done.result["reason"]
    assert "pytset: command not found" in done.stderr
    assert "fix the work, then: inv mam.resume" in done.stderr
    assert reviewer.lines == []


def test_a_plan_file_takes_the_planners_place(world):
    planner, creator = world.agent("planner"), world.agent("creator")
    world.configure(planner="planner")
    world.write("plan.md", "1. 내 계획\r\n".encode("utf-8-sig"))
    world.loop("--plan-file", "plan.md")
    assert (planner.kinds, creator.kinds) == ([], ["build", "review"])
    assert "```text\n1. 내 계획\n```" in creator.requests("build")[0]
