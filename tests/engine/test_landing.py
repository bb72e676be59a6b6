"""`--land` and `mam.land`, with a process for each run and a user who keeps working."""

import shutil
import signal

import pytest

from tests.git.test_snapshots import add_submodule
from tests.harness.waiting import until

# The task is a shell command, and so is the fix.
DOES_THE_TASK = [["sh", 'eval "$(sed -n "s/^.*RUN: //p" "${REPLY_FILE%/*}/request.md" | head -1)"']]
UNMARKS = [["sh", "sed -i.old '/^[<=>]\\{7\\}/d' app.py; rm app.py.old"], ["reply", "Kept both."]]
NOT_BOTH = "! { test -e left && test -e right && echo 'left meets right'; }"


@pytest.fixture
def team(world):
    """Reviews wait for the gate `go`."""

    def start(**script):
        creator = world.headless_agent(
            "creator", build=[[*DOES_THE_TASK, ["reply", "Done."]]], **script
        )
        review = [["gate", "go"], ["reply", "[VERDICT: PASS]"]]
        return creator, world.headless_agent("reviewer", review=[review])

    return start


def start(world, name, command=None, *args, land="--land"):
    task = f"{name}\n\nRUN: {command or f'touch {name}'}"
    return world.start_loop(land, "--no-baseline", "--max-loop", 1, *args, task=task)


def user(world, command):
    world.sh("sh", "-c", command)


def subjects(world, branch="main"):
    return world.git("log", "--reverse", "--format=%s", branch).splitlines()[1:]


def slow_landing_check(world):
    """Passes at once in a run's checkout. In a fresh one it waits for the gate `pass`."""
    wait = f"touch {world.gates}/checking; until [ -e {world.gates}/pass ]; do sleep 0.02; done"
    return "--check", f"git symbolic-ref -q HEAD || {{ echo >> {world.gates}/count; {wait}; }}"


def tickets(world):
    return list(world.repo.glob(".git/mam/landing/*/*.ticket"))


def test_a_run_lands_beside_the_users_work_with_no_second_check(world, team):
    team()
    world.open_gate("go")
    user(world, "echo mine >> app.py; touch notes")
    result = start(world, "a", None, *slow_landing_check(world)).finish().result
    assert result["landed"] == result["commit"] == world.git("rev-parse", "main")
    assert world.git("status", "--porcelain") == " M app.py\n?? notes"
    assert world.inv("mam.land", "--json").result["landed"] == result["landed"]


def test_it_lands_on_the_branch_that_it_started_from(world, team):
    _, reviewer = team()
    loop = start(world, "a")
    reviewer.wait_for("gate")
    user(world, "git commit -q --amend -m New; git commit -q --allow-empty -m b; git switch -qc x")
    world.open_gate("go")
    assert loop.finish().result["landed"] == world.git("rev-parse", "main")
    assert (subjects(world), subjects(world, "x")) == (["b", "a"], ["b"])


def test_conflicts_are_resolved_in_turn_and_reviewed(world, team):
    creator, reviewer = team(fix=[UNMARKS])
    loops = [start(world, name, f"echo {name} >> app.py") for name in "abc"]
    reviewer.wait_for("gate", 3)
    world.open_gate("go")
    landed = [loop.finish().result["landed"] for loop in loops]
    assert sorted(landed) == sorted(world.git("rev-list", "-3", "main").split())
    assert sorted(subjects(world)) == sorted(world.read("app.py").split()[1:]) == [*"abc"]
    assert ["conflict in app.py" in request for request in creator.requests("fix")] == [True] * 2
    assert ["conflict in app.py" in each for each in reviewer.requests("review")[3:]] == [True] * 2
    assert world.git("status", "--porcelain") == ""


def test_a_kill_while_the_checkout_moves_onto_the_branch(world, team):
    creator, reviewer = team(fix=[UNMARKS])
    shim = world.write(
        ".git/shim/git",
        f"#!/bin/sh\n[ -e {world.gates}/armed ] && "
        'case "$*" in *"--reset -u"*) kill -9 $PPID; exit 1;; esac\n'
        f'exec {shutil.which("git")} "$@"\n',
        executable=True,
    )
    world.env["PATH"] = f"{shim.parent}:{world.env['PATH']}"
    loop = start(world, "a", "echo a >> app.py")
    reviewer.wait_for("gate")
    (world.gates / "armed").touch()
    user(world, "echo b >> app.py; touch b; git add b; git commit -qam b")
    world.open_gate("go")
    loop.finish(-signal.SIGKILL)
    shim.unlink()
    world.resume()
    assert (subjects(world), creator.kinds) == (["b", "a"], ["build", "fix"])
    assert world.git("show", "--format=", "--numstat", "main") == "1\t0\tapp.py"


