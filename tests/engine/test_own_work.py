"""In the user's folder, their own work is never committed, and never lost in silence."""

import re
import signal

import pytest

from tests.engine.busy_checkout import APP, MINE, SECRET, WORK, does, follow_advice, in_place, team
from tests.harness.waiting import until
from tests.harness.world import PASS, failing


def assert_all_is_back(world):
    assert "my edit\n" in world.read("app.py")
    assert (world.read("notes.txt"), world.read(".env")) == ("my notes\n", SECRET)
    assert (world.repo / ".env").stat().st_mode & 0o777 == 0o600


def test_an_ordinary_run_warns_of_nothing_and_keeps_no_copy(busy):
    busy.write(".gitignore", ".env\n*.sqlite3\n*.xml\n")
    busy.write("pyproject.toml", "[project]\ndependencies = [\n]\n")
    busy.git("add", ".gitignore", "pyproject.toml")
    busy.git("commit", "-qm", "More")
    for name in ("report.xml", "db.sqlite3", "server.log"):
        busy.write(name, "from before\n")
    server = "echo rows > db.sqlite3; echo rows > new.sqlite3; echo GET > server.log"
    dependency = """printf '[project]\\ndependencies = [\\n"rich",\\n]\\n' > pyproject.toml"""
    creator, _ = team(busy, f"{dependency}; {server}; mkdir .mypy_cache; touch .mypy_cache/x.xml")
    done = in_place(busy, "--commit", "--check", "echo out > check.log; echo ok > report.xml")
    assert done.result["warnings"] == [] and "[!]" not in done.stderr
    assert (
        busy.git("status", "--porcelain") == " M app.py\n?? check.log\n?? notes.txt\n?? server.log"
    )
    assert "app.py\nnotes.txt" in creator.requests("build")[0]
    assert not list((busy.repo / ".git").rglob(".env"))


def test_a_draft_of_the_users_is_finished_with_no_warning_and_no_commit(world):
    world.write("draft.py", "def add(a, b):\n    # TODO\n    pass\n")
    _, reviewer = team(world, "printf 'def add(a, b):\\n    return a + b\\n' > draft.py")
    result = in_place(world, "--commit", code=4).result
    assert (result["outcome"], result["warnings"], result["commit"]) == ("uncommitted", [], None)
    assert "-    pass\n+    return a + b" in reviewer.requests("review")[0]


def test_a_tick_of_the_users_is_not_committed(world):
    world.write("RELEASE.md", "- [ ] tag\n")
    world.commit()
    world.write("RELEASE.md", "- [x] tag\n")
    team(world, "echo '- [ ] upload' >> RELEASE.md")
    assert in_place(world, "--commit", code=4).result["outcome"] == "uncommitted"
    assert world.git("show", "HEAD:RELEASE.md") == "- [ ] tag"


@pytest.mark.parametrize("rounds", [1, 2])
def test_a_file_that_the_user_saves_during_a_review_stays_theirs(busy, rounds):
    saves = ["sh", "echo 'other notes' > notes.txt; echo '# mine' >> tasks.py; echo new > new.txt"]
    verdicts = [PASS] if rounds == 1 else [failing("Wrong."), PASS]
    _, reviewer = team(busy, WORK, review=[[saves, ["reply", verdicts[0]]], *verdicts[1:]])
    result = in_place(busy, "--commit", "--protect", "tasks.py").result
    assert (result["rounds"], result["files"], result["warnings"]) == (rounds, ["work.txt"], [])
    assert not re.search("# mine|other notes", "".join(reviewer.requests("review")))
    assert busy.git("status", "--porcelain") == " M app.py\n M tasks.py\n?? new.txt\n?? notes.txt"


def test_a_commit_of_the_users_during_a_review_is_no_obstacle(busy):
    team(busy, WORK, review=[[["sh", "git commit -qm Mine app.py"], ["reply", PASS]]])
    assert in_place(busy, "--commit").result["warnings"] == []
    assert busy.git("log", "-2", "--format=", "--name-only").split() == ["work.txt", "app.py"]


