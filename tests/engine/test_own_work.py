"""The user's own work is never sent, committed or lost, whatever agents and checks do to it."""

import re
import shlex
import signal

import pytest

from tests.engine.busy_checkout import MINE, SECRET, WORK, does, team
from tests.harness.waiting import until
from tests.harness.world import PASS, failing


def follow_advice(world, warnings):
    commands = re.findall(r"inv (mam\.restore .*)", "\n".join(warnings))
    assert commands, warnings
    return [world.inv(*shlex.split(command)) for command in commands]


def assert_all_is_back(world):
    assert "my edit\n" in world.read("app.py")
    assert (world.read("notes.txt"), world.read(".env")) == ("my notes\n", SECRET)
    assert (world.repo / ".env").stat().st_mode & 0o777 == 0o600


def test_a_tidy_run_warns_of_nothing_and_keeps_no_copy(busy):
    busy.write("report.xml", "from the last time")
    creator, _ = team(
        busy, f"{WORK}; echo more >> app.py; mkdir .mypy_cache; touch .mypy_cache/x.log"
    )
    done = busy.loop("--check", "echo out > check.log; echo ok > report.xml")
    assert done.result["warnings"] == [] and "[!]" not in done.stderr
    assert "count as its own" not in done.stderr
    assert "app.py\nnotes.txt" in creator.requests("build")[0]
    assert not list((busy.repo / ".git").rglob(".env"))


@pytest.mark.parametrize(
    ("command", "lost"),
    [
        ("git reset -q --hard; git clean -qfdx", [".env", "app.py", "notes.txt"]),
        ("git stash -qu", ["app.py", "notes.txt"]),
        ("echo other > notes.txt; echo A=1 > .env; sed -i.log 's/my edit/line 1/' app.py", None),
    ],
)
def test_what_an_agent_undid_comes_back_beside_its_work(busy, command, lost):
    _, reviewer = team(busy, f"{command}; {WORK}; echo theirs >> app.py")
    result = busy.loop("--cleanup").result
    (request,) = reviewer.requests("review")
    assert f"work in {', '.join(lost or ['.env', 'app.py', 'notes.txt'])} was undone" in request
    assert "my edit" not in request and "hunter2" not in request
    assert "last copy of your work" in busy.inv("mam.runs", "--prune", "--keep=0").stderr
    busy.git("stash", "clear")
    busy.git("gc", "-q", "--prune=now")
    follow_advice(busy, result["warnings"])
    assert_all_is_back(busy)
    assert (busy.read("app.py"), busy.read("work.txt")) == (MINE + "theirs\n", "built\n")
    assert "Deleted 1" in busy.inv("mam.runs", "--prune", "--keep=0").stdout
    assert not list((busy.repo / ".git/mam").rglob("record.json"))


def test_a_reviewer_or_a_check_may_be_the_one(busy):
    team(busy, WORK, review=[[["sh", "rm .env"], ["reply", PASS]]])
    warnings = busy.loop("--check", "rm -f notes.txt").result["warnings"]
    follow_advice(busy, warnings)
    assert_all_is_back(busy)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_it_is_told_however_the_run_ends(busy, number):
    undoing = does("git checkout -q .; rm .env", ["gate", "never"])
    creator = busy.headless_agent("creator", build=[*undoing, *does(WORK)])
    busy.headless_agent("reviewer")
    loop = busy.start_loop()
    creator.wait_for("gate")
    loop.stop(number)
    told = loop if number == signal.SIGINT else busy.loop()
    follow_advice(busy, told.result["warnings"])
    assert_all_is_back(busy)


def test_it_comes_back_although_its_folder_is_a_link_by_now(world):
    world.write("docs/notes.md", "mine\n")
    team(world, "mkdir site; touch site/a; rm -r docs; ln -s site docs")
    warnings = world.loop().result["warnings"]
    refused = world.inv(
        "mam.restore", "--to", "start", "--merge", "--path", "docs/notes.md", code=1
    )
    assert "would delete docs" in refused.stderr and "Move it away first" in refused.stderr
    (world.repo / "docs").unlink()
    follow_advice(world, warnings)
    assert world.read("docs/notes.md") == "mine\n"


