"""`--worktree` and `mam.review --head`, through the real `inv`."""

import shutil
import signal
import sys
from pathlib import Path

import pytest

from tests.display.terminal import Terminal
from tests.harness import small_venv
from tests.harness.fatal_git import killed_after
from tests.harness.world import PASS, failing

TASKS = """
from pathlib import Path
from invoke import task
from mam_invoke import ns

@task
def built(c):
    with c.cd(Path(__file__).parent):
        c.run("test -f work.txt")

ns.add_task(built)
"""
WAITING_BUILD = [[["gate", "go"], ["write", "work.txt", "built\n"], ["reply", "Built it."]]]


def team(world, review=(PASS,), **creator):
    return world.headless_agent("creator", **creator), world.headless_agent(
        "reviewer", review=list(review)
    )


def changed_on(world, branch):
    return world.git("diff", "--name-only", f"main...{branch}").split()


def test_the_user_works_on_and_only_the_change_is_committed(world):
    creator, reviewer = team(world, build=WAITING_BUILD)
    world.write("app.py", "mine\n")
    world.write(".worktreeinclude", ".env\n")
    world.write(".env", "the secret\n")
    loop = world.start_loop("--worktree", "--check", "grep -q secret .env", task="Add the wörk!")
    creator.wait_for("gate")
    world.write("mine.py", "also mine\n")
    world.open_gate("go")
    result = loop.finish().result
    assert result["branch"] == f"mam/add-the-work-{result['run'][-4:]}"
    assert result["commit"] == world.git("rev-parse", result["branch"])
    assert changed_on(world, result["branch"]) == ["work.txt"]
    assert (result["worktree"], world.checkouts) == (None, [])
    assert any("uncommitted changes in .worktreeinclude, app.py" in w for w in result["warnings"])
    assert "the secret" not in reviewer.requests("review")[0]
    assert world.git("branch", "--show-current") == "main"
    assert (world.read("app.py"), world.read("mine.py")) == ("mine\n", "also mine\n")
    assert not (world.repo / "work.txt").exists()


@pytest.mark.parametrize("tasks", ["untracked", "edited", "committed"])
def test_a_task_check_runs_in_the_checkout(world, tasks):
    team(world)
    world.write(".gitignore", "__pycache__\n")
    world.commit()
    if tasks == "untracked":
        world.git("rm", "-q", "tasks.py")
        world.git("commit", "-m", "No tasks")
    world.write("tasks.py", TASKS)
    if tasks == "committed":
        world.commit()
    world.configure(check=["task:built"], worktree=True, baseline=False)
    # The run copies the virtualenv of the Python that it runs in.
    result = world.inv(
        "-m", "invoke", "loop", "--json", "--creator", "creator", "--reviewer", "reviewer",
        "--task", "Do the work", "--branch", "feature",
        program=str(small_venv.programs() / "python"),
    ).result  # fmt: skip
    assert (result["rounds"], result["worktree"]) == (1, None)
    assert changed_on(world, "feature") == ["work.txt"]


def test_checks_and_agents_import_the_checkouts_code(world):
    world.write("src/shop.py", "WORD = 'old'\n")
    world.write(".gitignore", "__pycache__\n")
    world.commit()
    python = f"{sys.executable} -c"
    build = [["write", "src/shop.py", "WORD = (\n"], ["sh", f"! {python} 'import shop' 2>&-"]]
    team(world, build=[[*build, ["reply", "Built it."]]])
    result = world.loop(
        "--worktree", "--max-loop", "1", "--check", f"{python} 'import shop'",
        env={"PYTHONPATH": str(world.repo / "src")}, code=2,
    ).result  # fmt: skip
    assert (Path(result["worktree"]) / "src/shop.py").read_text() == "WORD = (\n"


def test_a_killed_run_resumes_from_another_checkout(world):
    creator, _ = team(world, build=WAITING_BUILD)
    world.git("worktree", "add", "-q", "../side")
    loop = world.start_loop("--worktree")
    creator.wait_for("gate")
    loop.stop()
    world.open_gate("go")
    result = world.resume(cwd=world.folder / "side").result
    assert creator.kinds == ["build"]
    assert changed_on(world, result["branch"]) == ["work.txt"]
    assert result["run_dir"].startswith(str(world.repo))


def test_a_follow_up_gets_the_checkout_back(world):
    team(world)
    first = world.loop("--worktree", "--setup", "touch ready", "--check", "test -f ready").result
    world.git("switch", "-q", first["branch"])
    second = world.resume("--say", "More").result
    assert (world.read("work.txt"), world.git("status", "--porcelain")) == ("built\nfixed\n", "")
    assert (second["branch"], second["worktree"]) == (first["branch"], None)
    assert world.git("show", f"{second['branch']}:work.txt") == "built\nfixed"
    assert changed_on(world, second["branch"]) == ["work.txt"]


