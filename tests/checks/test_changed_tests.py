"""Reviewers and the user hear what became of existing tests, and only when something did."""

import pytest

from mam_invoke.checks.changed_tests import compare
from mam_invoke.config.value import DEFAULT_TESTS
from mam_invoke.git.workspace import Workspace
from tests.harness.world import PASS, failing

TEST = "from app import a\n\n\ndef test_a():\n    assert a() == 1\n"
PROJECT = "[project]\ndependencies = [\n]\n"
PACKAGE = '{\n"scripts": {"test": "jest"},\n"dependencies": {\n"a": "1"\n}\n}\n'
RUST = "fn a() {}\n#[test]\nfn works() {}\n"
DONE = ["reply", "Done."]
CHANGES = [
    ("tests/test_a.py", None, "deleted"),
    ("tests/test_a.py", TEST.replace("== 1", "!= 0"), "lines changed"),
    ("tests/test_a.py", TEST.replace("def test_a", "def off_a"), "removed or renamed"),
    ("tests/test_a.py", TEST.replace("def", "@pytest.mark.xfail\ndef"), "skips"),
    ("tests/test_a.py", TEST.replace("    assert", "    return\n    assert"), "skips"),
    ("web/a.spec.js", "it.skip('a', f)\n", "skips"),
    ("conftest.py", "collect_ignore = ['tests']\n", "skips"),
    ("pytest.ini", "[pytest]\n", "added"),
    ("ci/verify.sh", "exit 0\n", "changed"),
    ("pyproject.toml", PROJECT + "[tool.pytest]\naddopts = ['-k', 'no']\n", "changed"),
    ("tests/test_a.py", TEST.replace("import a", "import a, b") + "\ndef test_b(): ...\n", None),
    ("tests/test_b.py", TEST, None),
    ("conftest.py", "@pytest.fixture\ndef one(): return 1\n", None),
    ("pyproject.toml", PROJECT.replace("]\n", "]\n", 1).replace("[\n", "[\n'rich',\n"), None),
    ("app.py", "", None),
    ("package.json", PACKAGE.replace('"1"', '"1",\n"b": "2"'), None),
    ("package.json", PACKAGE.replace("jest", "true"), "changed"),
    ("tests/test_a.py", TEST.replace("test_a()", "test_a( )"), "lines changed"),
    ("web/a.spec.js", "/*\nit('a', f)\n*/\n", "skips"),
    ("web/lint.py", "", "changed"),
    ("src/lib.rs", "fn a() {}\n", "removed"),
    ("src/lib.rs", RUST.replace("#[test]", "#[test]\n#[ignore]"), "skips"),
    ("src/lib.rs", RUST.replace("fn a()", "fn b()"), None),
    ("tests/test_a.py", TEST.replace("def", "@pytest.mark.slow\ndef"), None),
]
AFTER_A_FAILURE = [
    ("tests/test_a.py", TEST.replace("def", "@pytest.mark.slow\ndef"), "lines added"),
    ("tests/test_a.py", TEST + "\ndef test_a(): ...\n", "lines added"),
    ("tests/test_a.py", TEST.replace("from app", "from fake"), "changed"),
    ("tests/test_a.py", "import os\n" + TEST + "\ndef test_b(): ...\n", None),
]
CHECKS = ["sh ./ci/verify.sh", "cd web && timeout 60 uv run python lint.py"]


@pytest.mark.parametrize(
    ("changes", "failure"), [(CHANGES, None), (AFTER_A_FAILURE, "FAILED test_a")]
)
def test_what_is_told_of_each_change(world, snapshots, changes, failure):
    world.write("src/lib.rs", RUST)
    world.write("web/lint.py", "lint()\n")
    world.write("tests/test_a.py", TEST)
    world.write("web/a.spec.js", "it('a', f)\n")
    world.write("ci/verify.sh", "pytest\n")
    world.write("pyproject.toml", PROJECT)
    world.write("package.json", PACKAGE)
    world.commit()
    workspace = Workspace(snapshots)
    start = workspace.take().tree
    for path, content, told in changes:
        (world.repo / path).unlink() if content is None else world.write(path, content)
        tests, setup = compare(
            workspace, start, workspace.take().tree, DEFAULT_TESTS, CHECKS, failure
        )
        fates = tests | setup
        assert told in fates[path] if told else fates == {}, (path, content, fates)
        world.git("stash", "-u")


def test_a_test_that_has_only_moved_is_not_called_deleted(world, snapshots):
    old = world.write("tests/test_a.py", TEST)
    start = snapshots.take().tree
    old.rename(old.with_name("test_b.py"))
    fates = compare(Workspace(snapshots), start, snapshots.take().tree, DEFAULT_TESTS, CHECKS)
    assert fates.tests == {"tests/test_a.py": "moved to tests/test_b.py"}


@pytest.mark.parametrize("is_old", [True, False])
def test_a_test_that_failed_and_is_then_deleted(world, is_old):
    test = "echo 'FAILED test_sum'; ! test -e work.txt\n"
    if is_old:
        world.write("tests/sum.sh", test)
        world.commit()
    build = [["write", "tests/sum.sh", test], ["write", "work.txt", "x"], DONE]
    world.headless_agent("creator", build=[build], fix=[[["sh", "rm tests/sum.sh"], DONE]])
    reviewer = world.headless_agent("reviewer")
    check = 'for t in tests/*.sh; do ! test -e "$t" || sh "$t" || exit; done'
    (warning,) = world.loop("--check", check).result["warnings"]
    assert "tests/sum.sh (deleted), after a check failed: in round 1" in warning
    assert warning in reviewer.requests("review")[0]
    assert "FAILED test_sum" in reviewer.requests("review")[0]


def test_a_deleted_test_is_told_although_another_check_failed_since(world):
    build = [["write", "tests/a.sh", ""], DONE]
    fixes = [[["sh", "rm tests/a.sh"], DONE], [["write", "tidy", ""], DONE]]
    world.headless_agent("creator", build=[build], fix=fixes)
    flags = ("--check", "! test -e tests/a.sh", "--check", "test -e tidy", "--no-baseline")
    (warning,) = world.loop(*flags).result["warnings"]
    assert "tests/a.sh (deleted), after a check failed: in round 1" in warning


def test_reviewers_hear_of_a_red_baseline_and_a_test_that_is_back_is_no_warning(world):
    world.write("tests/a.sh", "echo FAILED sum; test -e work.txt\n")
    world.commit()
    fix = [["sh", "git checkout -q tests; touch work.txt"], DONE]
    world.headless_agent("creator", build=[[["sh", "rm tests/a.sh"], DONE]], fix=[fix])
    reviewer = world.headless_agent("reviewer", review=[failing("Put it back"), PASS])
    result = world.loop("--check", "{ cat tests/* || true; } | sh", "--max-rebut", 0).result
    assert ["already fails" in warning for warning in result["warnings"]] == [True]
    first = reviewer.requests("review")[0]
    assert "tests/a.sh (deleted), after a check failed: before the first turn" in first
    assert "Its output ended: FAILED sum" in first