def test_conflict_markers_never_land(world, team):
    _, reviewer = team(fix=["It is fine."])
    loop = start(world, "a", "echo a >> app.py")
    reviewer.wait_for("gate")
    user(world, "echo b >> app.py; git commit -qam b")
    world.open_gate("go")
    assert "found one unresolved in app.py" in loop.finish(2).result["reason"]
    assert subjects(world) == ["b"]


def test_a_failure_in_combination_goes_back_to_the_creator(world, team):
    creator, reviewer = team(fix=[[["sh", "test -e left && mv right other"], ["reply", "Moved."]]])
    loop = start(world, "right", None, "--check", NOT_BOTH)
    reviewer.wait_for("gate")
    user(world, "touch left; git add left; git commit -qm left")
    world.open_gate("go")
    loop.finish()
    assert "\nleft meets right" in creator.requests("fix")[0]
    assert world.git("show", "--format=%s", "--name-only", "main") == "right\n\nother"
    assert "+++ b/left" not in reviewer.requests("review")[1]


def test_a_file_that_the_creator_adds_by_force_lands(world, team):
    user(world, "echo lib > .gitignore; git add .; git commit -qm ignore")
    team()
    world.open_gate("go")
    start(world, "a", "touch a lib; git add -f lib; git commit -qm wip").finish()
    assert world.git("show", "--format=", "--name-only", "main") == "a\nlib"


def test_what_a_formatter_makes_of_the_combination_is_reviewed(world, team):
    creator, reviewer = team()
    loop = start(world, "a", "touch a.md", "--check", "ls *.md > index")
    reviewer.wait_for("gate")
    user(world, "touch b.md; git add b.md; git commit -qm b")
    world.open_gate("go")
    loop.finish()
    assert (world.read("index"), creator.kinds) == ("a.md\nb.md\n", ["build"])
    assert "+b.md" in reviewer.requests("review")[1]


@pytest.mark.parametrize(
    ("cause", "reason", "remedy"),
    [
        ("touch left right; git add .; git commit -qm red", "main itself", "git revert HEAD"),
        ("echo mine > a", "your uncommitted work in a", "mv a mine"),
    ],
)
def test_unlanded_costs_no_turn_and_lands_later(world, team, cause, reason, remedy):
    creator, reviewer = team()
    loop = start(world, "a", None, "--check", NOT_BOTH, "--cleanup")
    reviewer.wait_for("gate")
    user(world, cause)
    world.open_gate("go")
    result = loop.finish(4).result
    assert (result["outcome"], result["landed"]) == ("unlanded", None)
    assert reason in result["reason"]
    assert result["commit"] == world.git("rev-parse", result["branch"])
    user(world, remedy)
    assert world.inv("mam.land", "--json").result["landed"] == world.git("rev-parse", "main")
    assert (creator.kinds, reviewer.kinds) == (["build"], ["review"])


def test_mam_land_sends_a_conflict_back_and_a_follow_up_lands_too(world, team):
    team(fix=[UNMARKS, [["sh", "touch more"], ["reply", "[COMMIT] More"]]])
    world.open_gate("go")
    assert "no approved --worktree run" in world.inv("mam.land", code=1).stderr
    start(world, "a", "echo a >> app.py", land="--worktree").finish()
    user(world, "git switch -qc other; echo b >> app.py; git commit -qam b")
    world.inv("mam.land")
    user(world, "touch c; git add c; git commit -qm c")
    assert world.resume("--say", "More").result["landed"] == world.git("rev-parse", "other")
    assert (subjects(world), subjects(world, "other")) == ([], ["b", "a", "c", "More"])
    assert world.read("app.py").split()[1:] == ["b", "a"]