def test_a_follow_up_keeps_what_the_user_committed_on_the_branch(world):
    team(world)
    branch = world.loop("--worktree").result["branch"]
    world.git("switch", "-q", branch)
    world.write("mine.txt", "mine\n")
    world.git("add", "mine.txt")
    world.git("commit", "-m", "Mine")
    mine = world.git("rev-parse", "HEAD")
    world.git("switch", "-q", "main")
    world.resume(code=1)
    assert world.checkouts == []
    commit = world.resume("--say", "More").result["commit"]
    assert world.git("rev-parse", f"{commit}^") == mine
    assert world.git("diff", "--name-only", mine, branch) == "work.txt"


def test_a_deleted_checkout_comes_back_from_the_latest_snapshot(world):
    team(world, review=[failing("no"), PASS])
    rejected = world.loop("--worktree", "--max-loop", "1", code=2).result
    shutil.rmtree(rejected["worktree"])
    result = world.resume("--max-loop", "3").result
    assert world.git("show", f"{result['branch']}:work.txt") == "built\nfixed"


def test_with_several_live_a_command_asks_which(world):
    creator, _ = team(world, build=WAITING_BUILD)
    loops = [world.start_loop("--worktree", task=task) for task in ("First", "Second")]
    creator.wait_for("gate", 2)
    first, second = (run.name for run in world.runs)
    for command in (["mam.status"], ["mam.say", "hello"], ["mam.stop"]):
        asked = world.inv(*command, code=1).stderr
        assert f"--run {first}" in asked and f"--run {second}" in asked
    inside = world.checkouts[0]
    assert first in world.inv("mam.status", cwd=inside).stdout
    assert second in world.inv("mam.runs", cwd=inside).stdout
    world.open_gate("go")
    assert len({loop.finish().result["branch"] for loop in loops}) == 2


def test_pruning_spares_a_checkout_with_unsaved_work(world):
    team(world, review=[failing("no")])
    saved, edited = (world.loop("--worktree", "--max-loop", "1", code=2).result for _ in "12")
    (Path(edited["worktree"]) / "mine.txt").write_text("by hand\n")
    world.start_loop("--worktree", "--setup", "kill -9 $PPID").finish(-signal.SIGKILL)
    assert "left by a crash" in world.inv("mam.doctor", code=None).output
    pruned = world.inv("mam.runs", "--prune", "--keep", "0").output
    assert "work.txt" in pruned and "mine.txt" in pruned
    assert sorted(world.checkouts) == [Path(saved["worktree"]), Path(edited["worktree"])]
    (Path(saved["worktree"]) / "work.txt").unlink()
    world.inv("mam.runs", "--prune", "--keep", "0")
    assert world.checkouts == [Path(edited["worktree"])]
    assert [run.name for run in world.runs] == [edited["run"]]


def test_head_judges_the_commit_whatever_is_uncommitted(world):
    reviewer = world.agent("reviewer", review=[PASS])
    world.git("switch", "-qc", "theirs")
    world.write("app.py", "the bug\n")
    world.commit()
    world.write("app.py", "the fix\n")
    review = ("mam.review", "--json", "--reviewer", "reviewer", "--head", "HEAD")
    rejected = world.inv(*review, "--base", "main", "--check", "! grep bug app.py", code=2).result
    assert (rejected["branch"], rejected["worktree"], world.checkouts) == (None, None, [])
    result = world.inv(*review).result
    assert result["tree"] == world.git("rev-parse", "HEAD^{tree}")
    (request,) = reviewer.requests("review")
    assert "+the bug" in request and "the fix" not in request
    assert world.read("app.py") == "the fix\n"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--head", "mian"], "--head 'mian' names no commit. Did you mean 'main'?"),
        (["--head", "main", "--base", "HEAD"], "There is nothing to review"),
        (["--head", "main"], "has no parent"),
    ],
)
def test_a_head_that_cannot_be_judged_is_refused(world, flags, message):
    team(world)
    assert message in world.inv("mam.review", "--reviewer", "reviewer", *flags, code=1).stderr
    assert world.runs == []


@pytest.mark.parametrize(
    ("flag", "repair", "words", "kinds"),
    [
        ("--land", "repaired", (), ["build"]),
        ("--worktree", "repaired", ("--say", "It is repaired"), ["build", "fix"]),
        ("--land", "repaired work.txt", (), ["build", "fix"]),
    ],
)
def test_a_resume_gets_the_repair_of_a_red_commit(world, flag, repair, words, kinds):
    creator, _ = team(world, fix=[[["write", "work.txt", "both\n"], ["reply", "Done."]]])
    world.loop(flag, "--check", "test -e repaired", "--max-loop", 1, code=2)
    for name in repair.split():
        world.write(name, "mine\n")
    world.commit("Repair")
    result = world.resume(*words).result
    assert (result["files"], creator.kinds) == (["work.txt"], kinds)
    subjects = world.git("log", "-2", "--format=%s", result["commit"]).splitlines()
    assert subjects == ["Do the work", "Repair"]