def test_a_renamed_file_of_the_user_is_not_committed(busy):
    _, reviewer = team(busy, "mv notes.txt kept.txt")
    assert "notes.txt" in busy.loop("--commit", code=4).result["reason"]
    assert "my notes" not in reviewer.requests("review")[0]


@pytest.mark.parametrize(
    "command",
    [
        "echo other > notes.txt; echo A=1 > .env; sed -i.log '/my edit/d' app.py",
        "mv notes.txt kept.txt; rm .env",
        "git reset -q --hard HEAD~",
    ],
)
def test_it_is_still_guarded_after_an_agent_has_committed_it(busy, command):
    steps = ["git add -A; git add -f .env; git commit -qm All", "echo more >> app.py", command]
    busy.headless_agent("creator", build=[does(f"{step}; {WORK}")[0] for step in steps])
    busy.loop("--cleanup")
    assert not any("Your own" in warning for warning in busy.loop().result["warnings"])
    follow_advice(busy, busy.loop("--commit", code=4).result["warnings"])
    assert_all_is_back(busy)


def test_work_that_the_user_has_pushed_is_like_any_other(busy):
    steps = ["git add -A; git commit -qm All", "echo other > notes.txt"]
    busy.headless_agent("creator", build=[does(step)[0] for step in steps])
    busy.loop()
    busy.git("update-ref", "refs/remotes/origin/main", "HEAD")
    assert busy.loop("--commit").result["warnings"] == []


def test_what_a_killed_loop_did_not_see_is_told_by_the_next(busy):
    busy.git("add", "app.py")
    busy.write("app.py", MINE + "unstaged\n")
    committing = does("git commit -qam All; : > .gitignore", ["gate", "never"])
    creator = busy.headless_agent("creator", build=[*committing, *does(WORK)])
    loop = busy.start_loop()
    creator.wait_for("gate")
    loop.stop()
    told = "".join(busy.loop().result["warnings"])
    assert "holds your own work in app.py" in told
    assert "had staged of app.py" in told and "does not ignore .env" in told


@pytest.mark.parametrize(
    ("command", "copy"),
    [
        ("cp app.py app.py.orig", "app.py.orig"),
        ("(cat app.py; echo more) > app_v2.py", "app_v2.py"),
        ("git diff > wip.patch", "wip.patch"),
    ],
)
def test_a_backup_of_it_is_not_committed(busy, command, copy):
    busy.write("tools/__init__.py", "")
    team(busy, f"{command}; touch __init__.py")
    result = busy.loop("--commit", code=4).result
    assert result["reason"].endswith(f"of your own in {copy}.")
    assert f"work into {copy}." in result["warnings"][-1]


@pytest.mark.parametrize(
    ("command", "code"),
    [("git stash; git stash pop", 4), ("git stash clear; echo theirs >> app.py", 0)],
)
def test_a_stash_that_an_agent_took_is_stored_again_and_not_committed(busy, command, code):
    busy.git("stash", "push", "-um", "for later")
    before = busy.git("stash", "list", "--format=%H %gs")
    team(busy, f"{command}; {WORK}")
    warnings = busy.loop("--commit", "--cleanup", code=code).result["warnings"]
    assert "for later' was popped or dropped" in warnings[0]
    assert busy.git("stash", "list", "--format=%H %gs") == before
    assert "my edit" not in busy.git("show", "HEAD:app.py")


def test_a_commit_that_an_agent_reset_away_can_be_kept(busy):
    busy.commit("Mine")
    mine = busy.git("rev-parse", "HEAD")
    team(busy, f"git reset -q --hard HEAD~; {WORK}")
    (warning,) = busy.loop().result["warnings"]
    busy.sh(*shlex.split(warning.split("To keep it: ")[1]))
    assert busy.git("branch", "--contains", mine).strip().startswith("kept-")


