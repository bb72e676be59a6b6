"""A check that is red before the run: said at once, and never worth more than two turns."""

import pytest

from tests.harness.world import PASS

IDLE = ["I changed nothing."]


def test_a_red_check_is_told_before_the_first_turn_and_may_be_the_task(world):
    creator = world.headless_agent(
        "creator", build=[[["gate", "go"], ["write", "ok", ""], ["reply", "Done."]]]
    )
    loop = world.start_loop("--check", "test -e ok || { echo 'ok is missing'; false; }")
    creator.wait_for("gate")
    assert "already fails" in loop.stderr
    world.open_gate("go")
    assert "already fails" in loop.finish().result["warnings"][0]
    assert "ok is missing" in creator.requests("build")[0]


def test_a_tree_that_is_known_to_pass_needs_no_baseline(world):
    world.headless_agent("creator")
    check = ("--check", f"echo >> {world.folder}/runs")
    assert world.loop(*check, "--commit").result["warnings"] == []
    assert (world.folder / "runs").read_text() == "\n" * 2
    world.loop(*check)
    assert (world.folder / "runs").read_text() == "\n" * 3


def test_once_the_checks_have_passed_in_a_checkout_the_baseline_waits_for_a_failure(world):
    creator = world.headless_agent("creator")
    check = ("--check", "test ! -e broken")
    world.loop(*check)
    world.write("mine.txt", "another tree")
    world.loop(*check)
    assert not world.events("baseline_started")
    world.write("broken", "")
    result = world.loop(*check, "--max-loop", 9, code=2).result
    assert (result["outcome"], len(world.events("baseline_started"))) == ("stalled", 1)
    assert "already fails" in result["warnings"][0]
    assert creator.kinds == ["build", "review", "build", "review", "build", "fix"]


def test_a_baseline_that_has_waited_and_needs_an_ignored_file_fails_the_run(world):
    creator = world.headless_agent("creator")
    check = ("--check", "test ! -e new -o -e local.cfg")
    world.loop(*check)
    for path, text in {".gitignore": "local.cfg\n", "local.cfg": "", "new": ""}.items():
        world.write(path, text)
    result = world.loop(*check, code=3).result
    assert result["outcome"] == "failed" and ".worktreeinclude" in result["reason"]
    world.write(".worktreeinclude", "local.cfg\n")
    world.resume()
    assert "fix" not in creator.kinds


def test_a_fix_that_changes_nothing_stalls_and_resume_checks_first(world):
    creator = world.headless_agent("creator", fix=IDLE)
    reviewer = world.headless_agent("reviewer", review=[PASS])
    result = world.loop(
        "--check", f"test -e {world.folder}/service", "--max-loop", 9, code=2
    ).result
    assert (result["outcome"], creator.kinds) == ("stalled", ["build", "fix"])
    (world.folder / "service").touch()
    assert world.resume().result["rounds"] == 2
    assert (creator.kinds, reviewer.kinds) == (["build", "fix"], ["review"])


def test_a_misspelled_check_stalls_even_a_busy_creator_and_can_be_corrected(world):
    creator = world.headless_agent("creator")
    result = world.loop("--check", "cat *.txt || true; pytets", "--max-loop", 9, code=2).result
    assert (result["outcome"], creator.kinds) == ("stalled", ["build", "fix"])
    world.resume("--check", "true")
    assert creator.kinds == ["build", "fix", "review"]


@pytest.mark.parametrize("check", ["false", 'echo "$(date +%T.%N) refused after 0.$$s"; false'])
def test_a_check_that_fails_just_as_at_first_stalls_a_busy_creator(world, check):
    creator = world.headless_agent("creator")
    result = world.loop("--check", check, "--max-loop", 9, code=2).result
    assert (result["outcome"], creator.kinds) == ("stalled", ["build", "fix"])


def test_new_tests_that_pass_do_not_hide_that_pytest_fails_as_at_first(world):
    world.write("test_a.py", "def test_it(tmp_path):\n    assert object() is None\n")
    adding = [[["sh", "echo 'def test_it(): pass' > test_b$$.py"], ["reply", "Done."]]]
    world.headless_agent("creator", build=adding, fix=adding)
    result = world.loop("--check", "pytest", "--max-loop", 9, code=2).result
    assert (result["outcome"], result["rounds"]) == ("stalled", 2)


@pytest.mark.parametrize(
    "check",
    [
        'test "$(grep -c fixed work.txt)" = 2',
        'seq 500; n=$(cat *.txt | grep -c fixed || true); echo "$n of 2"; seq 500; test $n = 2',
    ],
)
def test_slow_progress_on_a_red_check_is_no_stall(world, check):
    world.write("other.txt", "")
    world.headless_agent("creator")
    assert world.loop("--check", check, "--max-loop", 9).result["rounds"] == 3


def test_the_last_round_is_checked_again_without_more_rounds(world):
    world.headless_agent("creator")
    world.loop("--check", f"test -e {world.folder}/service", "--max-loop", 1, code=2)
    world.resume(code=2)
    (world.folder / "service").touch()
    assert world.resume().result["rounds"] == 1


def test_a_blocked_creator_is_not_told_of_a_failure_that_is_gone(world):
    creator = world.headless_agent("creator", fix=["[BLOCKED] Start the service.", *IDLE])
    world.loop("--check", f"test -e {world.folder}/service || {{ echo refused$?; false; }}", code=4)
    (world.folder / "service").touch()
    world.resume("--say", "It runs now.")
    assert ["refused1" in request for request in creator.requests("fix")] == [True, False]
