"""`--prove`, through the real `inv`. The project's tests are shell scripts, for speed."""

import pytest

CHECK = "for test in tests/*.sh; do sh $test || exit 1; done"
FIX = ["write", "answer", "42\n"]
REAL_TEST = ["write", "tests/new.sh", "grep -q 42 answer || { echo wrong answer; exit 1; }\n"]
EMPTY_TEST = ["write", "tests/new.sh", "test -f answer\n"]
DONE = ["reply", "Done."]


@pytest.fixture
def project(world):
    world.write("answer", "41\n")
    world.write("tests/old.sh", "grep -q 4 answer\n")
    world.write(".gitignore", "__pycache__\n.env\n")
    world.commit()
    return world


def prove(world, *flags, build, fix=(), check=CHECK, code=0):
    creator = world.headless_agent("creator", build=[[*build, DONE]], fix=[[*fix, DONE]])
    reviewer = world.headless_agent("reviewer")
    result = world.loop("--prove", "--check", check, *flags, code=code).result
    assert [str(each) for each in world.checkouts if str(each) != result["worktree"]] == []
    return result, creator.requests("fix"), reviewer.requests("review")


@pytest.mark.parametrize("flags", [[], ["--worktree"]])
def test_a_test_that_needs_the_change_is_proof(project, flags):
    result, _, (review,) = prove(project, *flags, build=[FIX, REAL_TEST])
    assert result["rounds"] == 1
    assert "Proved" in review and "    wrong answer" in review
    assert "The old tests pass on the new code" in review


@pytest.mark.parametrize(
    ("build", "told"),
    [([FIX], "and no test"), ([FIX, EMPTY_TEST], "The checks pass on the old code")],
)
def test_without_proof_the_creator_is_told_why(project, build, told):
    result, (fix,), reviews = prove(project, build=build, fix=[REAL_TEST])
    assert (result["rounds"], len(reviews)) == (2, 1)
    assert told in fix


def test_reviewers_hear_that_the_old_tests_fail(project):
    build = [["write", "answer", "7\n"], ["write", "tests/old.sh", "grep -q 7 answer\n"]]
    _, _, (review,) = prove(project, build=build)
    assert "The old tests fail on the new code" in review


def test_a_scratch_checkout_that_cannot_pass_proves_nothing(project):
    project.write(".env", "")
    check = f"test -f .env && {CHECK}"
    result, _, reviews = prove(project, "--in-place", build=[FIX, EMPTY_TEST], check=check, code=2)
    assert reviews == []
    assert "cannot pass in a scratch checkout" in result["reason"]
    assert any(".worktreeinclude" in warning for warning in result["warnings"])


def test_a_check_that_only_the_change_brings_proves_nothing(project):
    build = [FIX, EMPTY_TEST, ["sh", "echo 'exit 0' > verify; chmod +x verify"]]
    result, _, _ = prove(project, build=build, check="./verify", code=2)
    assert "cannot be started" in result["reason"]


def test_a_change_to_prose_needs_no_test(project):
    result, _, _ = prove(project, build=[["write", "README.md", "Hello\n"]])
    assert any("nothing to test" in warning for warning in result["warnings"])


def test_it_needs_a_check(project):
    project.headless_agent("creator")
    assert "--prove needs a check" in project.loop("--prove", code=1).stderr


@pytest.mark.parametrize("red", ["tests/red.sh", "lint.sh"])
def test_a_check_that_was_failing_already_proves_nothing(project, red):
    project.write(red, "grep -q 42 answer\n")
    project.commit()
    flags = ("--check", f"sh {red}", "--max-loop", 1)
    result, _, reviews = prove(project, *flags, build=[FIX, EMPTY_TEST], code=2)
    assert reviews == []
    assert "failed before the change too" in result["reason"]
    assert any("--no-prove" in warning for warning in result["warnings"])


def test_another_check_than_the_one_that_was_failing_gives_the_proof(project):
    flags = ("--check", CHECK)
    _, _, (review,) = prove(project, *flags, build=[FIX, REAL_TEST], check="grep -q 42 answer")
    assert "Proved" in review and "    wrong answer" in review


def test_a_check_that_lacked_its_test_is_not_called_a_proof(project):
    check = "test -e tests/new.sh && sh tests/new.sh"
    result, _, (review,) = prove(project, build=[FIX, REAL_TEST], check=check)
    assert "Proved" not in review and "    wrong answer" in review
    assert any("not sure" in warning for warning in result["warnings"])


def test_an_empty_change_proves_nothing(project):
    result, _, reviews = prove(project, build=[], code=2)
    assert "found no change" in result["reason"] and reviews == []


@pytest.mark.parametrize("move", ["mv tests/old.sh tests/new.sh", "rm tests/old.sh"])
def test_a_renamed_or_deleted_test_is_no_changed_test(project, move):
    project.write("list", "tests/old.sh\n")
    project.commit()
    build = [["sh", f"{move}; ls tests/* > list; true"]]
    check = "for test in $(cat list); do test -f $test || exit 1; done"
    result, _, reviews = prove(project, build=build, check=check, code=2)
    assert "no test did" in result["reason"] and reviews == []