def test_new_work_after_a_stop_during_the_checks_is_not_the_runs(world):
    team(world, WORK)
    check = "test -e later.txt || { touch ../checking; sleep 600; }"
    loop = world.start_loop("--commit", "--no-baseline", "--check", check)
    until((world.folder / "checking").exists, "the check")
    loop.stop(signal.SIGINT)
    world.write("later.txt", "mine\n")
    assert world.resume().result["files"] == ["work.txt"]
    assert world.git("status", "--porcelain") == "?? later.txt"


def test_a_staged_version_can_be_staged_again(busy):
    busy.git("add", "app.py")
    busy.write("app.py", MINE + "unstaged\n")
    team(busy, f"{WORK}; git add -A")
    (warning,) = busy.loop().result["warnings"]
    busy.git("gc", "-q", "--prune=now")
    busy.sh(*shlex.split(warning.split("again: ")[1]))
    assert busy.git("show", ":app.py") == MINE.strip()


def test_what_the_user_did_before_a_follow_up_is_theirs(world):
    _, reviewer = team(world, WORK)
    assert "during the run count as its own" in world.loop("--commit").stderr
    world.write("app.py", "committed by the user\n")
    world.commit()
    world.write("notes.txt", "my notes\n")
    assert world.resume("--say", "One more thing").result["files"] == ["work.txt"]
    assert not re.search("by the user\n|my notes", reviewer.requests("review")[-1])
    assert world.git("status", "--porcelain") == "?? notes.txt"


def test_a_run_may_rework_what_the_last_one_had_approved_but_not_wipe_it(world):
    world.write("TODO.md", "- [ ] one\n")
    steps = ["echo first > work.txt", "echo second > work.txt; echo '- [x] one' > TODO.md"]
    builds = [step for command in (*steps, "rm work.txt") for step in does(command)]
    world.headless_agent("creator", build=builds)
    assert [world.loop().result["warnings"] for _ in steps] == [[], []]
    follow_advice(world, world.loop().result["warnings"])
    assert world.read("work.txt") == "second\n"


def test_before_a_resume_a_fix_by_hand_joins_the_change_and_other_work_does_not(world):
    team(world, WORK, review=[failing("Wrong."), PASS])
    world.loop("--commit", "--max-loop", 1, "--max-rebut", 0, code=2)
    world.write("app.py", "committed by the user\n")
    world.git("commit", "-qam", "Mine")
    world.write("work.txt", "by hand\n")
    world.write("notes.txt", "my notes\n")
    result = world.resume("--max-loop", 2).result
    assert result["files"] == ["work.txt"] and "You changed notes.txt" in result["warnings"][0]
    assert world.git("show", "HEAD:work.txt") == "by hand\nfixed"
    assert world.git("status", "--porcelain") == "?? notes.txt"


FORMATTER = "sed -i.log 's/my /My /' app.py notes.txt; rm *.log"


def test_what_a_formatter_makes_of_it_is_neither_sent_nor_in_the_way_of_a_commit(busy):
    _, reviewer = team(busy, WORK, review=[failing("A bug."), PASS])
    first = busy.loop("--commit", "--check", FORMATTER, "--max-loop", 1, "--max-rebut", 0, code=2)
    assert any("checks rewrote" in warning for warning in first.result["warnings"])
    busy.write("notes.txt", "My notes\nand a later one\n")
    assert busy.resume("--max-loop", 2).result["files"] == ["work.txt"]
    assert not re.search("[Mm]y edit|later one|is a fault", "".join(reviewer.requests("review")))
    assert busy.git("status", "--porcelain") == " M app.py\n?? notes.txt"


@pytest.mark.parametrize(("edit", "code"), [("s/my edit/my  edit;/", 0), ("s/my edit/made/", 4)])
def test_after_a_turn_a_check_may_change_its_layout_and_no_more(busy, edit, code):
    _, reviewer = team(busy, WORK)
    check = f"sed -i.log '{edit}' app.py; rm *.log"
    result = busy.loop("--commit", "--check", check, "--no-baseline", code=code).result
    assert ("app.py" in result["files"]) == bool(code)
    assert ("-my edit" in reviewer.requests("review")[0]) == bool(code)
    follow_advice(busy, result["warnings"])
    assert "my edit\n" in busy.read("app.py")


