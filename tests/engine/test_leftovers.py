"""What an earlier run left unapproved is reviewed with the next run's change."""

import signal

import pytest

from tests.engine.busy_checkout import does, follow_advice, in_place
from tests.harness.world import PASS, failing

NOTHING = "I changed nothing."
PLACES = pytest.mark.parametrize("place", [["--in-place"], []], ids=["folder", "checkout"])


def rejected(world, command="echo bug >> app.py; echo bug > new.py", place=("--in-place",)):
    """The reviewer, which passes the next run."""
    world.headless_agent("creator", build=[*does(command), NOTHING])
    reviewer = world.headless_agent("reviewer", review=[failing("It has a bug."), PASS])
    world.loop(*place, "--max-loop", 1, "--max-rebut", 0, code=2)
    return reviewer


@PLACES
def test_they_join_with_their_findings_until_they_are_approved(world, place):
    world.write("before.txt", "the user's\n")
    reviewer = rejected(world)
    world.write("after.txt", "the user's\n")
    assert "unapproved changes are still" in world.inv("mam.runs", "--prune", "--keep=0").stderr
    done = world.loop(*place)
    assert "F1 withdrawn" in done.stderr  # the user's new file has not fixed it
    assert done.result["files"] == ["app.py", "new.py"]
    assert "left unapproved changes in app.py, new.py" in done.result["warnings"][0]
    request = reviewer.requests("review")[1]
    assert "+bug" in request and "It has a bug." in request and "+the user's" not in request
    result = world.loop(*place).result
    assert (result["files"], result["warnings"]) == ([], [])


@PLACES
def test_they_are_committed_unless_the_user_has_touched_them(world, place):
    reviewer = rejected(world)
    world.write("new.py", "bug  # noqa\n")
    result = world.loop(*place, "--commit", code=4).result
    assert (result["outcome"], result["commit"]) == ("uncommitted", None)
    assert "+bug  # noqa" in reviewer.requests("review")[1]
    world.sh("sh", "-c", "git checkout -q .; rm new.py")
    rejected(world)
    world.loop(*place, "--commit")
    assert world.git("status", "--porcelain") == ""


@PLACES
def test_a_rejected_change_cannot_configure_its_own_rerun(world, place):
    world.configure(check=["! grep -q bug app.py"])
    world.commit()
    rejected(world, "echo bug >> app.py; echo 'mam: {check: [\"true\"]}' > invoke.yaml")
    refusal = world.loop(*place, "--commit", code=1).stderr
    assert "unapproved changes in invoke.yaml" in refusal and len(world.runs) == 1
    from_commit = ("loop", "--creator", "own", "--task", "Do", "--land")
    world.headless_agent("own")
    assert "unapproved changes in invoke.yaml" in world.inv(*from_commit, code=1).stderr
    follow_advice(world, [refusal])
    world.loop(*place, "--commit", "--max-loop", 1, code=2)
    assert "bug" not in world.git("show", "HEAD:app.py")


def test_a_round_that_is_restored_from_a_checkout_joins_too(world):
    reviewer = rejected(world, place=())
    world.git("clean", "-qfdx")
    world.write("mine.txt", "the user's\n")
    world.inv("mam.restore", "--to", 1)
    assert world.loop("--commit").result["files"] == ["app.py", "new.py"]
    assert "+bug" in reviewer.requests("review")[1]
    assert world.git("status", "--porcelain") == "?? mine.txt"


def test_a_review_that_passes_ends_them(world):
    rejected(world)
    world.inv("mam.review", "--reviewer", "reviewer")
    assert world.loop().result["warnings"] == []


def test_what_the_creator_committed_joins(world):
    reviewer = rejected(world, "echo bug >> app.py; git commit -qam Oops")
    assert in_place(world).result["files"] == ["app.py"]
    assert "+bug" in reviewer.requests("review")[1]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_what_an_agent_wrote_after_its_loop_stopped_is_reviewed_and_not_committed(world, number):
    world.write(".gitignore", ".env\n")
    world.commit()
    world.write(".env", "TOKEN=hunter2\n")
    late = [["gate", "go"], ["sh", "echo bug > late.py; : > .gitignore"], ["reply", "Done."]]
    creator = world.agent("creator", build=[late, NOTHING])
    world.headless_agent("reviewer")
    loop = world.start_loop()
    creator.wait_for("gate")
    loop.stop(number)
    world.open_gate("go")
    creator.wait_for("done")
    result = world.loop("--commit", code=4).result
    assert (result["outcome"], result["files"]) == ("uncommitted", [".gitignore", "late.py"])


@pytest.mark.parametrize(
    ("away", "back"),
    [("git stash -u", "git stash pop"), ("git checkout .; rm new.py", "inv mam.restore")],
)
def test_work_that_is_away_cannot_be_accepted_until_it_is_back(world, away, back):
    rejected(world)
    world.sh("sh", "-c", away)
    before = world.events()
    remedy = world.resume("--dismiss", "F1", code=1).stderr.split("`")[1]
    assert remedy.startswith(back) and world.events() == before
    world.sh("sh", "-c", remedy)
    assert world.resume("--dismiss", "F1").result["files"] == ["app.py", "new.py"]


@pytest.mark.parametrize("file", ["conf/linked.yaml", "given.yaml", "tasks/checks.py"])
def test_nor_can_it_configure_its_rerun_from_another_file(world, file):
    (world.repo / "tasks.py").unlink()
    world.write("tasks/__init__.py", "from mam_invoke import ns\n")
    world.write("tasks/checks.py", "")
    for name in ("conf/linked.yaml", "given.yaml"):
        world.write(name, "mam: {max_loop: 1}\n")
    (world.repo / "invoke.yaml").symlink_to("conf/linked.yaml")
    world.commit()
    rejected(world, f"echo '# weaker' >> {file}")
    again = world.inv("-f", "given.yaml", "loop", "--creator", "creator", "--task", "Do", code=1)
    assert f"unapproved changes in {file}" in again.stderr
