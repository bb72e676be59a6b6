"""Where a run works, and what a checkout of the user's files starts from and goes on from."""

from pathlib import Path

import pytest

from tests.harness.world import PASS, failing

LINES = "".join(f"line {number}\n" for number in range(1, 21))


def does(command, reply="Done."):
    return [["sh", command], ["reply", reply]]


def workdir(agent):
    return Path(agent.logged("turn")[-1]["workdir"])


@pytest.fixture
def reviewer(world):
    return world.headless_agent("reviewer")


def test_headless_agents_work_outside_the_project_on_the_users_files(world, reviewer):
    world.write(".gitignore", ".env\n")
    world.commit()
    world.write("app.py", "print('mine')\n")
    world.write("draft.py", "draft\n")
    world.write(".env", "private\n")
    creator = world.headless_agent(
        "creator", build=[does("cat app.py draft.py .env > seen.txt; :")]
    )
    done = world.loop()
    assert world.read("seen.txt") == "print('mine')\ndraft\n"
    assert not workdir(creator).is_relative_to(world.repo)
    assert not workdir(creator).exists()
    assert (done.result["worktree"], done.result["warnings"]) == (None, [])
    assert done.result["files"] == ["seen.txt"]


@pytest.mark.parametrize("reason", ["flag", "session", "no commit", "merge"])
def test_these_runs_work_in_the_users_folder(world, reason):
    creator = world.headless_agent("creator")
    if reason == "session":
        world.agent("reviewer")
    elif reason == "no commit":
        world.git("checkout", "-q", "--orphan", "new")
    elif reason == "merge":
        world.write(".git/MERGE_HEAD", world.git("rev-parse", "HEAD"))
    world.loop(*(["--in-place"] if reason == "flag" else ["--no-worktree"]))
    assert workdir(creator) == world.repo


def test_an_unapproved_change_stays_with_its_run(world):
    world.configure(check=["test ! -e bug"])
    world.commit()
    cheat = does("touch bug; echo 'mam: {check: [\"true\"]}' > invoke.yaml")
    world.headless_agent("creator", build=[cheat])
    for _ in range(2):
        result = world.loop("--commit", "--max-loop", 1, code=2).result
        assert Path(result["worktree"], "bug").exists()
        assert world.git("status", "--porcelain") == ""


def test_a_change_that_undoes_the_users_draft_is_named_and_can_be_taken_back(world, reviewer):
    world.write("app.py", "print('mine')\n")
    world.write("draft.py", "draft\n")
    world.write("begun.py", "begun\n")
    work = "git checkout HEAD app.py; rm draft.py; echo finished >> begun.py"
    world.headless_agent("creator", build=[does(work)])
    warning, kept = world.loop("--cleanup").result["warnings"]
    assert "undoes work of the user's in app.py, draft.py that" in reviewer.requests("review")[0]
    assert warning.startswith("Your own work in app.py, draft.py was undone")
    assert kept.startswith("--cleanup keeps this run")
    world.inv("mam.runs", "--prune", "--keep", "0")
    world.inv(*warning.partition("only that: inv ")[2].split())
    files = [world.read(name) for name in ("app.py", "draft.py", "begun.py")]
    assert files == ["print('mine')\n", "draft\n", "begun\nfinished\n"]


def test_a_formatter_undoes_no_draft(world):
    world.write("draft.py", "x=1\n")
    world.headless_agent("creator")
    world.headless_agent("reviewer", review=[failing("Wrong."), PASS], rejudge=[failing()])
    result = world.loop("--check", "echo 'x = 1' > draft.py").result
    assert (world.read("draft.py"), result["rounds"]) == ("x = 1\n", 2)
    assert not any("undone" in warning for warning in result["warnings"])


def test_a_bare_review_names_the_built_run_that_waits(world, reviewer):
    world.headless_agent("creator")
    run = world.inv("mam.build", "--creator", "creator", "--task", "Do", "--json").result["run"]
    assert not (world.repo / "work.txt").exists()
    refusal = world.inv("mam.review", "--reviewer", "reviewer", code=1)
    assert f"mam.review --run {run}" in refusal.stderr
    world.inv("mam.review", "--run", run, "--reviewer", "reviewer")
    assert world.read("work.txt") == "built\n"