def test_swapped_lines_that_an_agent_put_back_outlast_cleanup(world):
    world.write("app.py", APP)
    world.commit()
    swapped = APP.replace("line 1\nline 2\n", "line 2\nline 1\n")
    world.write("app.py", swapped)
    team(world, f"git checkout -q app.py; {WORK}")
    warnings = in_place(world, "--cleanup").result["warnings"]
    assert "Your own work in app.py was undone" in warnings[0]
    follow_advice(world, warnings)
    assert (world.read("app.py"), world.read("work.txt")) == (swapped, "built\n")


@pytest.mark.parametrize(
    "command",
    [
        "git reset -q --hard; git clean -qfdx",
        "echo other > notes.txt; echo A=1 > .env; sed -i.log 's/my edit/other/' app.py; rm *.log",
    ],
)
def test_what_an_agent_undid_comes_back_beside_its_work(busy, command):
    _, reviewer = team(busy, f"{command}; {WORK}; echo theirs >> app.py")
    result = in_place(busy, "--cleanup").result
    (request,) = reviewer.requests("review")
    assert "work in .env, app.py, notes.txt was undone" in request and "hunter2" not in request
    assert "last copy of your work" in busy.inv("mam.runs", "--prune", "--keep=0").stderr
    busy.git("gc", "-q", "--prune=now")
    follow_advice(busy, result["warnings"])
    assert_all_is_back(busy)
    assert (busy.read("app.py"), busy.read("work.txt")) == (MINE + "theirs\n", "built\n")
    assert "Deleted 1" in busy.inv("mam.runs", "--prune", "--keep=0").stdout
    assert not list((busy.repo / ".git/mam").rglob("record.json"))


def test_a_reviewer_or_a_check_may_be_the_one(busy):
    team(busy, WORK, review=[[["sh", "rm .env; git checkout -q app.py"], ["reply", PASS]]])
    follow_advice(busy, in_place(busy, "--check", "rm -f notes.txt").result["warnings"])
    assert_all_is_back(busy)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_it_is_told_however_the_run_ends(busy, number):
    undoing = does("git checkout -q .; rm .env", ["gate", "never"])
    creator = busy.headless_agent("creator", build=[*undoing, *does(WORK)])
    busy.headless_agent("reviewer")
    loop = busy.start_loop("--in-place")
    creator.wait_for("gate")
    loop.stop(number)
    told = loop if number == signal.SIGINT else busy.loop()
    follow_advice(busy, told.result["warnings"])
    assert_all_is_back(busy)


def test_a_staged_version_that_an_agent_replaced_comes_back(busy):
    busy.git("add", "app.py")
    busy.write("app.py", MINE + "unstaged\n")
    team(busy, f"{WORK}; git add -A")
    (warning,) = in_place(busy).result["warnings"]
    busy.git("gc", "-q", "--prune=now")
    follow_advice(busy, [warning])
    assert busy.read("app.py") == MINE


def test_new_work_after_a_stop_during_the_checks_is_not_the_runs(world):
    team(world, WORK)
    check = f"test -e {world.repo}/later.txt || {{ touch ../checking; sleep 600; }}"
    loop = world.start_loop("--in-place", "--commit", "--no-baseline", "--check", check)
    until((world.folder / "checking").exists, "the check")
    loop.stop(signal.SIGINT)
    world.write("later.txt", "mine\n")
    assert world.resume().result["files"] == ["work.txt"]
    assert world.git("status", "--porcelain") == "?? later.txt"


def test_what_the_user_did_before_a_follow_up_is_theirs(world):
    _, reviewer = team(world, WORK)
    in_place(world, "--commit")
    world.write("app.py", "committed by the user\n")
    world.commit()
    world.write("notes.txt", "my notes\n")
    assert world.resume("--say", "One more thing").result["files"] == ["work.txt"]
    assert not re.search("by the user\n|my notes", reviewer.requests("review")[-1])
    assert world.git("status", "--porcelain") == "?? notes.txt"


def test_a_follow_up_of_a_self_review_commits_on_top_of_the_users_commit(world):
    world.headless_agent("creator")
    in_place(world, "--commit")
    world.write("app.py", "committed by the user\n")
    world.commit()
    assert world.resume("--say", "One more thing").result["commit"]
    assert world.git("status", "--porcelain") == ""