def test_the_creators_own_commits_land_as_one(world, team):
    team()
    world.open_gate("go")
    start(world, "a", "touch x; git add x; git commit -qm wip; git switch -qc y; touch y").finish()
    assert subjects(world) == ["a"]
    assert world.git("show", "--format=", "--name-only", "main") == "x\ny"


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_the_others_land_together_when_the_one_that_checks_is_stopped(world, team, number):
    creator, reviewer = team()
    first = start(world, "a", None, *slow_landing_check(world))
    reviewer.wait_for("gate")
    others = [start(world, name, None, *slow_landing_check(world)) for name in "bc"]
    reviewer.wait_for("gate", 3)
    user(world, "touch mine; git add mine; git commit -qm mine")
    for other in others:
        other.process.send_signal(signal.SIGSTOP)
    world.open_gate("go")
    until((world.gates / "checking").exists, lambda: first.output)
    for other in others:
        other.process.send_signal(signal.SIGCONT)
    until(lambda: len(tickets(world)) == 3, lambda: others[0].output)
    first.stop(number)
    world.open_gate("pass")
    runs = {other.finish().result["run"] for other in others}
    assert sorted(subjects(world)) == ["b", "c", "mine"]
    assert (world.gates / "count").read_text() == "\n\n"
    (stopped,) = {run.name for run in world.runs} - runs
    world.resume("--run", stopped)
    assert (subjects(world)[3:], creator.kinds) == (["a"], ["build"] * 3)
    assert world.checkouts == []


def test_a_word_from_the_user_holds_the_landing_back(world, team):
    team()
    loop = start(world, "a", None, *slow_landing_check(world))
    world.wait_for_event("checked")
    user(world, "touch mine; git add mine; git commit -qm mine")
    world.open_gate("go")
    until((world.gates / "checking").exists, lambda: loop.output)
    world.inv("mam.say", "Add work.txt too")
    world.open_gate("pass")
    loop.finish()
    assert subjects(world) == ["mine", "a"]
    assert world.git("show", "--format=", "--name-only", "main") == "a\nwork.txt"


def test_branches_land_as_far_as_they_can(world):
    changes = {"left": "touch left", "right": "touch right", "a": "echo a > app.py"}
    for name, change in {**changes, "b": "echo b > app.py", "c": "touch c"}.items():
        user(world, f"git switch -qc {name} main; {change}; git add .; git commit -qm {name}")
    user(world, "git switch -q main; echo mine > c")
    flags = [word for name in (*changes, "b", "c") for word in ("--branch", name)]
    assert "names no commit" in world.inv("mam.land", *flags, "--branch", "x", code=1).stderr
    assert "Would land a on main" in world.inv("--dry", "mam.land", *flags).stdout
    assert subjects(world) == []
    first = world.inv("mam.land", "--json", "--check", NOT_BOTH, *flags, code=2)
    outcomes = [each["outcome"] for each in first.result]
    assert outcomes == ["landed", "rejected", "landed", "rejected", "unlanded"]
    assert "    left meets right" in first.stderr
    again = world.inv("mam.land", "--json", "--check", NOT_BOTH, *flags, code=2)
    assert (again.result, subjects(world)) == (first.result, ["left", "a"])
    world.inv("mam.land", "--branch", "a", "--branch", "c", code=4)
    assert (
        "setup"
        in world.inv(
            "mam.land", "--branch", "right", "--setup", "false", "--check", "true", code=4
        ).stdout
    )


def test_a_landed_run_lands_again_where_it_is_missing(world, team):
    team()
    world.open_gate("go")
    world.git("branch", "release")
    start(world, "a").finish()
    for change in ("git reset -q --hard HEAD^", "git switch -q release"):
        user(world, change)
        assert world.inv("mam.land", "--json").result["landed"] == world.git("rev-parse", "HEAD")
    assert subjects(world) == subjects(world, "release") == ["a"]


def test_a_conflict_goes_to_the_creator_when_the_phases_ran_alone(world, team):
    team(fix=[UNMARKS])
    world.open_gate("go")
    task = "a\n\nRUN: echo a >> app.py"
    world.inv("mam.build", "--worktree", "--creator", "creator", "--task", task)
    world.inv("mam.review", "--run", world.runs[0].name, "--reviewer", "reviewer")
    user(world, "echo b >> app.py; git commit -qam b")
    world.inv("mam.land")
    assert subjects(world) == ["b", "a"]