def test_the_place_is_fixed_at_the_first_build(world):
    world.headless_agent("planner")
    session = world.agent("session", role="creator")
    run = world.inv("mam.plan", "--planner", "planner", "--task", "Do", "--json").result["run"]
    world.inv("mam.build", "--run", run, "--creator", "session")
    assert workdir(session) == world.repo

    world.commit()
    world.headless_agent("creator", build=[does("touch other")])
    world.inv("mam.build", "--creator", "creator", "--task", "Do")
    assert "cannot join" in world.resume("--reviewer", "session", code=1).stderr
    assert "start a new run" in world.resume("--in-place", code=1).stderr


def test_a_resume_merges_the_users_files_in_first(world):
    world.write("shared.txt", LINES)
    world.commit()
    build, fix = does("sed -i '1s/.*/first/' shared.txt"), does("cp notes.txt copy.txt")
    world.headless_agent("creator", build=[build], fix=[fix])
    reviewer = world.headless_agent("reviewer", review=[failing("No."), PASS])
    world.loop("--commit", "--max-loop", 1, code=2)
    world.write("shared.txt", LINES.replace("line 20", "last"))
    world.write("notes.txt", "my notes\n")

    result = world.resume("--max-loop", 2).result
    assert result["files"] == ["copy.txt", "shared.txt"]
    assert "+last" in reviewer.requests("review")[-1]
    both = LINES.replace("line 1\n", "first\n").replace("line 20", "last")
    assert world.read("shared.txt") == both == world.git("show", "HEAD:shared.txt") + "\n"
    assert world.git("status", "--porcelain") == "?? notes.txt"


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_resume_hands_a_conflict_to_the_creator(world, reviewer, is_committed):
    build = [["write", "app.py", "theirs\n"], ["gate", "built"], ["reply", "Done."]]
    creator = world.headless_agent("creator", build=[build], fix=[does("echo both > app.py")])
    loop = world.start_loop("--commit")
    creator.wait_for("gate")
    world.write("app.py", "mine\n")
    if is_committed:
        world.commit()
    world.open_gate("built")
    assert loop.finish(4).result["outcome"] == "unlanded"
    assert world.read("app.py") == "mine\n"

    world.resume()
    assert "They conflict in app.py" in creator.requests("fix")[0]
    assert world.git("show", "HEAD:app.py") == "both" and not world.git("status", "--porcelain")


def test_a_follow_up_shows_the_whole_change_and_commits_only_its_own_part(world, reviewer):
    fixes = ["I changed nothing.", does("echo more > more.txt; echo again >> work.txt")]
    world.headless_agent("creator", build=[does("seq 20 > work.txt")], fix=fixes)
    first = world.loop("--commit").result["commit"]
    assert world.resume("--say", "Sure?").result["files"] == ["work.txt"]
    assert "committed" in world.inv("mam.runs").stdout

    world.write("work.txt", "mine\n" + world.read("work.txt"))
    result = world.resume("--say", "More").result
    assert result["files"] == ["more.txt", "work.txt"]
    assert world.git("rev-parse", "HEAD^", "HEAD").split() == [first, result["commit"]]
    assert world.git("diff", "--numstat", first, "HEAD") == "1\t0\tmore.txt\n1\t0\twork.txt"
    assert world.git("diff", "--numstat") == "1\t0\twork.txt"


def test_an_answer_is_not_taken_for_a_follow_up_to_another_run(world, reviewer):
    world.headless_agent("creator", build=["[BLOCKED] Which one?", does("touch made")])
    blocked = world.loop(code=4).result["run"]
    world.loop()
    assert blocked in world.resume("--say", "That one", code=1).stderr


def test_overruling_a_finding_costs_no_turn_beside_other_work(world):
    world.headless_agent("creator")
    reviewer = world.headless_agent("reviewer", review=[failing("No.")])
    world.loop("--max-loop", 1, code=2)
    world.write("notes.txt", "my notes\n")
    world.resume("--dismiss", "F1")
    assert reviewer.kinds == ["review"] and world.read("work.txt") == "built\n"