def test_a_blocked_run_gets_the_included_files_that_the_user_has_changed(world):
    world.write(".gitignore", "*.env\n")
    world.write(".worktreeinclude", "*.env\n")
    world.commit()
    for name in ("old.env", "edited.env"):
        world.write(name, "first\n")
    asks = [["write", "old.env", "agent\n"], ["reply", "[BLOCKED] I need the keys."]]
    team(world, build=[asks, [["sh", "cat *.env > work.txt"], ["reply", "Done."]]])
    world.loop("--worktree", "--protect", "new.env", "--protect", "edited.env", code=4)
    for name in ("old.env", "edited.env", "new.env"):
        world.write(name, "key\n")
    commit = world.resume("--say", "They are there").result["commit"]
    assert world.git("show", f"{commit}:work.txt").split() == ["key", "key", "agent"]


@pytest.mark.parametrize(
    ("kind", "reviewer"), [("plan", ""), ("build", ""), ("review", ""), ("review", "creator")]
)
def test_a_blocked_agent_gets_what_the_user_has_committed(world, kind, reviewer):
    steps = {
        "plan": [["reply", "1. Do it."]],
        "build": [["write", "work.txt", "built\n"], ["reply", "Done."]],
        "review": [["reply", PASS]],
    }
    script = {name: [step] for name, step in steps.items()}
    asks = [*steps[kind][:-1], ["reply", "[BLOCKED] Where is spec.txt?"]]
    script[kind] = [asks, [["look", "spec.txt"], *steps[kind]]]
    agent = world.headless_agent("creator", **script)
    flags = ["--planner", "creator", "--max-loop", 1]
    flags += ["--reviewer", reviewer] if reviewer else []
    world.loop("--land", *flags, code=4)
    world.write("spec.txt", "the spec\n")
    world.commit("Spec")
    result = world.resume("--say", "I committed it").result
    assert [look["text"] for look in agent.logged("look")] == ["the spec\n"]
    assert (result["files"], result["rounds"], result["warnings"]) == (["work.txt"], 1, [])
    assert result["landed"] == result["commit"]
    assert result["tree"] == world.git("rev-parse", "main^{tree}")


def test_an_answer_in_the_terminal_brings_the_commit_and_its_conflict(world):
    asks = [["write", "app.py", "theirs\n"], ["reply", "[BLOCKED] What should it print?"]]
    resolves = [["look", "app.py"], ["write", "app.py", "both\n"], ["reply", "Done."]]
    creator, _ = team(world, build=[asks, resolves])
    terminal = Terminal(world)
    terminal.run("inv", "loop", "--land", "--creator", "creator", "--task", "Print")
    world.wait_for_event("question_shown")
    world.write("app.py", "mine\n")
    world.commit()
    world.inv("mam.say", "See my commit")
    terminal.finish(0)
    assert {"mine", "theirs"} < set(creator.logged("look")[0]["text"].split())
    assert "conflict in app.py" in creator.requests("build")[1]
    assert world.read("app.py") == "both\n"


def test_a_kill_while_a_blocked_run_gets_the_users_commit(world):
    asks = [["write", "work.txt", "begun\n"], ["reply", "[BLOCKED] Where is spec.txt?"]]
    team(world, build=[asks, [["sh", "cat spec.txt >> work.txt"], ["reply", "Done."]]])
    world.loop("--worktree", code=4)
    world.write("spec.txt", "spec\n")
    world.commit()
    world.resume("--say", "It is there", env=killed_after(world, "mam: land"), code=-signal.SIGKILL)
    result = world.resume("--say", "It is there").result
    assert result["files"] == ["work.txt"]
    assert world.git("show", f"{result['commit']}:work.txt") == "begun\nspec"


@pytest.mark.parametrize("flag", ["--land", "--worktree"])
def test_a_blocked_follow_up_gets_the_users_commit_if_its_own_has_landed(world, flag):
    lists = [["sh", "ls *.txt > seen"], ["reply", "Done."]]
    team(world, fix=["[BLOCKED] Where is spec.txt?", lists])
    world.loop(flag)
    world.resume("--say", "More", code=4)
    world.write("spec.txt", "")
    world.commit("Spec")
    result = world.resume("--say", "It is there").result
    seen = world.git("show", f"{result['commit']}:seen").split()
    if flag == "--land":
        assert (seen, result["warnings"]) == (["spec.txt", "work.txt"], [])
        assert world.git("show", "--format=", "--name-only", "main") == "seen"
    else:
        assert seen == ["work.txt"] and "newer commits" in result["warnings"][0]


def test_land_names_the_branch_of_a_fix_for_a_reviewed_commit(world):
    world.git("switch", "-qc", "theirs")
    world.write("feature.txt", "theirs\n")
    world.commit()
    world.git("switch", "-q", "main")
    team(world, [failing("Add a note."), PASS], fix=[[["sh", "touch note"], ["reply", "Added."]]])
    world.inv("mam.review", "--reviewer", "reviewer", "--head", "theirs", code=2)
    branch = world.resume("--creator", "creator").result["branch"]
    assert f"mam.land --branch {branch}" in world.inv("mam.land", code=1).stderr
    world.inv("mam.land", "--branch", branch)
    assert world.git("ls-files", "feature.txt", "note").split() == ["feature.txt", "note"]