def test_it_is_told_again_when_an_agent_undoes_what_a_formatter_rewrote(busy):
    team(busy, f"git checkout app.py; {WORK}")
    result = busy.loop("--check", FORMATTER).result
    assert result["files"] == ["work.txt"]
    follow_advice(busy, [each for each in result["warnings"] if "app.py was undone" in each])
    assert busy.read("app.py") == MINE


def test_a_commit_that_refers_to_an_untracked_file_says_so(busy):
    for name in ("helper.py", "tools/__init__.py", "data/rows.csv"):
        busy.write(name, "# mine\n")
    lines = "from helper import x\nimport tools\nopen('data/rows.csv')  # see the notes\n"
    busy.headless_agent("creator", build=[[["write", "new.py", lines], ["reply", "Done."]]])
    (warning,) = [each for each in busy.loop("--commit").result["warnings"] if "clone" in each]
    assert "untracked data/rows.csv, helper.py, tools/__init__.py, which" in warning


def test_new_work_before_a_dismissal_gets_no_advice_to_go_back(busy):
    team(busy, WORK, review=[failing("A bug."), PASS])
    busy.loop("--max-loop", 1, "--max-rebut", 0, code=2)
    busy.write("later.txt", "mine\n")
    done = busy.resume("--dismiss", "F1")
    assert "You changed later.txt" in done.stderr and "mam.restore" not in done.stderr


def test_new_work_while_a_reviewer_waits_for_an_answer_is_not_the_runs(busy):
    _, reviewer = team(busy, WORK, review=["[BLOCKED] Which port?", PASS])
    busy.agent("slow", "reviewer", review=[[["gate", "go"], ["reply", PASS]]])
    busy.loop("--commit", "--reviewer", "slow", code=4)
    busy.write("later.txt", "my later work\n")
    busy.open_gate("go")
    assert busy.resume("--say", "80").result["files"] == ["work.txt"]
    assert "my later work" not in reviewer.requests("review")[1]
    assert "?? later.txt" in busy.git("status", "--porcelain")


@pytest.mark.parametrize("commit", ["git commit -qam Mine", "git commit -qm 'Only my lines'"])
def test_once_it_is_committed_it_is_no_longer_in_the_way(busy, commit):
    busy.git("add", "app.py")
    team(busy, f"{WORK}; echo more >> app.py")
    busy.loop("--commit", code=4)
    busy.sh("sh", "-c", commit)
    assert "Warning" not in busy.resume().stderr
    assert busy.git("status", "--porcelain") == "?? notes.txt"
    assert "my edit" not in busy.git("show", "--unified=0")


def test_a_follow_up_needs_its_branch_and_describes_only_what_is_new(world):
    creator, _ = team(world, WORK)
    world.loop("--commit", "--branch", "feature")
    world.git("switch", "main")
    assert "`git switch feature`" in world.resume("--say", "More", code=1).stderr
    world.git("switch", "feature")
    world.resume("--say", "More")
    (request,) = creator.requests("fix")
    assert "since this run's last commit" in request


def test_what_a_formatting_hook_makes_of_it_stays_out_of_the_change(busy):
    busy.write("app.py", MINE.replace("my edit", "my edit  "))
    trim = "for f in app.py work.txt; do sed 's/ *$//' $f > t; mv t $f; done; git add work.txt"
    busy.write(".git/hooks/pre-commit", f"#!/bin/sh\n{trim}\n", executable=True)
    _, reviewer = team(busy, "echo 'built  ' > work.txt")
    assert busy.loop("--commit").result["files"] == ["work.txt"]
    assert "my edit" not in "".join(reviewer.requests("review"))


def test_a_report_that_checks_wrote_in_an_earlier_run_is_not_the_users(world):
    team(world, "echo built >> work.txt")
    flags = ("--commit", "--check", "echo $$ > timing.txt")
    world.loop(*flags)
    assert not re.search("work of yours|your own work", world.loop(*flags).stderr)