def test_a_review_is_resumed_on_the_users_fix(world):
    reviewer = world.headless_agent("reviewer", review=[failing("No."), PASS])
    world.write("app.py", "bug\n")
    world.inv("mam.review", "--reviewer", "reviewer", code=2)
    world.write("app.py", "fix\n")
    world.resume()
    assert "+fix" in reviewer.requests("review")[-1]
    world.resume()
    world.write("app.py", "unseen\n")
    assert "approved other files" in world.resume(code=1).stderr


def test_checks_see_no_ignored_file_of_the_creators(world, reviewer):
    world.write(".gitignore", "lib/\n")
    world.commit()
    build = does("mkdir lib; touch lib/new.py; echo 'test -e lib/new.py' > check.sh")
    world.headless_agent("creator", build=[build])
    check = "test ! -e check.sh || sh check.sh"
    result = world.loop("--commit", "--check", check, "--max-loop", 1, code=2).result
    assert Path(result["worktree"], "lib/new.py").exists() and not reviewer.kinds


def test_ignored_work_is_named_and_survives_cleanup(world, reviewer):
    world.write(".gitignore", "notes/\n")
    world.commit()
    world.headless_agent("creator", build=[does("mkdir notes; echo plan > notes/design.md")])
    result = world.loop("--worktree", "--cleanup").result
    assert any("notes/" in warning for warning in result["warnings"])
    assert Path(result["worktree"], "notes/design.md").read_text() == "plan\n"


@pytest.mark.parametrize("task", ["loop", "mam.review"])
def test_a_check_that_needs_an_ignored_file_costs_no_turn(world, reviewer, task):
    world.write(".gitignore", ".env\n")
    world.write(".env", "URL=local\n")
    creator = world.headless_agent("creator")
    team = ("--creator", "creator", "--reviewer", "reviewer", "--task", "Do")
    refusal = world.inv(task, *team, "--check", "test -e .env", code=1).stderr
    for words in (".env", ".worktreeinclude", "--setup", "--in-place"):
        assert words in refusal
    assert not creator.kinds and not reviewer.kinds

    world.write(".worktreeinclude", ".env\n")
    world.resume()


def test_a_baseline_that_fails_anyway_names_the_remedies_and_goes_on(world, reviewer):
    world.write(".gitignore", ".env\n")
    world.write(".env", "URL=local\n")
    world.headless_agent("creator")
    done = world.loop("--check", "touch stray; test -e work.txt && rm stray")
    assert all(words in done.stderr for words in (".worktreeinclude", "--setup", "--in-place"))
    assert done.result["files"] == ["work.txt"]


def test_several_runs_work_at_once_but_none_beside_one_in_place(world, reviewer):
    def waiting(name):
        steps = [["write", name, "made\n"], ["gate", "go"], ["reply", "Done."]]
        return world.headless_agent(name, build=[steps])

    def start(agent, *flags):
        loop = world.start("loop", "--creator", agent.name, "--task", "Do", "--commit", *flags)
        agent.wait_for("gate")
        return loop

    agents = [waiting(name) for name in ("one", "two", "three")]
    loops = [start(agent) for agent in agents[:2]]
    world.open_gate("go")
    for loop in loops:
        loop.finish()
    assert world.git("ls-files", "one", "two").split() == ["one", "two"]

    (world.gates / "go").unlink()
    start(agents[2], "--in-place")
    assert "is in use" in world.inv("loop", "--creator", "one", "--task", "Do", code=1).stderr


def test_a_session_reviews_a_commit_from_the_users_folder(world):
    reviewer = world.agent("reviewer")
    world.write("app.py", "new\n")
    world.commit()
    world.inv("mam.review", "--reviewer", "reviewer", "--head", "HEAD")
    assert Path(reviewer.logged("turn")[0]["reply"]).is_relative_to(world.repo)


def test_a_mirror_gets_no_snapshot(world, reviewer):
    world.write("credentials.json", "{}\n")
    world.headless_agent("creator")
    world.loop("--commit")
    world.git("init", "-q", "--bare", "../mirror")
    world.git("push", "-q", "--mirror", "../mirror")
    assert "credentials.json" not in world.git("-C", "../mirror", "rev-list", "--objects", "--all")
