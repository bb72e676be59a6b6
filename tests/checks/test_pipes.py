"""A stage that fails makes its pipeline fail, and nothing else about a check changes."""

import pytest

from mam_invoke.checks.command import run_check
from mam_invoke.git.checkout import Checkout

FAILING = [
    "false | tail -20",
    "true | false | cat",
    "false |& cat",
    "false | cat; true",
    "false | cat && echo fine",
    "false | cat # a comment",
    "false | cat; exit 0",
    "false | cat; exec true",
    "trap 'echo bye' EXIT; false | cat",
    "(cd . && false | cat)",
    "(false | cat; true)",
    "{ false | cat; } 2>&1 | cat",
    "f() { false | cat; }; f",
    "for each in 1 2; do test $each = 2 | cat; done",
    "out=$(false | cat)",
    "echo one\nfalse | cat\necho three",
    "cat <<END | false | cat\ntext\nEND",
    "IFS=1; false | cat",
    # These fail in plain bash too.
    "! seq 200000 | grep -q 1",
    "true | false",
    "(true | cat; exit 3)",
    "true | cat &&",
    'test -z "$(false | cat; echo problem)"',
    "set -o pipefail; false | cat",
]
PASSING = [
    "true | cat",
    "seq 200000 | head -1",
    "! seq 3 | grep -q 7",
    "! false | grep -q 7",
    "{ false || true; } | cat",
    "set +o pipefail; false | cat",
    'false | cat; test "${PIPESTATUS[0]}" = 1',
    'test "$(grep absent /dev/null | wc -l)" -eq 0',
    'test "$( (false | cat) 2>&1)" = ""',
    "set -eu; echo a | cat; (echo b | cat)",
    "true | false; test $? = 1",
    'true | cat; echo a word; test "$_" = word',
    "true | cat; test $# = 0",
    "cat <<END | grep -q text\ntext\nEND",
    "true | cat \\\n  -",
    "true | cat & wait",
    "f() { true | false; }; f; test $? = 1",
    "f() { ! false | grep -q 7; }; f",
]


def run(check, folder):
    return run_check(check, Checkout(folder, None), folder / "log", 60)


@pytest.mark.parametrize("check", FAILING + PASSING)
def test_a_failing_stage_fails_the_check(tmp_path, check):
    result = run(check, tmp_path)
    assert result.passed == (check in PASSING), result.excerpt


def test_the_message_names_the_stage_and_the_remedy(tmp_path):
    result = run("true\necho a | sh -c 'exit 7' | cat\ntrue", tmp_path)
    assert result.status == "exited with 7"
    assert "stage 2 of 3 of the pipeline in line 2 exited with 7" in result.excerpt
    assert "{ COMMAND || true; }" in result.excerpt


def test_a_traced_check_shows_only_its_own_commands(tmp_path):
    assert "mam_" not in run("set -x; (echo a | cat); false", tmp_path).excerpt
