"""A request holds what its turn needs, and nothing that is false."""

import re
from pathlib import Path

from tests.harness.world import PASS, failing


def building(command, reply="Done."):
    return [[["sh", command], ["reply", reply]]]


def test_source_comes_first_and_generated_files_get_a_line_each(world):
    world.write(".gitattributes", "api/** linguist-generated\nmine.lock -linguist-generated\n")
    world.commit()
    command = (
        "seq 40000 > Cargo.lock; mkdir api; echo made > 'api/한 글.ts'; echo own > mine.lock; "
        "echo real > zebra.py; echo 'zebra.py linguist-generated' >> .gitattributes"
    )
    world.headless_agent("creator", build=building(command))
    reviewer = world.headless_agent("reviewer")
    world.loop("--in-place")
    [request] = reviewer.requests("review")
    assert len(request.encode()) < 20_000
    assert "+made" not in request
    assert request.index("+own") < request.index("+real") < request.index("한 글.ts (generated")
    where = re.search(
        r"Cargo.lock \(generated; 40,000 added.*\): lines (\d+) to (\d+) of (.*)", request
    )
    lines = Path(where[3]).read_text().split("\n")[int(where[1]) - 1 : int(where[2])]
    assert (lines[0], lines[-1]) == ("diff --git a/Cargo.lock b/Cargo.lock", "+40000")


def test_reviewers_get_the_change_then_the_account_of_every_round(world):
    first = building("echo 1 > a.py", "I chose a heap.\n\n[COMMIT] Use a heap")
    world.headless_agent("creator", build=first, fix=building("touch ready", "I only reran it."))
    reviewer = world.headless_agent("reviewer")
    world.loop("--check", "test -e ready")
    [request] = reviewer.requests("review")
    order = [request.index(text) for text in ("+1", "I chose a heap.", "I only reran it.")]
    assert order == sorted(order)
    assert "Use a heap" not in request
    assert "REPLAN" not in request


def test_replan_and_a_fix_are_offered_only_while_a_round_is_left(world):
    world.headless_agent("planner")
    creator = world.headless_agent("creator")
    reviewer = world.headless_agent("reviewer", review=[failing("one"), failing("two")])
    world.loop("--planner", "planner", "--max-loop", 2, code=2)
    assert ["REPLAN" in request for request in reviewer.requests("review")] == [True, False]
    assert ["to fix in the next" in text for text in creator.requests("rebut")] == [True, False]


def test_the_review_of_a_branch_shows_its_commit_messages(world):
    world.git("switch", "-qc", "topic")
    for name in ("first", "second"):
        world.write(name, "x\n")
        world.commit(f"Add the {name}\n\nBecause of {name}.")
    reviewer = world.headless_agent("reviewer", review=[failing("No third"), PASS])
    world.inv("mam.review", "--reviewer", "reviewer", "--base", "main", code=2)
    shown = re.findall(r"```text\n(Add the .*|Commit)\n", reviewer.requests("review")[0])
    assert shown == ["Add the first", "Add the second"]
    world.write("third", "x\n")
    world.commit("Add the third")
    world.resume("--max-loop", 2)
    assert "Add the third" in reviewer.requests("review")[1]


def test_a_run_that_has_a_planner_but_no_plan_is_offered_no_replan(world):
    world.headless_agent("creator")
    reviewer = world.headless_agent("reviewer")
    world.inv("mam.build", "--creator", "creator", "--task", "Work")
    world.resume("--reviewer", "reviewer", "--planner", "creator")
    assert "REPLAN" not in reviewer.requests("review")[0]
