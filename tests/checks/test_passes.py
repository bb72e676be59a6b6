"""A check counts only in a pass that changed none of the files."""

import pytest

from mam_invoke.checks.command import run_check
from mam_invoke.git.checkout import Checkout
from mam_invoke.system import programs

pytestmark = pytest.mark.headless

STAMP = "python -c 'import time; print(time.time_ns())'"
DONE = ["reply", "Done."]


@pytest.fixture
def team(world):
    return world.headless_agent("creator"), world.headless_agent("reviewer")


def test_a_later_check_that_breaks_an_earlier_one_is_caught(world, team):
    breaks = "! test -e work.txt || echo broken > work.txt"
    flags = ("--check", "! grep -qs broken work.txt", "--check", breaks, "--max-loop", 1)
    result = world.loop(*flags, "--commit", code=2).result
    assert (result["commit"], team[1].kinds) == (None, [])
    assert "grep -qs broken" in result["reason"]


@pytest.mark.parametrize(("wanted", "code"), [("tidy", 2), (".", 0)])
def test_a_check_between_an_edit_and_its_undoing_must_pass_the_final_files(
    world, team, wanted, code
):
    checks = ("echo tidy > work.txt", f"grep -q {wanted} work.txt", "echo built > work.txt")
    world.configure(check=list(checks), baseline=False, max_loop=1)
    world.loop(code=code)


def test_a_formatter_that_needs_two_passes_settles_and_stays_in_the_change(world):
    world.headless_agent("creator", build=[[["write", "work.txt", "xx\n"], DONE]])
    formatter = "! grep -qs x work.txt || { sed 's/x/y/' work.txt > ../new; cp ../new work.txt; }"
    result = world.loop("--check", formatter).result
    assert world.git("show", f"{result['tree']}:work.txt") == "yy"
    assert result["warnings"] == []


@pytest.mark.parametrize("more", [[], ["--no-baseline"]])
def test_a_report_that_differs_on_every_pass_is_left_out(world, team, more):
    result = world.loop("--check", f"{STAMP} > timing.txt", "--commit", *more).result
    assert (result["files"], result["rounds"]) == (["work.txt"], 1)
    assert world.git("status", "--porcelain") == "" and result["worktree"] is None
    assert ["timing.txt" in warning for warning in result["warnings"]] == [True]
    assert "timing.txt" in team[1].requests("review")[0]
    assert world.resume().result["commit"] == result["commit"]


def test_a_report_with_a_new_name_on_every_pass_is_left_out(world, team):
    result = world.loop("--check", f"mkdir -p out; echo ok > out/run-$({STAMP}).txt").result
    assert (result["files"], result["rounds"]) == (["work.txt"], 1)
    assert "out/run-" in result["warnings"][0]


def test_reports_in_folders_with_random_names_are_left_out(world, team):
    check = "mkdir -p out; echo ok > $(mktemp -d out/XXXXXXXX)/log.txt"
    assert world.loop("--check", check).result["files"] == ["work.txt"]


def test_a_report_from_a_failed_round_is_not_the_creators_although_it_stages_that(world):
    fix = [["sh", "echo fixed > work.txt; git add -A"], DONE]
    world.headless_agent("creator", fix=[fix])
    check = f"{STAMP} > timing.txt; grep -q fixed work.txt"
    result = world.loop("--check", check, "--no-baseline").result
    assert (result["files"], result["rounds"]) == (["work.txt"], 2)


@pytest.mark.parametrize(
    ("check", "fix"),
    [(f"{STAMP} > junit.xml; false", f"{STAMP} > junit.xml"), (f"{STAMP} > app.py", "true")],
)
def test_a_hopeless_check_stalls_although_it_writes_a_file(world, check, fix):
    creator = world.headless_agent("creator", fix=[[["sh", fix], DONE]])
    result = world.loop("--check", check, "--max-loop", 9, code=2).result
    assert (result["outcome"], creator.kinds) == ("stalled", ["build", "fix"])


def test_a_committed_report_is_left_out_once_the_creator_has_followed_the_advice(world):
    world.write("junit.xml", "old\n")
    world.commit()
    world.headless_agent("creator", fix=[[["sh", "git rm -qf junit.xml"], DONE]])
    result = world.loop("--check", f"{STAMP} > junit.xml").result
    assert (result["files"], result["rounds"]) == (["work.txt"], 2)


def test_a_report_from_before_the_run_is_not_taken_for_a_deletion(world, team):
    world.write("timing.txt", "old\n")
    assert world.loop("--check", f"{STAMP} > timing.txt").result["files"] == ["work.txt"]