def test_a_combination_is_checked_with_the_runs_dependencies(world, team):
    user(world, "echo node_modules > .gitignore; git add .; git commit -qm ignore")
    creator, reviewer = team()
    build = "mkdir node_modules; touch a node_modules/lib"
    loop = start(world, "a", build, "--check", "test ! -e a || test -e node_modules/lib")
    reviewer.wait_for("gate")
    user(world, "touch b; git add b; git commit -qm b")
    world.open_gate("go")
    loop.finish()
    assert (subjects(world), creator.kinds) == (["ignore", "b", "a"], ["build"])


def test_what_passes_only_with_the_setup_of_the_old_code_does_not_land(world, team):
    team(fix=["It works for me."])
    world.open_gate("go")
    flags = ("--setup", "cp app.py installed.py", "--check", "python installed.py")
    start(world, "a", "echo '(' > app.py", *flags).finish(4)
    assert subjects(world) == []


def test_a_bare_land_does_not_take_an_older_run_for_one_that_was_cleaned_up(world, team):
    team()
    world.open_gate("go")
    old = start(world, "old", land="--worktree").finish().result
    new = start(world, "new", None, "--cleanup", land="--worktree").finish().result
    refusal = world.inv("mam.land", code=1).stderr
    assert f"--branch {new['branch']}" in refusal and f"--run {old['run']}" in refusal
    world.inv("mam.land", "--branch", new["branch"])
    assert "It has landed" in world.inv("mam.land", code=1).stderr
    assert subjects(world) == ["new"]


def test_pruning_deletes_the_branches_that_have_landed(world, team):
    team()
    world.open_gate("go")
    landed, waiting = (start(world, name, land="--worktree").finish().result for name in "ab")
    user(world, "git commit -q --allow-empty -m mine; git branch mam/mine")
    world.inv("mam.land", "--run", landed["run"])
    assert "branches" not in world.inv("mam.runs", "--prune").output
    assert landed["branch"] in world.inv("--dry", "mam.runs", "--prune", "--keep", 0).stdout
    pruned = world.inv("mam.runs", "--prune", "--keep", 0)
    assert f"main lacks their commits: {waiting['branch']}" in pruned.stderr
    assert world.git("branch", "--list", "mam/*").split() == [waiting["branch"], "mam/mine"]


def test_a_change_that_the_branch_has_already_is_not_to_be_landed_again(world):
    world.headless_agent("creator")
    world.headless_agent("reviewer")
    world.git("merge", "--squash", world.loop("--worktree").result["branch"])
    world.commit()
    done = world.inv("mam.land")
    assert "Nothing was landed" in done.output and "Next: inv mam.report" in done.output


@pytest.mark.parametrize(
    ("work", "needed"), [("mkdir logs", "logs"), ("touch lib/helper.py", "lib/helper.py")]
)
def test_a_change_that_needs_what_no_commit_holds_does_not_land(world, work, needed):
    add_submodule(world)
    build = [["sh", f"{work}; touch uses-it"], ["reply", "Done."]]
    world.headless_agent("creator", build=[build], fix=[[["reply", "It works here."]]])
    world.headless_agent("reviewer")
    before = world.git("rev-parse", "main")
    done = world.loop("--land", "--check", f"test ! -e uses-it || test -e {needed}", code=2)
    assert done.result["commit"] is None
    assert world.git("rev-parse", "main") == before


def test_a_commit_in_a_submodule_outlasts_the_checkout(world):
    add_submodule(world)
    work = "cd lib; echo new > app.py; git commit -qam New"
    world.headless_agent("creator", build=[[["sh", work], ["reply", "Done."]]])
    world.headless_agent("reviewer")
    result = world.loop("--land").result
    assert result["worktree"] is None
    assert any("of the submodule lib" in warning for warning in result["warnings"])
    world.git("submodule", "update")
    assert world.read("lib/app.py") == "new\n"


def test_a_branch_with_no_commit_is_never_said_to_have_landed(world):
    world.headless_agent("creator")
    branch = world.loop("--worktree", "--check", "test ! -e work.txt", "--max-loop", 1, code=2)
    refusal = world.inv("mam.land", "--branch", branch.result["branch"], code=1).stderr
    assert "has committed nothing" in refusal
    world.git("branch", "bare")
    assert "bare: nothing to land" in world.inv("mam.land", "--branch", "bare").stdout
