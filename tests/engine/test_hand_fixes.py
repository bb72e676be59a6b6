"""What the user does with git or `mam.restore` between a run's end and its resume."""

import pytest

from tests.engine.busy_checkout import APP, does, user
from tests.harness.world import PASS, failing

pytestmark = pytest.mark.headless

BOTH = ["app.py", "junk.txt"]


@pytest.fixture
def creator(world):
    """Its run is rejected, with a change in two files."""
    world.write("app.py", APP)
    world.commit()
    build = does("echo BAD >> app.py; echo junk > junk.txt")
    agent = world.headless_agent("creator", build=build, fix=does("true"))
    world.headless_agent("reviewer", review=[failing("It is bad."), PASS])
    world.loop("--commit", "--max-loop", 1, code=2)
    return agent


def test_a_restored_line_that_the_user_corrects_is_no_conflict(world, creator):
    world.inv("mam.restore", "--to", 1)
    world.write("app.py", world.read("app.py").replace("BAD", "FINE"))
    result = world.resume("--max-loop", 2).result
    assert (result["files"], result["warnings"]) == (BOTH, [])
    assert world.git("show", "HEAD:app.py").endswith("line 8\nFINE")
    assert not any("conflict" in request for request in creator.requests("fix"))


def test_a_restored_file_that_the_user_deletes_leaves_the_change(world, creator):
    for path in BOTH:
        world.inv("mam.restore", "--to", 1, "--path", path)
    user(world, "rm junk.txt")
    result = world.resume("--dismiss", "F1").result
    assert result["files"] == ["app.py"] and "junk.txt" in result["warnings"][0]
    assert user(world, "git status -s; git ls-files junk.txt") == ""


@pytest.mark.parametrize("undo", ["inv mam.restore --to undo-1", "git stash -qu"])
def test_a_restore_that_is_undone_takes_nothing_from_the_change(world, creator, undo):
    world.write("app.py", world.read("app.py").replace("line 0", "mine"))
    world.write("notes.txt", "mine")
    world.inv("mam.restore", "--to", 1)
    world.inv(*undo.split()[1:]) if undo.startswith("inv") else user(world, undo)
    world.write("later.txt", "mine")
    assert world.resume("--max-loop", 2, "--no-commit").result["files"] == BOTH
    assert world.read("app.py").endswith("BAD\n")


def test_a_second_build_on_the_same_line_is_reviewed_as_it_was_built(world):
    builds = does("echo one >> app.py") + does("echo two >> app.py")
    creator = world.headless_agent("creator", build=builds, fix=does("true"))
    world.headless_agent("reviewer")
    team = ("--creator", "creator", "--reviewer", "reviewer", "--task", "Add", "--json")
    first, second = (world.inv("mam.build", *team).result["run"] for _ in builds)
    world.inv("mam.review", "--run", first)
    result = world.inv("mam.review", "--run", second, "--json", code=4).result
    assert (result["outcome"], result["warnings"]) == ("unlanded", [])
    world.resume("--max-loop", 1, code=2)
    assert "conflict in app.py" in creator.requests("fix")[0]
    assert "is not resolved" in world.inv("mam.restore", "--to", 2, code=1).stderr
    assert world.read("app.py").endswith("one\n")


@pytest.mark.parametrize("place", [[], ["--in-place"]])
def test_a_review_that_is_resumed_after_a_rebase_leaves_the_base_out(world, place):
    world.headless_agent("reviewer", review=[failing("Typo."), PASS])
    user(world, "git switch -qc topic; echo typo > mine.py; git add .; git commit -qm Mine")
    world.inv("mam.review", "--reviewer", "reviewer", "--base", "main", *place, code=2)
    user(world, "git switch -q main; touch theirs.py; git add theirs.py; git commit -qm Theirs")
    user(world, "git rebase -q main topic; echo fixed > mine.py; git commit -qam Fix")
    result = world.resume().result
    assert (result["files"], result["warnings"]) == (["mine.py"], [])


@pytest.mark.parametrize(
    ("undo", "remedy"),
    [("git reset -q --hard HEAD~1", "mam.land"), ("git revert --no-edit HEAD", "mam.diff")],
)
def test_a_landing_that_the_user_has_undone_is_not_reported(world, undo, remedy):
    world.headless_agent("creator", build=does("echo built > work.txt"))
    world.headless_agent("reviewer")
    world.loop("--land")
    user(world, "echo later >> work.txt; git commit -qam Later")
    assert world.resume().result["landed"]
    user(world, f"git reset -q --hard HEAD~1; {undo}")
    assert f": inv {remedy} --run" in world.resume(code=1).stderr


def test_a_bare_land_does_not_choose_between_a_waiting_run_and_one_landed_elsewhere(world):
    world.headless_agent("creator", build=does("touch one") + does("touch two"))
    world.headless_agent("reviewer")
    waiting = world.loop("--worktree").result["run"]
    world.git("switch", "-qc", "topic")
    world.loop("--land")
    world.git("switch", "-q", "main")
    assert f"run {waiting} has not landed" in world.inv("mam.land", code=1).stderr
    assert world.git("ls-files", "one", "two") == ""
