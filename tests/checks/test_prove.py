"""`--prove`. The project's tests are shell scripts, for speed."""

import pytest

from mam_invoke.checkouts.checkouts import Checkouts, Recipe, Source
from mam_invoke.checks.command import CommandGate
from mam_invoke.checks.gate import Candidate
from mam_invoke.checks.prove import ProveGate
from mam_invoke.config.value import DEFAULT_TESTS
from mam_invoke.git import repository
from mam_invoke.git.workspace import Workspace

CHECK = "for test in tests/*.sh; do sh $test || exit 1; done"
FIX = "echo 42 > answer"
REAL_TEST = "echo 'grep -q 42 answer || { echo wrong answer; exit 1; }' > tests/new.sh"
EMPTY_TEST = "echo 'test -f answer' > tests/new.sh"


@pytest.fixture
def project(world):
    world.write("answer", "41\n")
    world.write("tests/old.sh", "grep -q 4 answer\n")
    world.write(".gitignore", "__pycache__\n.env\n")
    world.commit()
    return world


@pytest.fixture
def prove(project, snapshots):
    """The gate's result for the change that these commands make."""

    def run(*commands, checks=(CHECK,)):
        start = snapshots.take()
        project.sh("sh", "-c", "\n".join(commands))
        users, end = repository.find(project.repo), snapshots.take().tree

        def scratch(tree):
            return Checkouts(users).scratch(Source(start.head, None, tree), Recipe())

        candidate = Candidate(
            users.checkout, Workspace(snapshots), start.tree, end, base=start.tree, scratch=scratch
        )
        gates = [CommandGate(check, check, 60, 0) for check in checks]
        result = ProveGate(gates, DEFAULT_TESTS).run(candidate, project.folder / "log")
        assert project.checkouts == []
        return result

    return run


def does(command):
    return [[["sh", command], ["reply", "Done."]]]


@pytest.mark.parametrize("flags", [[], ["--worktree"]])
def test_only_a_change_with_proof_reaches_the_reviewers(project, flags):
    creator = project.headless_agent("creator", build=does(FIX), fix=does(REAL_TEST))
    reviewer = project.headless_agent("reviewer")
    result = project.loop("--prove", "--check", CHECK, *flags).result
    (fix,), (review,) = creator.requests("fix"), reviewer.requests("review")
    assert (result["rounds"], project.checkouts) == (2, [])
    assert "and no test" in fix
    assert "Proved" in review and "    wrong answer" in review
    assert "The old tests pass on the new code" in review


def test_a_scratch_checkout_that_cannot_pass_proves_nothing(project):
    project.write(".env", "")
    project.headless_agent("creator", build=does(f"{FIX}; {EMPTY_TEST}"))
    reviewer = project.headless_agent("reviewer")
    flags = ("--prove", "--in-place", "--max-loop", 1, "--check", f"test -f .env && {CHECK}")
    result = project.loop(*flags, code=2).result
    assert reviewer.kinds == []
    assert "cannot pass in a scratch checkout" in result["reason"]
    assert any(".worktreeinclude" in warning for warning in result["warnings"])


def test_it_needs_a_check(project):
    project.headless_agent("creator")
    assert "--prove needs a check" in project.loop("--prove", code=1).stderr


def test_a_test_that_passes_anyway_proves_nothing(prove):
    result = prove(FIX, EMPTY_TEST)
    assert not result.passed and "The checks pass on the old code" in result.excerpt


def test_reviewers_hear_that_the_old_tests_fail(prove):
    result = prove("echo 7 > answer", "echo 'grep -q 7 answer' > tests/old.sh")
    assert result.passed and "The old tests fail on the new code" in result.evidence[1]


def test_a_check_that_only_the_change_brings_proves_nothing(prove):
    result = prove(FIX, EMPTY_TEST, "echo 'exit 0' > verify; chmod +x verify", checks=["./verify"])
    assert not result.passed and "cannot be started" in result.status


def test_a_change_to_prose_needs_no_test(prove):
    result = prove("echo Hello > README.md")
    assert result.passed and "nothing to test" in result.warnings[0]


@pytest.mark.parametrize("red", ["tests/red.sh", "lint.sh"])
def test_a_check_that_was_failing_already_proves_nothing(project, prove, red):
    project.write(red, "grep -q 42 answer\n")
    result = prove(FIX, EMPTY_TEST, checks=[CHECK, f"sh {red}"])
    assert not result.passed and "failed before the change too" in result.status
    assert "--no-prove" in result.warnings[0]


def test_another_check_than_the_one_that_was_failing_gives_the_proof(prove):
    result = prove(FIX, REAL_TEST, checks=["grep -q 42 answer", CHECK])
    assert result.passed
    assert "Proved" in result.evidence[0] and "    wrong answer" in result.evidence[0]


def test_a_check_that_lacked_its_test_is_not_called_a_proof(prove):
    result = prove(FIX, REAL_TEST, checks=["test -e tests/new.sh && sh tests/new.sh"])
    (evidence,), (warning,) = result.evidence, result.warnings
    assert result.passed and "not sure" in warning
    assert "Proved" not in evidence and "    wrong answer" in evidence


def test_an_empty_change_proves_nothing(prove):
    assert prove("true")[:2] == (False, "found no change")


@pytest.mark.parametrize("move", ["mv tests/old.sh tests/new.sh", "rm tests/old.sh"])
def test_a_renamed_or_deleted_test_is_no_changed_test(project, prove, move):
    project.write("list", "tests/old.sh\n")
    check = "for test in $(cat list); do test -f $test || exit 1; done"
    result = prove(move, "ls tests/* > list; true", checks=[check])
    assert not result.passed and "no test did" in result.status


def test_moved_tests_with_the_same_text_prove_nothing(project, prove):
    project.write("tests/twin.sh", project.read("tests/old.sh"))
    project.write("list", "old.sh\ntwin.sh\n")
    project.commit()
    moves = ("mv tests/old.sh tests/a.sh", "mv tests/twin.sh tests/b.sh")
    result = prove(*moves, "ls tests > list", checks=["ls tests | cmp - list"])
    assert not result.passed and "no test did" in result.status
