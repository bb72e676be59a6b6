"""One run at a time for each working tree and each session."""

import shutil

import pytest

WORKS_ON = [[["gate", "go"], ["write", "work.txt", "built\n"], ["reply", "Built it."]]]


@pytest.fixture
def holder(world):
    """A loop that waits for its creator."""
    creator = world.agent("creator", build=WORKS_ON)
    world.agent("reviewer")
    loop = world.start_loop()
    creator.wait_for("gate")
    return loop, creator, world.runs[0].name


def test_whoever_comes_second_is_told_who_holds_it(world, holder):
    loop, creator, run = holder
    other = world.agent("other", "creator")
    for args, what in [
        (("loop", "--creator", "creator", "--task", "More"), "Session 'creator' is in use by run"),
        (("loop", "--creator", "other", "--task", "More"), "The working tree"),
        (("mam.restore", "--to", "start"), "The working tree"),
        (("mam.resume",), "still live"),
    ]:
        refusal = world.inv(*args, code=1).stderr
        assert what in refusal and run in refusal
    assert (len(creator.lines), other.lines, len(world.runs)) == (1, [], 1)
    world.open_gate("go")
    loop.finish()


def test_a_session_is_held_against_other_projects_and_other_sessions_are_free(world, holder):
    elsewhere = world.folder / "elsewhere"
    world.git("clone", "-q", ".", elsewhere)
    world.agent("other", "creator", cwd=elsewhere)
    shutil.copytree(world.repo / ".mam", elsewhere / ".mam", ignore=shutil.ignore_patterns("runs"))
    loop = ("loop", "--creator", "other", "--task", "More")
    settings = {"cwd": elsewhere, "env": {"TMPDIR": str(world.home)}}
    refusal = world.inv(*loop, "--reviewer", "reviewer", code=1, **settings).stderr
    assert f"Session 'reviewer' is in use by run {holder[2]} in {world.repo}" in refusal
    world.inv(*loop, **settings)


def test_git_clean_breaks_no_lock(world, holder):
    world.git("clean", "-fdxq")
    world.wait_for_event("noted")
    assert holder[2] in world.loop(code=1).stderr


def test_a_dead_run_holds_nothing(world, holder):
    loop, creator, run = holder
    loop.stop()
    world.open_gate("go")
    creator.wait_for("done")
    assert world.loop().result["run"] != run