def test_what_a_session_wrote_after_another_run_had_started_is_still_reviewed(world):
    late = [["gate", "go"], ["write", "late.py", "bug\n"], ["reply", "Done."]]
    creator = world.agent("creator", build=[late])
    world.headless_agent("other", build=["I changed nothing."])
    loop = world.start_loop("--commit")
    creator.wait_for("gate")
    loop.stop()
    world.inv("loop", "--creator", "other", "--task", "Look")
    world.open_gate("go")
    creator.wait_for("done")
    result = world.resume("--run", world.runs[0].name, code=4).result
    assert (result["outcome"], result["files"]) == ("uncommitted", ["late.py"])


def test_before_a_resume_a_fix_by_hand_joins_the_change_and_other_work_does_not(world):
    team(world, WORK, review=[failing("Wrong."), PASS])
    in_place(world, "--commit", "--max-loop", 1, "--max-rebut", 0, code=2)
    world.write("app.py", "committed by the user\n")
    world.git("commit", "-qam", "Mine")
    world.write("work.txt", "by hand\n")
    world.write("notes.txt", "my notes\n")
    result = world.resume("--max-loop", 2).result
    assert (result["files"], result["warnings"]) == (["work.txt"], [])
    assert world.git("show", "HEAD:work.txt") == "by hand\nfixed"
    assert world.git("status", "--porcelain") == "?? notes.txt"


def test_new_work_while_a_reviewer_waits_for_an_answer_costs_no_verdict(busy):
    _, reviewer = team(busy, WORK, review=["[BLOCKED] Which port?", PASS])
    slow = busy.agent("slow", "reviewer", review=[[["gate", "go"], ["reply", PASS]]])
    busy.loop("--commit", "--reviewer", "slow", code=4)
    busy.write("later.txt", "my later work\n")
    busy.open_gate("go")
    assert busy.resume("--say", "80").result["files"] == ["work.txt"]
    assert "my later work" not in reviewer.requests("review")[1] and slow.kinds == ["review"]
    assert "?? later.txt" in busy.git("status", "--porcelain")


@pytest.mark.parametrize("commit", ["git commit -qam Mine", "git commit -qm 'Only my lines'"])
def test_once_it_is_committed_it_is_no_longer_in_the_way(busy, commit):
    busy.git("add", "app.py")
    team(busy, f"{WORK}; echo more >> app.py")
    in_place(busy, "--commit", code=4)
    busy.sh("sh", "-c", commit)
    assert "Warning" not in busy.resume().stderr
    assert busy.git("status", "--porcelain") == "?? notes.txt"
    assert "my edit" not in busy.git("show", "--unified=0")


def test_a_follow_up_needs_its_branch_and_describes_only_what_is_new(world):
    creator, _ = team(world, WORK)
    in_place(world, "--commit", "--branch", "feature")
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
    assert in_place(busy, "--commit").result["files"] == ["work.txt"]
    assert "my edit" not in "".join(reviewer.requests("review"))


def test_a_report_that_checks_wrote_in_an_earlier_run_is_not_the_users(world):
    team(world, "echo built >> work.txt")
    flags = ("--commit", "--check", "echo $$ > timing.txt")
    in_place(world, *flags)
    assert "own work" not in in_place(world, *flags).stderr


def test_the_count_of_git_processes_does_not_grow_with_the_files(make_world):
    counts = []
    for size in (200, 600):
        world = make_world()
        for number in range(size):
            world.write(f"moved/{number}.txt", f"{number}\n")
            world.write(f"edited/{number}.txt", f"{number}\n")
        team(world, "mv moved there; for f in edited/*; do echo more >> $f; done")
        trace = world.folder / "trace"
        world.loop("--in-place", env={"GIT_TRACE": str(trace)})
        counts.append(trace.read_text().count("built-in: git"))
    assert counts[0] == counts[1] > 0


def test_cleanup_frees_the_space_of_an_untouched_untracked_file(world):
    world.sh("sh", "-c", "head -c 3000000 /dev/urandom > data.bin")
    team(world, WORK)
    in_place(world, "--cleanup")
    assert sum(file.stat().st_size for file in (world.repo / ".git").rglob("*")) < 1_000_000
