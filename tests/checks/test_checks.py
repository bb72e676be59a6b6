"""The loop runs the project's checks itself, and nothing of them outlives it."""

import signal

import pytest

from mam_invoke.checks.command import CommandGate
from mam_invoke.checks.gate import Candidate
from mam_invoke.git.checkout import Checkout
from tests.harness.survivors import is_running
from tests.harness.waiting import until

pytestmark = pytest.mark.headless

TASKS = """
from invoke import Collection, Exit, task
import mam_invoke

@task
def verify(c, word="built"):
    if word not in open("work.txt").read():
        raise Exit(f"work.txt lacks {word}")

ns = mam_invoke.mount(Collection(Collection("qa", verify)))
"""
# A grandchild that only SIGKILL ends.
STUBBORN = "(trap '' TERM; sleep 600 & echo $! > ~/../pid.new; mv ~/../pid.new ~/../pid; wait) &"


def stubborn_pid(world):
    until((world.folder / "pid").exists)
    return int((world.folder / "pid").read_text())


def run(check, folder):
    candidate = Candidate(Checkout(folder, None), None, None, None)
    return CommandGate(check, check, 60, 0).run(candidate, folder / "log")


def test_a_failed_check_goes_to_the_creator_and_spares_the_reviewers(world):
    creator, reviewer = world.agent("creator"), world.agent("reviewer")
    noisy = "seq 5000; echo 'AssertionError: not fixed' >&2; seq 5001 9000; grep -q fixed work.txt"
    result = world.loop("--check", noisy, "--check", f"echo ran >> {world.folder}/second").result
    assert (result["rounds"], creator.kinds) == (2, ["build", "fix"])
    (fix,), (review,) = creator.requests("fix"), reviewer.requests("review")
    assert "\nAssertionError: not fixed\n" in fix and "\n9000\n" in fix and "\n4000\n" not in fix
    log = world.runs[0] / "round-1-check-1.log"
    assert f"/{log.name}" in fix and len(log.read_text().splitlines()) == 9001
    assert f"Checks that passed on these files\n\n- {noisy}\n- echo ran" in review
    assert (world.folder / "second").read_text() == "ran\n"


def test_a_check_that_never_passes_never_approves(world):
    world.agent("creator")
    reviewer = world.agent("reviewer")
    result = world.loop("--check", "no-such-tool", "--max-loop", 2, code=2).result
    assert (result["outcome"], result["tree"], reviewer.kinds) == ("rejected", None, [])
    assert "exited with 127" in result["reason"]


def test_a_check_that_is_killed_fails(tmp_path):
    assert run("kill -9 $$", tmp_path)[:2] == (False, "was killed by signal 9")


def test_a_check_runs_at_the_root_and_is_told_that_nobody_watches(world):
    world.agent("creator")
    below = world.write("src/x", "").parent
    check = 'test -f app.py && ! read line && test "$CI" = true'
    world.loop("--check", check, cwd=below, stdin=b"for the user\n")
    assert [event["passed"] for event in world.events("check_finished")] == [True]


@pytest.mark.parametrize("given", ["", "0"])
def test_the_users_own_value_of_ci_stays(tmp_path, monkeypatch, given):
    monkeypatch.setenv("CI", given)
    assert run(f'test "${{CI-unset}}" = "{given}"', tmp_path).passed


def test_a_failing_stage_of_a_pipeline_is_never_committed(world):
    creator = world.headless_agent("creator")
    world.loop("--commit", "--check", "grep fixed app.py | tail -20", "--max-loop", 2, code=2)
    assert "stage 1 of 2 of the pipeline in line 1 exited with 1" in creator.requests("fix")[0]
    assert world.git("rev-list", "--count", "HEAD") == "1"


def test_a_task_of_the_project_as_a_check(world):
    world.write("tasks.py", TASKS)
    world.configure(check=["task:qa.verify --word fixed"])
    creator = world.agent("creator")
    assert world.loop().result["rounds"] == 2
    assert "work.txt lacks fixed" in creator.requests("fix")[0]
    assert "inv qa.verify --word fixed" in creator.requests("review")[0]


@pytest.mark.parametrize(
    ("check", "advice"), [("task:qa.verfy", "Did you mean 'qa.verify'?"), ("task:", "task:NAME")]
)
def test_a_check_that_names_no_task_is_refused_before_the_first_turn(world, check, advice):
    world.write("tasks.py", TASKS)
    creator = world.agent("creator")
    assert advice in world.loop("--check", check, code=1).stderr
    assert (creator.lines, world.runs) == ([], [])


def test_what_is_reviewed_is_the_tree_after_a_formatter(world):
    world.agent("creator")
    reviewer = world.agent("reviewer")
    result = world.loop("--check", "echo formatted > work.txt").result
    assert "+formatted" in reviewer.requests("review")[0]
    assert (result["files"], world.read("work.txt")) == (["work.txt"], "formatted\n")


def test_a_check_may_outlast_the_time_for_a_turn(world):
    """The tests are the loop's to wait for, and no agent's."""
    creator = world.agent("creator")
    world.inv("mam.build", "--creator", "creator", "--task", "Work")
    slow = "sleep 0.3; echo 'FAILED at last'; false"
    flags = ("--check", slow, "--turn-timeout", "0.1")
    world.inv("mam.review", "--run", world.runs[0].name, *flags, code=2)
    world.resume("--turn-timeout", "60", "--max-loop", 2, code=2)
    assert "\nFAILED at last\n" in creator.requests("fix")[0]


def test_the_timeout_ends_the_whole_group_and_is_no_pass(world):
    world.agent("creator")
    check = f"trap 'exit 0' TERM; {STUBBORN} wait"
    flags = ("--check-timeout", 2, "--max-loop", 1, "--no-baseline")
    loop = world.loop("--check", check, *flags, code=2)
    assert "timed out after 2" in loop.result["reason"]
    until(lambda: not is_running(stubborn_pid(world)))


def test_what_a_passing_check_leaves_behind_is_ended(world, monkeypatch):
    monkeypatch.setenv("HOME", str(world.home))
    assert run(f"{STUBBORN} until test -e ~/../pid; do sleep 0.01; done", world.repo).passed
    until(lambda: not is_running(stubborn_pid(world)))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.fresh_python
def test_a_check_ends_with_the_loop_and_runs_again_on_resume(world, number):
    creator = world.agent("creator")
    loop = world.start_loop(
        "--check", f"test -e ~/../pid && exit; {STUBBORN} wait", "--no-baseline"
    )
    pid = stubborn_pid(world)
    loop.stop(number)
    until(lambda: not is_running(pid))
    world.resume()
    assert len(world.events("check_started")) == 2
    assert creator.kinds == ["build", "review"]


def test_ctrl_c_lets_a_check_put_back_what_it_has_set_aside(world):
    world.headless_agent("creator")
    put_back = "trap 'sleep 0.2; mv ../app.py .; exit 1' INT"
    loop = world.start_loop(
        "--check", f"{put_back}; mv app.py ..; while :; do sleep 0.02; done", "--in-place"
    )
    until((world.folder / "app.py").exists)
    loop.stop(signal.SIGINT, 130)
    assert world.git("status", "--porcelain") == ""