@pytest.mark.parametrize("path", ["app.py", "work.txt"])
def test_a_tracked_file_or_the_creators_that_never_settles_fails_the_round(world, team, path):
    check = f"! test -e work.txt || {STAMP} >> {path}"
    result = world.loop("--check", check, "--max-loop", 2, code=2).result
    assert f"kept changing files ({path})" in result["reason"]
    assert "so they cannot be approved" in team[0].requests("fix")[0]
    assert team[1].kinds == []


@pytest.mark.parametrize(
    ("script", "passes"),
    [
        ("false\ntrue", False),
        ("test -e missing && echo found\ntrue", False),
        ("! true\ntrue", False),
        ("for n in 1 2; do\n  test $n = 2\ndone\ntrue", False),
        ("false ||\n  true\n# a comment\n\ntrue", True),
        ('cat <<END > made\nfalse\nEND\ntest "$(cat made)" = false', True),
        ("test a = \\\n  a\nif false; then\n  false\nfi\nX='a\nb'\ntest -n \"$X\"", True),
        ("false; true", True),
        ("false | cat\n# its status\nexit ${PIPESTATUS[0]}", False),
        ("set +e\nfalse\ntest $? = 1\nfalse\ntrue", True),
        ("false && true\ntrue || echo $?", False),
        ("true\ntest $LINENO = 2", True),
    ],
)
def test_a_check_of_several_lines_fails_with_any_of_them(tmp_path, script, passes):
    assert run_check(script, Checkout(tmp_path, None), tmp_path / "log", 60).passed == passes


def test_a_here_document_is_left_alone_by_a_shell_that_takes_one_with_no_end(tmp_path, monkeypatch):
    monkeypatch.setattr(programs, "shell", lambda: "/bin/sh")
    script = "cat <<END > made\none\ntwo\nEND\ntrue"
    assert run_check(script, Checkout(tmp_path, None), tmp_path / "log", 60).passed
    assert (tmp_path / "made").read_text() == "one\ntwo\n"


def test_a_check_that_passes_on_a_retry_is_reported_as_flaky(world, team):
    flags = ("--check", "test -e ../tried || ! touch ../tried", "--no-baseline")
    result = world.loop(*flags, "--check-retries", 2).result
    assert result["rounds"] == 1
    assert "is flaky" in result["warnings"][0] and "is flaky" in team[1].requests("review")[0]


def test_a_protected_path_fails_the_round_until_it_is_back(world):
    world.write("tests/test_a.py", "assert False\n")
    world.commit()
    build = [["sh", "git mv tests/test_a.py gone.py"], ["write", "work.txt", "x"], DONE]
    fix = [["sh", "git mv gone.py tests/test_a.py"], DONE]
    creator = world.headless_agent("creator", build=[build], fix=[fix])
    reviewer = world.headless_agent("reviewer")
    result = world.loop("--protect", "tests/").result
    assert (result["rounds"], result["files"], reviewer.kinds) == (2, ["work.txt"], ["review"])
    assert "deleted: tests/test_a.py" in creator.requests("fix")[0]


def test_protect_also_starts_at_the_folder_of_the_tasks(world):
    world.write("svc/tasks.py", "from mam_invoke import ns\n")
    world.write("svc/tests/golden/a", "a\n")
    world.commit()
    world.agent("creator", build=[[["write", "svc/tests/golden/a", "b"], ["reply", "Done."]]])
    flags = ("--protect", "tests/golden/", "--max-loop", 1)
    done = world.loop(*flags, cwd=world.repo / "svc", code=2)
    assert "protected files (svc/tests/golden/a)" in done.output


def test_protect_takes_a_whole_path_and_tells_of_one_that_matches_nothing(world):
    world.agent("creator", build=[[["append", "app.py", "more\n"], DONE]])
    world.loop("--protect", world.repo / "app.py", "--max-loop", 1, code=2)
    warnings = world.loop("--protect", "test/", "--protect", "tasks.py").result["warnings"]
    assert [text for text in warnings if "matches no" in text] == [
        "--protect test/ matches no file. Check its spelling"
    ]


def test_generated_code_that_follows_a_formatter_is_no_report(world):
    world.headless_agent("creator", build=[[["write", "a.schema", "x  \n"], DONE]])
    trim = "sed 's/ *$//' a.schema > t && mv t a.schema"
    result = world.loop("--check", "cp a.schema a.py", "--check", trim, "--no-baseline").result
    assert result["files"] == ["a.py", "a.schema"]


def test_a_check_may_not_change_a_protected_path_either(world, team):
    flags = ("--protect", "*.py", "--check", "echo formatted > app.py", "--max-loop", 1)
    assert "protected files (app.py)" in world.loop(*flags, code=2).result["reason"]
